"""The checker's reports for the files of a mypy run, kept in mypy's cache folder between runs."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mypy.modulefinder import get_search_dirs, mypy_path
from mypy.options import Options

from typed_nn.checker.report import Report, without_echoes
from typed_nn.settings import Settings
from typed_nn.stamps import DAMAGE, Entry, Stamps, digest

if TYPE_CHECKING:
    from typed_nn.checker.project import Project

_VERSION = 1
_PRODUCT = os.path.join(Path(__file__).parent.parent, "")


class Reports:
    """All paths are absolute."""

    def __init__(self, options: Options, settings: Settings) -> None:
        self._settings = settings
        python_path, site_packages = get_search_dirs(options.python_executable)
        own_python = options.python_executable in (None, sys.executable)
        folders = settings.search_path() if own_python else [str(settings.root), *python_path, *site_packages]
        self._search_path = [os.path.abspath(each) for each in (*mypy_path(), *options.mypy_path, *folders)]
        self._libraries = (_PRODUCT, *(os.path.join(folder, "") for folder in site_packages))
        self._shadows = {os.path.abspath(path): shadow for path, shadow in options.shadow_file or ()}
        self.are_stored = options.cache_dir != os.devnull and not options.fine_grained_incremental
        self._folder = Path(options.cache_dir, "typed_nn") if self.are_stored else None
        self._known: dict[str, Report] = {}
        self._stored: set[str] = set()

    def is_own(self, path: str) -> bool:
        if not path.endswith(".py") or path.startswith(self._libraries):
            return False
        return os.path.isfile(path) and not self._settings.excludes(path)

    def to_show(self, path: str) -> Report:
        report = self._get(path)
        findings = without_echoes(
            report.findings, lambda other: self._get(other).findings if self.is_own(other) else ()
        )
        return report._replace(findings=tuple(findings))

    def token(self, path: str) -> str:
        """Changes just when the file's messages may. So mypy goes over no importer of an edit in vain."""
        key = self._stamps.key
        report, settings = self.to_show(path), self._settings
        self._store(path)
        shown = report.findings, report.reveals, report.failures, settings.strict, settings.disable
        return digest([key, json.dumps(shown)])

    def was_checked(self, path: str) -> bool:
        return self._folder is None or os.path.exists(self._file(self._folder, path))

    def discard(self, path: str) -> None:
        if self._folder:
            with suppress(OSError):
                self._file(self._folder, path).unlink()

    def inputs(self) -> set[str]:
        return {each for path, report in self._known.items() for each in _inputs(path, report)}

    def forget(self, changed: set[str]) -> None:
        """Drop what depends on these files. A shadow file is read anew, as mypy reads it."""
        for path in changed:
            self._project.update(path, self._shadow_text(path))
        self._known = {
            path: report for path, report in self._known.items() if changed.isdisjoint(_inputs(path, report))
        }

    @cached_property
    def _project(self) -> Project:
        from typed_nn.checker.project import Project

        texts = {path: text for path in self._shadows if (text := self._shadow_text(path)) is not None}
        return Project(stub_folders=self._settings.stubs, search_path=self._search_path, texts=texts)

    @cached_property
    def _stamps(self) -> Stamps:
        return Stamps(self._settings.stubs, self._search_path)

    def _shadow_text(self, path: str) -> str | None:
        from typed_nn.checker.sources import read_source

        # Mypy says so itself if it needs a shadow file and cannot read it.
        with suppress(OSError, SyntaxError, UnicodeError):
            return read_source(self._shadows[path]) if path in self._shadows else None
        return None

    def _get(self, path: str) -> Report:
        if path not in self._known:
            self._known[path] = self._load(path) or self._project.check(path)
        return self._known[path]

    def _load(self, path: str) -> Report | None:
        if self._folder is None:
            return None
        stamps = self._stamps
        with suppress(*DAMAGE):
            content = json.loads(self._file(self._folder, path).read_bytes())
            report = stamps.unpack(path, Entry(*content["entry"])) if content["version"] == _VERSION else None
            if report and self._is_of_disk(path, report):
                self._stored.add(path)
                return report
        return None

    def _store(self, path: str) -> None:
        """A write that is torn or refused leaves an entry that fails its stamp, which only costs time."""
        if self._folder is None or path in self._stored:
            return
        self._stored.add(path)
        report = self._known[path]
        entry = self._stamps.pack(path, report) if self._is_of_disk(path, report) else None
        content = {"version": _VERSION, "entry": entry}
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._file(self._folder, path).write_bytes(json.dumps(content).encode())

    def _is_of_disk(self, path: str, report: Report) -> bool:
        """A stamp is taken of the files on disk, so it says nothing of a shadow file."""
        return self._shadows.keys().isdisjoint(_inputs(path, report))

    @staticmethod
    def _file(folder: Path, path: str) -> Path:
        return folder / f"{digest([path])[:32]}.json"


def _inputs(path: str, report: Report) -> Iterable[str]:
    return path, *report.reads, *report.absent
