"""Time the checker beside its yardsticks, and print each ratio with the limit that it must stay under.

    python benchmarks/checker.py [--checkouts FOLDER] [--only ROW ...] [--repeats N] [--table ROWS.tsv]

The first run installs Pyrefly and the sources of timm and torchvision under build/benchmark. Needs Linux.
The row `repositories` runs if --checkouts names a folder with git checkouts of thuml/Time-Series-Library,
vwxyzjn/cleanrl, pytorch/examples and rasbt/LLMs-from-scratch, each under its repository's name.
"""

from __future__ import annotations

import argparse
import asyncio
import compileall
import os
import platform
import re
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from growing import KINDS
from measuring import TYPED_NN, Job, RowError, edit_latencies
from programs import FINE_TUNING, model, models, table_rows, transformer
from setting_up import PEER, REPOSITORY, copy_of, project, pyrefly, sources

COLD_CHECK = (TYPED_NN, "check", "--no-cache", ".")
ROWS = ("one-file", "timm", "fine-tuning", "blocks", "mypy", "mypy-timm", "table", "lsp", "scaling")
# By the name of the checkout, the most times as long as Pyrefly.
REPOSITORIES = {"Time-Series-Library": 4, "cleanrl": 4, "examples": 4, "LLMs-from-scratch": 8}
# transformers imports torchvision if it is there, which fails beside another build of torch. Without it the
# import is quicker, so the row is no easier.
IMPORT_TRAINER = "import sys; sys.modules['torchvision'] = None; from transformers import Trainer"


class Result(NamedTuple):
    work: str
    ours: float
    yardstick: float
    limit: float
    unit: str = "s"
    remark: str = ""

    def __str__(self) -> str:
        ratio = self.ours / self.yardstick
        ours, yardstick = (f"{n:.{3 if self.unit == 's' else 0}f} {self.unit}" for n in self[1:3])
        verdict = "holds" if ratio <= self.limit else "MISSED"
        cells = (self.work, ours, yardstick, f"{ratio:.2f}", f"{self.limit:g}", verdict, self.remark)
        return f"| {' | '.join(cells)} |"


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def one_file(self) -> Iterator[Result]:
        folder = project("one-file", {"model.py": model(100)})
        ours = Job(folder, COLD_CHECK)
        times = self.compare(ours, self.pyrefly(folder))
        yield Result("One 100-line model, against Pyrefly", *times, 1.0, remark=ours.coverage)

    def timm(self) -> Iterator[Result]:
        folder = project("timm", {})
        shutil.copytree(sources() / "timm", folder / "timm")
        cold = Job(folder, COLD_CHECK)
        warm = Job(folder, (TYPED_NN, "check", "."), editor(folder / "timm/models/vgg.py"))
        cold_time, warm_time, peer_time = self.side_by_side(cold, warm, self.pyrefly(folder))
        yield Result("All of timm, against Pyrefly", cold_time, peer_time, 5, remark=cold.coverage)
        yield Result("All of timm, memory against 1 GB", cold.megabytes(), 1024, 1, "MB")
        yield Result("timm after editing vgg.py, against Pyrefly", warm_time, peer_time, 0.5)

    def repositories(self) -> Iterator[Result]:
        folders = {name: copy_of(self.options.checkouts / name) for name in REPOSITORIES}
        for name, folder in folders.items():
            ours = Job(folder, COLD_CHECK)
            times = self.compare(ours, self.pyrefly(folder))
            yield Result(f"{name}, against Pyrefly", *times, REPOSITORIES[name], remark=ours.coverage)

    def fine_tuning(self) -> Iterator[Result]:
        folder = project("fine-tuning", {"train.py": FINE_TUNING})
        ours = Job(folder, COLD_CHECK)
        times = self.compare(ours, python(folder, IMPORT_TRAINER))
        yield Result("A fine-tuning script, against importing `Trainer`", *times, 0.5, remark=ours.coverage)

    def blocks(self) -> Iterator[Result]:
        large, small = (Job(project(f"blocks-{n}", transformer(n)), COLD_CHECK) for n in (64, 4))
        yield Result("64 like blocks, against 4", *self.compare(large, small), 2, remark=large.coverage)

    def mypy(self) -> Iterator[Result]:
        yield from self.with_and_without_plugin("20 models", models(20), "model_0.py")

    def mypy_timm(self) -> Iterator[Result]:
        paths = (sources() / "timm").rglob("*.py")
        files = {str(path.relative_to(sources())): path.read_text(encoding="utf-8") for path in paths}
        yield from self.with_and_without_plugin("timm", files, "timm/models/vgg.py")

    def with_and_without_plugin(self, name: str, files: dict[str, str], edited: str) -> Iterator[Result]:
        folders = [
            project("mypy-plugin", {**files, "pyproject.toml": '[tool.mypy]\nplugins = ["typed_nn.mypy"]\n'}),
            project("mypy-alone", {**files, "pyproject.toml": "[tool.mypy]\n"}),
        ]
        command = (sys.executable, "-m", "mypy", ".")
        cold = [Job(folder, command, remover(folder / ".mypy_cache")) for folder in folders]
        times = self.compare(*cold, warm_up=False)
        yield Result(f"mypy with the plugin on {name}, cold, against mypy", *times, 1.15)
        times = self.compare(*(Job(folder, command, editor(folder / edited)) for folder in folders))
        yield Result("The same after one edit", *times, 1.15)

    def table(self) -> Iterator[Result]:
        rows = table_rows(self.options.table)
        functions = (
            f"def row_{n}() -> None:\n    {imports}\n    reveal_type({expression})\n"
            for n, (imports, expression) in enumerate(rows)
        )
        folder = project("table", {"rows.py": "from typing import reveal_type\n" + "".join(functions)})
        ours = Job(folder, ("env", f"PYTHONPATH={sources()}", *COLD_CHECK))
        times = self.compare(ours, python(folder, "import torch"))
        yield Result(
            f"{len(rows)} torchvision rows, against `import torch`", *times, 10, remark=ours.coverage
        )

    def lsp(self) -> Iterator[Result]:
        peer = self.pyrefly(project("one-file", {"model.py": model(100)}))
        file = project("lsp", {"model.py": model(500)}) / "model.py"
        times = asyncio.run(edit_latencies(file, 4 * self.options.repeats, peer))
        ours, yardstick = (statistics.median(column) for column in zip(*times, strict=True))
        yield Result("An edit to findings in 500 lines, against Pyrefly on one file", ours, yardstick, 0.25)

    def scaling(self) -> Iterator[Result]:
        """Start-up can hide a steep growth, so the times are also shown without that of the least project."""
        for name, generate, size in KINDS:
            large, small, least = (
                Job(project(f"{generate.__name__}-{n}", generate(n)), COLD_CHECK)
                for n in (10 * size, size, 1)
            )
            longer, shorter, start_up = self.side_by_side(large, small, least)
            work = f"Ten times the {name}, {10 * size} against {size}"
            net = f"net of start-up, {longer - start_up:.2f} s against {shorter - start_up:.2f} s"
            yield Result(work, longer, shorter, 12, remark=f"{large.coverage}; {net}")
            yield Result(f"{work}, memory", large.megabytes(), small.megabytes(), 12, "MB")

    def pyrefly(self, folder: Path) -> Job:
        return pyrefly(folder, self.options.peer_python)

    def compare(self, *jobs: Job, warm_up: bool = True) -> tuple[float, float]:
        ours, yardstick = self.side_by_side(*jobs, warm_up=warm_up)
        return ours, yardstick

    def side_by_side(self, *jobs: Job, warm_up: bool = True) -> list[float]:
        """Median times. The jobs take turns, so that a busy moment falls on all alike."""
        rounds = [[job.seconds() for job in jobs] for _ in range(self.options.repeats + warm_up)]
        return [statistics.median(times) for times in zip(*rounds[warm_up:], strict=True)]


