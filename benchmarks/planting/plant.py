"""Plant small mistakes in copies of repositories, and print a table of those that real torch rejects.

    python benchmarks/planting/plant.py PLAN.tsv CHECKOUTS [--silent] > TABLE.tsv

CHECKOUTS is a folder that holds each repository under its name. A row of the plan is `owner/name@commit`,
a tab, and a command that runs without an error. The command is a script with its arguments, or a driver:
one line of Python that calls a model which has no script. The checker never sees a driver.

    someone/digits@1a2b3c4    train.py --width 64
    someone/digits@1a2b3c4    py:from model import Net; Net(10)(torch.rand(2, 1, 28, 28))

This runs the repositories' code with your rights. Read it first, and keep it off the network, as
`unshare -rn` does. It needs `fork`, and the packages that the repositories import.
"""

from __future__ import annotations

import argparse
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import offline
from edits import config_edits, source_edits
from table import Edit, Mistake, folder_of
from trials import DRIVER, Outcome, trial

SHAPE_ERROR = re.compile(
    r"(Runtime|Value|Index|Assertion)Error: .*"
    r"(?i:size|shape|dim|channel|broadcast|out of range|running_mean|divisible|\d-?D|elements|indices)"
)
SECONDS_AS_PUBLISHED, SECONDS_WITH_AN_EDIT = 60, 30


class PlanError(Exception):
    """A command cannot tell a mistake from the code as published."""


def candidates(checkout: Path, command: str, published: Outcome) -> list[Edit]:
    """Edits of the configs that the command read, then of the lines that it ran, in a seeded order."""
    sources = {file for file, _ in published.lines_run if file.endswith(".py") and (checkout / file).exists()}
    configs = {file for file in published.files_opened if file.endswith((".yaml", ".json"))}
    in_configs = [
        edit
        for file in sorted(configs)
        if (checkout / file).exists()
        for edit in config_edits(checkout, file)
    ]
    in_sources = [
        edit
        for file in sorted(sources)
        for edit in source_edits(checkout, file)
        if (file, edit.line) in published.lines_run
    ]
    random.Random(command).shuffle(in_sources)
    return in_configs + in_sources


def drops_a_transpose(edit: Edit, root: Path) -> bool:
    return not edit.text and edit.line_in(root).startswith((b".permute", b".transpose"), edit.start)


def confirmed(checkout: Path, command: str, taken: set[Edit], tries: int, silent: bool) -> Iterator[Edit]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "a", "b", "repository").resolve()  # Some scripts write to ../../data.
        shutil.copytree(checkout, root)
        published = trial(root, command, SECONDS_AS_PUBLISHED, trace=True, digest=silent)
        if published.error:
            raise PlanError(f"does not run: {published.error}")
        edits = [edit for edit in candidates(checkout, command, published) if edit not in taken]
        if silent:
            if trial(root, command, SECONDS_AS_PUBLISHED, digest=True).digest != published.digest:
                raise PlanError("gives other results each time")
            edits = [edit for edit in edits if drops_a_transpose(edit, root)]
        for edit in edits[:tries]:
            with edit.applied_in(root):
                edited = trial(root, command, SECONDS_WITH_AN_EDIT, digest=silent)
            differs = abs(edited.digest - published.digest) > 1e-4 * abs(published.digest)
            if (differs and not edited.error) if silent else SHAPE_ERROR.match(edited.error):
                yield edit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("plan", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--tries", type=int, default=12, help="edits to try for each command (12)")
    parser.add_argument("--keep", type=int, default=6, help="mistakes to keep for each command (6)")
    parser.add_argument(
        "--silent", action="store_true", help="leave out transposes, and keep what runs to other results"
    )
    options = parser.parse_args()
    offline.install()
    taken: dict[str, set[Edit]] = {}
    for row in options.plan.read_text(encoding="utf-8").splitlines():
        repository, command = row.split("\t")
        checkout, planted = options.checkouts / folder_of(repository), taken.setdefault(repository, set())
        for_checker = "" if command.startswith(DRIVER) else command
        edits = confirmed(checkout, command, planted, options.tries, options.silent)
        try:
            kept = list(islice(edits, options.keep))
        except (PlanError, OSError) as error:
            print(f"{repository} {command}: {error}", file=sys.stderr)
            continue
        planted.update(kept)
        for edit in kept:
            print(Mistake(repository, for_checker, edit, edit.checksum_in(checkout)).row(), flush=True)
        print(f"{repository} {command}: kept {len(kept)}", file=sys.stderr)


if __name__ == "__main__":
    main()
