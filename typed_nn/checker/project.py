"""The checker's entry: what every front calls."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence, Set
from typing import TypeVar

from typed_nn.checker import limits
from typed_nn.checker.commands import Plan
from typed_nn.checker.driver import preconditions
from typed_nn.checker.driver.file_check import check_file
from typed_nn.checker.library import load_all
from typed_nn.checker.report import Failure, ModelSummary, Report, whole_file
from typed_nn.checker.source.sources import Sources
from typed_nn.checker.source.stub_index import broken_installation
from typed_nn.checker.state.importer import Importer

Result = TypeVar("Result")


def _on_a_deep_stack(work: Callable[[], Result]) -> Result:
    """Each call in the user's code takes a dozen of Python's own frames."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, limits.PYTHON_DEPTH))
    try:
        return work()
    finally:
        sys.setrecursionlimit(limit)


# CPython keeps frames in small chunks, and maps and unmaps one each time the stack crosses a chunk's edge.
# A frame just over a megabyte makes it take one chunk of two, with room for all the frames above.
_on_a_deep_stack.__code__ = _on_a_deep_stack.__code__.replace(co_stacksize=2**17 + 1)


class Project:
    """Checks files, and remembers the modules that they import. Paths are absolute.

    `texts` gives the text to use for a path instead of the file's own.
    """

    def __init__(
        self,
        *,
        stub_folders: Sequence[str] = (),
        search_path: Sequence[str] | None = None,
        texts: Mapping[str, str] | None = None,
        plan: Plan | None = None,
    ) -> None:
        load_all()
        preconditions.install()
        self._plan = plan or Plan()
        self.sources = Sources(search_path, texts)
        self._importer = Importer(self.sources, stub_folders)
        self._missing_stub = self._importer.stubs.missing()

    def check(self, path: str, *, observe: bool = False, coverage: bool = True) -> Report:
        """The results for one file. `observe` adds shapes line by line, and inferred requirements.

        A front that shows no `coverage` is spared the counting of operations.
        """
        if self._missing_stub:
            return Report(
                path, failures=(Failure(whole_file(path), broken_installation(self._missing_stub)),)
            )
        return _on_a_deep_stack(lambda: check_file(self._importer, self._plan, path, observe, coverage))

    @property
    def stub_paths(self) -> Set[str]:
        """Where stubs have been looked for in the user's folders. A change there may change any result."""
        return self._importer.stubs.looked_at

    def update(self, path: str, text: str | None) -> None:
        """Use this text for a file from now on, or with None, what is on the disk."""
        is_edit = text is not None and path in self.sources.texts
        self.sources.update(path, text)
        self._importer.forget(path, is_edit=is_edit)

    def summarize(self, target: str, inputs: Sequence[tuple[str, str | None]]) -> ModelSummary:
        """The layers of `file.py:Net(10)` or `package.module:build()`, on inputs given as (shape, dtype)."""
        from typed_nn.checker.driver.summary import summarize

        if self._missing_stub:
            raise ValueError(broken_installation(self._missing_stub))
        return _on_a_deep_stack(lambda: summarize(self._importer, self._plan.root, target, inputs))
