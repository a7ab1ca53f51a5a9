"""Time the checker beside its yardsticks, and print each ratio with the limit that it must stay under.

    python benchmarks/checker.py [--only ROW ...] [--repeats N] [--table ROWS.tsv]

The first run installs Pyrefly and the sources of timm and torchvision under build/benchmark. Needs Linux.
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
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from measuring import TYPED_NN, Job, RowError, edit_latencies
from programs import layers, model, models, nested, table_rows

REPOSITORY = Path(__file__).resolve().parent.parent
HOME = REPOSITORY / "build" / "benchmark"
PEER = ("pyrefly==1.5.3", "pyrefly-torch-stubs==1.4.0", "pyrefly-shape-extensions==1.4.0")
SOURCES = ("timm==1.0.32", "torchvision==0.29.1")
COLD_CHECK = (TYPED_NN, "check", "--no-cache", ".")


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
        folder = self.project("one-file", {"model.py": model(100)})
        ours = Job(folder, COLD_CHECK)
        times = self.compare(ours, self.pyrefly(folder))
        yield Result("One 100-line model, against Pyrefly", *times, 1.0, remark=ours.coverage)

    def timm(self) -> Iterator[Result]:
        folder = self.project("timm", {})
        shutil.copytree(self.sources / "timm", folder / "timm")
        cold = Job(folder, COLD_CHECK)
        warm = Job(folder, (TYPED_NN, "check", "."), editor(folder / "timm/models/vgg.py"))
        cold_time, warm_time, peer_time = self.side_by_side(cold, warm, self.pyrefly(folder))
        yield Result("All of timm, against Pyrefly", cold_time, peer_time, 8, remark=cold.coverage)
        yield Result("All of timm, memory against 1 GB", cold.megabytes(), 1024, 1, "MB")
        yield Result("timm after editing vgg.py, against Pyrefly", warm_time, peer_time, 0.5)

    def mypy(self) -> Iterator[Result]:
        yield from self.with_and_without_plugin("20 models", models(20), "model_0.py")

    def mypy_timm(self) -> Iterator[Result]:
        paths = (self.sources / "timm").rglob("*.py")
        files = {str(path.relative_to(self.sources)): path.read_text(encoding="utf-8") for path in paths}
        yield from self.with_and_without_plugin("timm", files, "timm/models/vgg.py")

    def with_and_without_plugin(self, name: str, files: dict[str, str], edited: str) -> Iterator[Result]:
        folders = [
            self.project("mypy-plugin", files, '[tool.mypy]\nplugins = ["typed_nn.mypy"]\n'),
            self.project("mypy-alone", files, "[tool.mypy]\n"),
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
        folder = self.project("table", {"rows.py": "from typing import reveal_type\n" + "".join(functions)})
        ours = Job(folder, ("env", f"PYTHONPATH={self.sources}", *COLD_CHECK))
        times = self.compare(ours, Job(folder, (sys.executable, "-c", "import torch")))
        yield Result(
            f"{len(rows)} torchvision rows, against `import torch`", *times, 10, remark=ours.coverage
        )

    def lsp(self) -> Iterator[Result]:
        peer = self.pyrefly(self.project("one-file", {"model.py": model(100)}))
        file = self.project("lsp", {"model.py": model(500)}) / "model.py"
        times = asyncio.run(edit_latencies(file, 4 * self.options.repeats, peer))
        ours, yardstick = (statistics.median(column) for column in zip(*times, strict=True))
        yield Result("An edit to findings in 500 lines, against Pyrefly on one file", ours, yardstick, 0.25)

    def scaling(self) -> Iterator[Result]:
        for name, generate, size in (
            ("layers", layers, 200),
            ("call depth", nested, 4),
            ("files", models, 20),
        ):
            large, small = (
                Job(self.project(f"{name}-{n}", generate(n)), COLD_CHECK) for n in (10 * size, size)
            )
            work = f"Ten times the {name}, {10 * size} against {size}"
            yield Result(work, *self.compare(large, small), 12, remark=large.coverage)
            yield Result(f"{work}, memory", large.megabytes(), small.megabytes(), 12, "MB")

    def compare(self, *jobs: Job, warm_up: bool = True) -> tuple[float, float]:
        ours, yardstick = self.side_by_side(*jobs, warm_up=warm_up)
        return ours, yardstick

    def side_by_side(self, *jobs: Job, warm_up: bool = True) -> list[float]:
        """Median times. The jobs take turns, so that a busy moment falls on all alike."""
        rounds = [[job.seconds() for job in jobs] for _ in range(self.options.repeats + warm_up)]
        return [statistics.median(times) for times in zip(*rounds[warm_up:], strict=True)]

    def project(self, name: str, files: dict[str, str], tables: str = "") -> Path:
        folder = HOME / "work" / name.replace(" ", "-")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for file, text in {**files, "pyproject.toml": f"[tool.typed-nn]\n{tables}"}.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text, encoding="utf-8")
        return folder

    def pyrefly(self, folder: Path) -> Job:
        """Its stubs come first, and what they leave out comes from this environment's torch."""
        packages = [str(next(self.peer.glob("lib/*/site-packages"))), sysconfig.get_path("purelib")]
        (folder / "pyrefly.toml").write_text(
            f'site-package-path = {packages!r}\npython-version = "3.12"\nskip-interpreter-query = true\n'
            "use-ignore-files = false\ndisable-project-excludes-heuristics = true\n",
            encoding="utf-8",
        )
        return Job(folder, (str(self.peer / "bin/pyrefly"), "check", "--output-format", "min-text"))

    @cached_property
    def peer(self) -> Path:
        folder = HOME / "pyrefly"
        if not is_set_up(folder, PEER):
            # The variable only matters where pyenv stands in for the interpreter.
            environment = {**os.environ, "PYENV_VERSION": "3.12"}
            subprocess.run([self.options.peer_python, "-m", "venv", folder], env=environment, check=True)
            install(folder / "bin/python", folder, PEER)
        return folder

    @cached_property
    def sources(self) -> Path:
        folder = HOME / "sources"
        if not is_set_up(folder, SOURCES):
            install(
                Path(sys.executable), folder, SOURCES, "--no-compile", "--upgrade", "--target", str(folder)
            )
        return folder


