"""Hand files and notebooks to the checker."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from typed_nn.checker.report import Failure, Report, Span, whole_file
from typed_nn.settings import Settings, load_settings
from typed_nn.workspace.documents import is_notebook

if TYPE_CHECKING:
    from typed_nn.checker.project import Project


class Checker:
    """One project's checker, which a run that the cache answers never has to import."""

    def __init__(self, settings: Settings) -> None:
        self.stub_folders = settings.stubs
        self.search_path = settings.search_path()
        self.plan = settings.plan()

    @cached_property
    def project(self) -> Project:
        from typed_nn.checker.project import Project

        return Project(stub_folders=self.stub_folders, search_path=self.search_path, plan=self.plan)

    def check(self, path: str, *, observe: bool = False, coverage: bool = True) -> Report:
        if is_notebook(path):
            return self._check_notebook(path, observe)
        return self.project.check(path, observe=observe, coverage=coverage)

    def _check_notebook(self, path: str, observe: bool) -> Report:
        from typed_nn.workspace.notebooks import read_notebook

        try:
            notebook = read_notebook(path)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            return Report(path, failures=(Failure(whole_file(path), f"cannot read: {reason}"),))
        self.project.update(path, notebook.program)
        report = self.project.check(path, observe=observe)
        skipped = (Failure(Span(path, one.line, 0, one.line, 0), str(one)) for one in notebook.refusals)
        return report._replace(failures=(*skipped, *report.failures))


def settings_for(paths: Sequence[str]) -> Settings:
    """The settings nearest to the paths or, if those have none, to the working folder."""
    existing = [os.path.abspath(path) for path in paths if os.path.exists(path)]
    if existing and (settings := load_settings(Path(os.path.commonpath(existing)))).file:
        return settings
    return load_settings(Path.cwd())
