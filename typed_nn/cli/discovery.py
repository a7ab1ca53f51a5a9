"""Find the files that the paths on the command line stand for.

Git says what a folder holds, and is asked anew in each nested repository and behind each link. Where it
gives no answer, the folder is read from the disk, less what its .gitignore files cover. That may hide files
which git tracks, so a notice names it.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from typed_nn.checker.report import Failure, Note, whole_file
from typed_nn.cli.git import GitError, list_files
from typed_nn.cli.patterns import Patterns, compile_patterns, gitignore_in, gitignores_above, is_covered
from typed_nn.settings import Settings

_SUFFIXES = (".py", ".ipynb")
_NEVER_SOURCE = frozenset({"__pycache__", "node_modules", "site-packages"})
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_MOST_PATHS_IN_A_NOTICE = 10


def find_files(paths: Sequence[str], settings: Settings) -> tuple[list[str], list[Failure], list[Note]]:
    """Absolute paths, sorted, each file once. What is named outright is checked even if it is ignored."""
    by_real_path: dict[str, str] = {}
    failures: list[Failure] = []
    notices: list[Note] = []
    for path in map(os.path.abspath, paths):
        if os.path.isdir(path):
            found = _Search(path, settings, failures, notices).files()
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
    return sorted(by_real_path.values()), failures, notices


class _Search:
    """The search of one folder named on the command line. Git is asked in each of the `_tops`."""

    def __init__(self, top: str, settings: Settings, failures: list[Failure], notices: list[Note]) -> None:
        excluded = [compile_patterns(settings.root, settings.exclude, "exclude")] if settings.exclude else []
        self._excluded = _sparing(top, excluded)
        self._root = settings.root
        self._failures = failures
        self._notices = notices
        self._tops = deque([top])
        self._visited: set[str] = set()

    def files(self) -> list[str]:
        """Links come last, so that a file with two names goes by its own."""
        found: list[str] = []
        while self._tops:
            top = self._tops.popleft()
            if os.path.realpath(top) not in self._visited:
                found += self._under(top)
        return sorted(found, key=os.path.islink)

    def _under(self, top: str) -> list[str]:
        try:
            listing = list_files(top)
        except GitError as error:
            return self._without_git(top, error)
        for text in listing.unreadable:
            self._fail(top, f"git {text}")
        return list(self._walk(top, lambda folder: self._listed(folder, listing.names)))

    def _listed(self, folder: str, names: dict[str, set[str]]) -> Iterator[str]:
        for path in (os.path.join(folder, name) for name in sorted(names.get(folder, ()))):
            # Git lists a link as a file, which `data/` does not cover. That line still means its folder.
            is_linked_folder = os.path.islink(path) and os.path.isdir(path)
            if is_linked_folder and is_covered(path, True, gitignores_above(path, self._root)):
                continue
            if os.path.lexists(path):  # The index also holds deleted files.
                yield path

    def _without_git(self, top: str, why: GitError) -> list[str]:
        gitignores = {os.path.dirname(top): _sparing(top, gitignores_above(top, self._root))}
        skipped: list[str] = []

        def on_disk(folder: str) -> Iterator[str]:
            try:
                names = sorted(os.listdir(folder))
            except OSError as error:
                self._fail(folder, f"cannot list this folder: {error.strerror}")
                return
            gitignores[folder] = [*gitignore_in(folder), *gitignores[os.path.dirname(folder)]]
            for path in (os.path.join(folder, name) for name in names):
                if not is_covered(path, os.path.isdir(path), gitignores[folder]):
                    yield path
                elif self._is_wanted(path):
                    skipped.append(os.path.relpath(path, top) + os.sep * os.path.isdir(path))

        found = list(self._walk(top, on_disk))
        if skipped:
            named = ", ".join(sorted(skipped)[:_MOST_PATHS_IN_A_NOTICE])
            if len(skipped) > _MOST_PATHS_IN_A_NOTICE:
                named += f" and {len(skipped) - _MOST_PATHS_IN_A_NOTICE:,} more"
            text = f"{why}, so all that .gitignore covers is skipped: {named}"
            self._notices.append(Note(whole_file(top), text))
        return found

    def _walk(self, top: str, entries_of: Callable[[str], Iterator[str]]) -> Iterator[str]:
        folders = [top]
        for folder in folders:
            if (real := os.path.realpath(folder)) in self._visited:
                continue
            self._visited.add(real)
            for path in filter(self._is_wanted, entries_of(folder)):
                if os.path.isfile(path):
                    yield path
                elif not os.path.isdir(path):
                    self._fail(path, "a broken link, or not a regular file")
                elif os.path.islink(path):
                    self._tops.append(path)
                elif os.path.exists(os.path.join(path, ".git")):
                    self._tops.appendleft(path)
                else:
                    folders.append(path)

    def _is_wanted(self, path: str) -> bool:
        is_folder = os.path.isdir(path)
        return _may_be_source(path, is_folder) and not is_covered(path, is_folder, self._excluded)

    def _fail(self, path: str, reason: str) -> None:
        self._failures.append(Failure(whole_file(path), reason))


def _sparing(top: str, all_patterns: list[Patterns]) -> list[Patterns]:
    """The patterns, less those that would skip `top` itself, which was asked for."""
    return [patterns for patterns in all_patterns if not patterns.verdict(top, True)]


def _may_be_source(path: str, is_folder: bool) -> bool:
    name = os.path.basename(path)
    if name.startswith("."):
        return False
    if not is_folder:
        return name.lower().endswith(_SUFFIXES)
    return name not in _NEVER_SOURCE and not any(
        os.path.exists(os.path.join(path, mark)) for mark in _MARKS_OF_AN_ENVIRONMENT
    )
