"""Score the checker on a table of mistakes that plant.py wrote.

    python benchmarks/planting/score.py TABLE.tsv CHECKOUTS [--only TEXT] [--verbose]

CHECKOUTS is a folder that holds each repository under its name. A copy of each is checked as published, and
then with one mistake at a time. Any new finding counts as a catch; --verbose shows it. A finding in the code
as published is listed as UNPLANTED: it is a real mistake or a false alarm. No repository's code is run.
"""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from table import Mistake, folder_of

Place = tuple[str, int | None, int, str]  # A finding's path, cell, line and code.


def findings(root: Path, command: str) -> dict[Place, str]:
    # A script without arguments gets its run by default.
    run = ["--run", command] if len(shlex.split(command)) > 1 else []
    # -P keeps the repository's modules from being imported in place of Python's own.
    check = [sys.executable, "-P", "-m", "typed_nn", "check", "--format", "json", *run, "."]
    done = subprocess.run(check, cwd=root, capture_output=True, text=True)
    if not done.stdout.startswith("{") or "internal error" in done.stdout:
        sys.exit(f"{root.name}: the checker failed\n{done.stdout[-1000:]}{done.stderr[-1000:]}")
    return {
        (one["path"], one["cell"], one["line"], one["code"]): f"{one['path']}:{one['line']}: {one['message']}"
        for one in json.loads(done.stdout)["findings"]
    }


def is_caught(mistake: Mistake, root: Path, published: dict[Place, str], verbose: bool) -> bool:
    edit = mistake.edit
    place = f"{root.name}/{edit.file}:{edit.line}"
    if edit.checksum_in(root) != mistake.checksum:
        sys.exit(f"{place} is not as in {mistake.repository}")
    with edit.applied_in(root):
        line = edit.line_in(root).decode().strip()
        new = [text for where, text in findings(root, mistake.command).items() if where not in published]
    if not new:
        print(f"missed {place} ({edit.kind}) {line}")
    elif verbose:
        print(f"caught {place} ({edit.kind}) {line}\n    {new[0]}")
    return bool(new)


def score(checkout: Path, mistakes: Iterable[Mistake], verbose: bool) -> tuple[Counter[str], int]:
    """The catches of each kind, and the number of findings in the code as published."""
    caught: Counter[str] = Counter()
    unplanted: dict[Place, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, checkout.name)
        skipped = shutil.ignore_patterns(".git", ".typed_nn_cache")
        shutil.copytree(checkout, root, symlinks=True, ignore=skipped)
        for command, group in groupby(mistakes, lambda mistake: mistake.command):
            published = findings(root, command)
            unplanted |= published
            caught.update(one.edit.kind for one in group if is_caught(one, root, published, verbose))
    for text in unplanted.values():
        print(f"UNPLANTED {checkout.name}/{text}")
    return caught, len(unplanted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--only", default="", help="only rows whose repository or command holds this text")
    parser.add_argument("--at-least", type=float, default=0, help="exit with 1 below this share of catches")
    parser.add_argument("-v", "--verbose", action="store_true", help="also list the catches")
    options = parser.parse_args()
    rows = map(Mistake.read, options.table.read_text(encoding="utf-8").splitlines())
    mistakes = [one for one in rows if options.only in one.repository + one.command]
    if not mistakes:
        parser.error("no rows to score")
    caught: Counter[str] = Counter()
    unplanted = 0
    for folder in dict.fromkeys(folder_of(one.repository) for one in mistakes):
        of_folder = [one for one in mistakes if folder_of(one.repository) == folder]
        catches, as_published = score(options.checkouts / folder, of_folder, options.verbose)
        caught += catches
        unplanted += as_published
    kinds = Counter(one.edit.kind for one in mistakes)
    print("; ".join(f"{kind} {caught[kind]}/{count}" for kind, count in kinds.most_common()))
    share = caught.total() / len(mistakes)
    print(f"caught {caught.total()} of {len(mistakes)} ({share:.0%}); unplanted findings: {unplanted}")
    return int(share < options.at_least)


if __name__ == "__main__":
    sys.exit(main())