def python(folder: Path, code: str) -> Job:
    return Job(folder, (sys.executable, "-c", code), may_find_errors=False)


def editor(file: Path) -> Callable[[], None]:
    def edit() -> None:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(f"\n\ndef edited_{time.time_ns()}() -> None:\n    pass\n")

    return edit


def remover(folder: Path) -> Callable[[], None]:
    return lambda: shutil.rmtree(folder, ignore_errors=True)


def parse_options(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=[*ROWS, "repositories"])
    parser.add_argument("--checkouts", type=Path, metavar="FOLDER", help="they are copied, and not changed")
    parser.add_argument("--repeats", type=int, default=3, help="timings whose median is shown; default 3")
    parser.add_argument("--table", type=Path, help="rows of: imports TAB expression; default: 240 made here")
    parser.add_argument("--peer-python", default="python3.12", help="makes Pyrefly's environment")
    options = parser.parse_args(argv)
    options.only = options.only or ([*ROWS, "repositories"] if options.checkouts else ROWS)
    if "repositories" in options.only and not options.checkouts:
        parser.error("the row `repositories` needs --checkouts")
    return options


def main(argv: Sequence[str] | None = None) -> int:
    bench = Bench(parse_options(argv))
    # pip compiles what it installs, but not an editable install, and PYTHONDONTWRITEBYTECODE may be set.
    for package in ("typed_nn", "mypy_plugin"):
        compileall.compile_dir(REPOSITORY / package, quiet=1)
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}"
    print(f"{cores}, Python {platform.python_version()}, {PEER[0]}, median of {bench.options.repeats}\n")
    print("| Work | Ours | Yardstick | Ratio | Limit | Verdict | Remark |\n" + "| --- " * 7 + "|")
    missed = False
    for row in bench.options.only:
        try:
            for result in getattr(bench, row.replace("-", "_"))():
                print(result, flush=True)
                missed |= result.ours > result.limit * result.yardstick
        except RowError as error:
            print(f"{row} FAILED: {error}", file=sys.stderr)
            missed = True
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