def is_set_up(folder: Path, packages: Sequence[str]) -> bool:
    return (folder / "_".join(packages)).exists()


def install(python: Path, folder: Path, packages: Sequence[str], *flags: str) -> None:
    """Without dependencies, which would be a second torch."""
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", *flags, *packages], check=True)
    (folder / "_".join(packages)).touch()


def editor(file: Path) -> Callable[[], None]:
    def edit() -> None:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(f"\n\ndef edited_{time.time_ns()}() -> None:\n    pass\n")

    return edit


def remover(folder: Path) -> Callable[[], None]:
    return lambda: shutil.rmtree(folder, ignore_errors=True)


def main(argv: Sequence[str] | None = None) -> int:
    rows = ("one-file", "timm", "mypy", "table", "lsp", "scaling")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=[*rows, "mypy-timm"], default=rows)
    parser.add_argument("--repeats", type=int, default=3, help="timings whose median is shown; default 3")
    parser.add_argument("--table", type=Path, help="rows of: imports TAB expression; default: 240 made here")
    parser.add_argument("--peer-python", default="python3.12", help="makes Pyrefly's environment")
    bench = Bench(parser.parse_args(argv))
    # pip compiles what it installs, but not an editable install, and PYTHONDONTWRITEBYTECODE may be set.
    for package in ("typed_nn", "mypy_plugin"):
        compileall.compile_dir(REPOSITORY / package, quiet=1)
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}"
    print(f"{cores}, Python {platform.python_version()}, {PEER[0]}, median of {bench.options.repeats}\n")
    print("| Work | Ours | Yardstick | Ratio | Limit | Verdict | Coverage |\n" + "| --- " * 7 + "|")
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
