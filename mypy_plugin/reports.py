"""The checker's reports for the files of a mypy run."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mypy.modulefinder import get_search_dirs, mypy_path
from mypy.options import Options

from typed_nn.checker.report import Report, without_echoes
from typed_nn.checker.source.parsing import read_source
from typed_nn.installation import PACKAGE
from typed_nn.settings import Settings
from typed_nn.stamps import Stamps, digest, disk_state, inputs_of
from typed_nn.workspace.documents import Documents
from typed_nn.workspace.echoes import is_deliberate

from .ahead import Helper
from .columns import in_characters
from .store import Store

if TYPE_CHECKING:
    from typed_nn.checker.project import Project


class Reports:
    """All paths are absolute."""

    def __init__(self, options: Options, settings: Settings) -> None:
        self._settings = settings
        python_path, site_packages = get_search_dirs(options.python_executable)
        own_python = options.python_executable in (None, sys.executable)
        folders = settings.search_path() if own_python else [str(settings.root), *python_path, *site_packages]
        self._search_path = [os.path.abspath(each) for each in (*mypy_path(), *options.mypy_path, *folders)]
        self._libraries = tuple(os.path.join(folder, "") for folder in (PACKAGE, *site_packages))
        self._shadows = {os.path.abspath(path): shadow for path, shadow in options.shadow_file or ()}
        self._counts_characters = options.native_parser
        self._is_daemon = options.fine_grained_incremental
        self._has_cache = options.cache_dir != os.devnull and not self._is_daemon
        self._cache_folder = Path(options.cache_dir, "typed_nn")
        self._known: dict[str, Report] = {}
        self._versions: dict[str, tuple[int, int] | None] = {}
        self._helper = Helper()

    @cached_property
    def store(self) -> Store | None:
        return Store(self._cache_folder, self._stamps) if self._has_cache else None

    def is_own(self, path: str) -> bool:
        """Whether it is source of the user's that is to be checked."""
        if path.endswith(".pyi") or path.startswith(self._libraries):
            return False
        return os.path.isfile(path) and not self._settings.excludes(path)

    def check_ahead(self, paths: Sequence[str]) -> None:
        if self.store and (missing := [path for path in paths if path not in self._known]):
            self._helper.start(missing, self._get)

    def to_show(self, path: str) -> Report:
        report = self._get(path)
        findings = without_echoes(
            report.findings, lambda other: self._get(other).findings if self.is_own(other) else ()
        )
        documents = Documents()
        findings = [one for one in findings if not is_deliberate(one, documents, self._settings)]
        report = report._replace(findings=tuple(findings))
        text = self._text(path) if self._counts_characters and (findings or report.reveals) else None
        return in_characters(report, text) if text else report

    def token(self, path: str) -> str:
        """Changes just when the file's messages may. So mypy goes over no importer of an edit in vain."""
        report, settings = self.to_show(path), self._settings
        shown = (
            report.findings,
            report.reveals,
            report.failures,
            report.notices,
            settings.strict,
            settings.disable,
        )
        return digest([self._stamps.key, json.dumps(shown)])

    def forget_what_changed(self) -> None:
        """For the daemon, whose reports outlive edits."""
        changed = {path for path, version in self._versions.items() if self._version(path) != version}
        if not changed:
            return
        for path in changed:
            del self._versions[path]
            self._project.update(path, self._shadow_text(path))
        self._known = {
            path: report
            for path, report in self._known.items()
            if changed.isdisjoint(inputs_of(path, report))
        }

    @cached_property
    def _project(self) -> Project:
        from typed_nn.checker.project import Project

        texts = {path: text for path in self._shadows if (text := self._shadow_text(path)) is not None}
        return Project(
            stub_folders=self._settings.stubs,
            search_path=self._search_path,
            texts=texts,
            plan=self._settings.plan(),
        )

    @cached_property
    def _stamps(self) -> Stamps:
        return Stamps(self._settings.stubs, self._search_path, self._settings.plan())

    def _shadow_text(self, path: str) -> str | None:
        return self._text(path) if path in self._shadows else None

    def _text(self, path: str) -> str | None:
        # Mypy says so itself if it needs a file and cannot read it.
        with suppress(OSError, SyntaxError, UnicodeError):
            return read_source(self._shadows.get(path, path))
        return None

    def _get(self, path: str) -> Report:
        if path not in self._known:
            self._helper.wait()
            report = self.store.load(path) if self.store else None
            if report is None or not self._is_of_disk(path, report):
                report = self._project.check(path, coverage=False)
                if self.store and self._is_of_disk(path, report):
                    self.store.save(path, report)
            self._known[path] = report
            if self._is_daemon:
                unseen = (each for each in inputs_of(path, report) if each not in self._versions)
                self._versions.update({each: self._version(each) for each in unseen})
        return self._known[path]

    def _version(self, path: str) -> tuple[int, int] | None:
        return disk_state(self._shadows.get(path, path))

    def _is_of_disk(self, path: str, report: Report) -> bool:
        """A stamp is taken of the files on disk, so it says nothing of a shadow file."""
        return self._shadows.keys().isdisjoint(inputs_of(path, report))
