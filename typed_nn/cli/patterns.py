"""Patterns as in a .gitignore: those of `exclude`, and the files themselves where git cannot be asked."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from typed_nn.cli.errors import CommandError
from typed_nn.cli.git import repository_root

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Patterns(NamedTuple):
    """The lines of a .gitignore, or an `exclude` list, and the folder that they are relative to."""

    prefix: str
    spec: GitIgnoreSpec

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to skip the path, False where a `!` line takes it back, None where no line speaks of it."""
        if not path.startswith(self.prefix) or not (relative := path[len(self.prefix) :]):
            return None
        return self.spec.check_file(f"{relative}/" if is_folder else relative).include


def is_covered(path: str, is_folder: bool, nearest_first: Sequence[Patterns]) -> bool:
    verdicts = (patterns.verdict(path, is_folder) for patterns in nearest_first)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def gitignores_above(path: str, project: Path) -> list[Patterns]:
    """Those up to the root of the repository or, outside one, of the project."""
    root = repository_root(Path(path)) or project
    within = [folder for folder in Path(path).parents if folder.is_relative_to(root)]
    return [patterns for folder in within for patterns in gitignore_in(folder)]


def gitignore_in(folder: str | Path) -> list[Patterns]:
    file = Path(folder, ".gitignore")
    if not os.path.isfile(file):
        return []
    try:
        # Git compares bytes, and so does a name that Python escaped in the same way.
        lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
    except OSError as error:
        raise CommandError(f"cannot read {file}: {error.strerror}") from error
    return [compile_patterns(folder, [line for line in lines if _git_can_match(line)], str(file))]


def _git_can_match(line: str) -> bool:
    """Git lets a malformed line match nothing, where pathspec refuses the whole file."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        GitIgnoreSpecPattern.pattern_to_regex(line)
    except ValueError:
        return False
    return True


def compile_patterns(folder: str | Path, lines: Sequence[str], origin: str) -> Patterns:
    from pathspec import GitIgnoreSpec

    try:
        return Patterns(os.path.join(folder, ""), GitIgnoreSpec.from_lines(lines))
    except ValueError as error:
        raise CommandError(f"{origin}: {error}") from error
