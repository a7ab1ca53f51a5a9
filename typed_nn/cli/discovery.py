"""Find the files that the paths on the command line stand for."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from typed_nn.checker.report import Failure, whole_file
from typed_nn.cli.errors import CommandError
from typed_nn.settings import Settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SUFFIXES = (".py", ".ipynb")
_NEVER_SOURCE = frozenset({"__pycache__", "node_modules", "site-packages"})
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


class _Patterns(NamedTuple):
    """The lines of a .gitignore, or an `exclude` list, and the folder that they are relative to."""

    prefix: str
    spec: GitIgnoreSpec

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to skip the path, False where a `!` line takes it back, None where no line speaks of it."""
        if not path.startswith(self.prefix) or not (relative := path[len(self.prefix) :]):
            return None
        return self.spec.check_file(f"{relative}/" if is_folder else relative).include


def find_files(paths: Sequence[str], settings: Settings) -> tuple[list[str], list[Failure]]:
    """Absolute paths, sorted, each file once. What is named outright is checked even if it is ignored."""
    by_real_path: dict[str, str] = {}
    failures: list[Failure] = []
    for path in map(os.path.abspath, paths):
        if os.path.isdir(path):
            found = list(_walk(path, settings, failures))
            if not found:
                reason = "holds no Python file or notebook that is not excluded or ignored by git"
                failures.append(Failure(whole_file(path), f"this folder {reason}"))
        elif os.path.isfile(path):
            found = [path]
        else:
            found = []
            reason = "not a regular file" if os.path.exists(path) else "no such file or folder"
            failures.append(Failure(whole_file(path), reason))
        for file in found:
            by_real_path.setdefault(os.path.realpath(file), file)
    return sorted(by_real_path.values()), failures


def _walk(top: str, settings: Settings, failures: list[Failure]) -> Iterator[str]:
    excluded = [_compile(settings.root, settings.exclude, "exclude")] if settings.exclude else []
    excluded = [patterns for patterns in excluded if not patterns.verdict(top, True)]
    above = [patterns for patterns in _gitignores_above(top, settings) if not patterns.verdict(top, True)]
    # Links wait at the far end of the queue, so that a file with two names goes by its own.
    queue = deque([(top, above)])
    links: list[str] = []
    visited: set[str] = set()
    while queue:
        folder, gitignores = queue.popleft()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            failures.append(Failure(whole_file(folder), f"cannot list this folder: {error.strerror}"))
            continue
        gitignores = [*_gitignore_in(folder), *gitignores]
        for entry in entries:
            is_folder = os.path.isdir(entry)
            if (
                not _may_be_source(entry, is_folder)
                or _skipped(entry.path, is_folder, excluded)
                or _skipped(entry.path, is_folder, gitignores)
            ):
                continue
            if is_folder:
                (queue.append if entry.is_symlink() else queue.appendleft)((entry.path, gitignores))
            elif not os.path.isfile(entry):
                failures.append(Failure(whole_file(entry.path), "a broken link, or not a regular file"))
            elif entry.is_symlink():
                links.append(entry.path)
            else:
                yield entry.path
    yield from links


def _may_be_source(entry: os.DirEntry[str], is_folder: bool) -> bool:
    if entry.name.startswith("."):
        return False
    if not is_folder:
        return entry.name.lower().endswith(_SUFFIXES)
    return entry.name not in _NEVER_SOURCE and not any(
        os.path.exists(os.path.join(entry, mark)) for mark in _MARKS_OF_AN_ENVIRONMENT
    )


def _skipped(path: str, is_folder: bool, nearest_first: Sequence[_Patterns]) -> bool:
    verdicts = (patterns.verdict(path, is_folder) for patterns in nearest_first)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _gitignores_above(top: str, settings: Settings) -> list[_Patterns]:
    """Those up to the root of the repository or, outside one, of the project."""
    folders = [Path(top), *Path(top).parents]
    root = next((folder for folder in folders if os.path.exists(folder / ".git")), settings.root)
    within = [folder for folder in folders[1:] if folder.is_relative_to(root)]
    return [patterns for folder in within for patterns in _gitignore_in(folder)]


def _gitignore_in(folder: str | Path) -> list[_Patterns]:
    file = Path(folder, ".gitignore")
    if not os.path.isfile(file):
        return []
    try:
        # Git compares bytes, and so does a name that Python escaped in the same way.
        lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
    except OSError as error:
        raise CommandError(f"cannot read {file}: {error.strerror}") from error
    return [_compile(folder, [line for line in lines if _git_can_match(line)], str(file))]


def _git_can_match(line: str) -> bool:
    """Git lets a malformed line match nothing, where pathspec refuses the whole file."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        GitIgnoreSpecPattern.pattern_to_regex(line)
    except ValueError:
        return False
    return True


def _compile(folder: str | Path, lines: Sequence[str], origin: str) -> _Patterns:
    from pathspec import GitIgnoreSpec

    try:
        return _Patterns(os.path.join(folder, ""), GitIgnoreSpec.from_lines(lines))
    except ValueError as error:
        raise CommandError(f"{origin}: {error}") from error
