"""The editor's open files, and the checker's results for them, kept up to date."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from typed_nn.checker.report import Failure, Report, whole_file
from typed_nn.checker.source.parsing import SourceError, parse_file
from typed_nn.lsp.carrying import carry_over
from typed_nn.settings import Settings, SettingsError, load_settings
from typed_nn.stamps import disk_state, inputs_of
from typed_nn.workspace.checking import Checker
from typed_nn.workspace.documents import Document, Documents
from typed_nn.workspace.echoes import is_echo
from typed_nn.workspace.ignores import Ignores


class View(NamedTuple):
    """What to show for one open file. The report fits `document`, and holds only findings to be shown."""

    document: Document
    report: Report
    syntax_error: SourceError | None


class _Buffer(NamedTuple):
    """The checker is given only `parsed`, the last text that parsed, so that importers keep working too."""

    text: str
    parsed: str | None
    syntax_error: SourceError | None


class Session:
    def __init__(self) -> None:
        self._edits: dict[str, str | None] = {}
        self._buffers: dict[str, _Buffer] = {}
        self._checkers: dict[Settings, Checker] = {}
        self._reports: dict[str, tuple[Settings, Report]] = {}
        self._on_disk: dict[str, tuple[int, int] | None] = {}
        self._observed: set[str] = set()
        self.views: dict[str, View] = {}

    def edit(self, path: str, text: str | None) -> None:
        """Take note of a buffer's new text, or with None of its closing."""
        self._edits[path] = None if text is None else re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))

    def observe(self, path: str) -> None:
        """Record shapes line by line for this file from now on. Findings alone come sooner."""
        if path not in self._observed:
            self._observed.add(path)
            self._reports.pop(path, None)

    def documents(self) -> Documents:
        return Documents({path: Document(buffer.text) for path, buffer in self._buffers.items()})

    def refresh(self) -> list[str]:
        """Catch up with edits, the disk and the settings. Return the open files whose views changed."""
        edited = set(self._edits)
        changed = {*self._apply_edits(), *self._changes_on_disk()}
        for path in sorted(changed):
            text = self._buffers[path].parsed if path in self._buffers else None
            for checker in self._checkers.values():
                if path in checker.project.stub_paths:
                    self._reports.clear()  # A report does not say which stubs it rests on.
                checker.project.update(path, text)
        renewed = []
        for path in self._buffers:
            settings, trouble = _settings_of(path)
            if self._is_stale(path, settings, changed):
                self._check(path, settings)
            view = self._view(path, trouble)
            if path in edited or view.report != self.views[path].report:
                self.views[path] = view
                renewed.append(path)
        in_use = {settings for settings, _ in self._reports.values()}
        self._checkers = {settings: each for settings, each in self._checkers.items() if settings in in_use}
        return renewed

    def _apply_edits(self) -> Iterator[str]:
        """Yield each path for which the checker is to read another text now."""
        while self._edits:
            path, text = self._edits.popitem()
            before = self._buffers.pop(path, None)
            if text is None:
                self._reports.pop(path, None)
                self.views.pop(path, None)
                yield path
                continue
            error = _syntax_error(path, text)
            earlier = before.parsed if before else None
            self._buffers[path] = _Buffer(text, earlier if error else text, error)
            if not error and text != earlier:
                yield path

    def _changes_on_disk(self) -> Iterator[str]:
        """Not every editor watches files, and a look at the few that matter takes no time."""
        for path, before in self._on_disk.items():
            if (now := disk_state(path)) != before:
                self._on_disk[path] = now
                yield path

    def _is_stale(self, path: str, settings: Settings, changed: set[str]) -> bool:
        if path not in self._reports:
            return True
        earlier_settings, report = self._reports[path]
        return settings != earlier_settings or not changed.isdisjoint(inputs_of(path, report))

    def _check(self, path: str, settings: Settings) -> None:
        if settings not in self._checkers:
            self._checkers[settings] = Checker(settings)
            for other, buffer in self._buffers.items():
                self._checkers[settings].project.update(other, buffer.parsed)
        parses = self._buffers[path].parsed is not None
        checker = self._checkers[settings]
        report = (
            checker.check(path, observe=path in self._observed, coverage=False) if parses else Report(path)
        )
        for read in (*report.reads, *report.absent, *checker.project.stub_paths):
            if read not in self._on_disk:
                self._on_disk[read] = disk_state(read)
        self._reports[path] = (settings, report)

    def _view(self, path: str, trouble: tuple[Failure, ...]) -> View:
        buffer = self._buffers[path]
        settings, report = self._reports[path]
        ignores, documents = Ignores(buffer.parsed or "", settings), self.documents()
        check = self._checkers[settings].check
        findings = tuple(
            finding
            for finding in (() if settings.excludes(path) else report.findings)
            if not ignores.cover(finding.span, finding.code)
            and not is_echo(finding, {}, documents, settings, check)
        )
        report = report._replace(findings=findings)
        if buffer.syntax_error and buffer.parsed is not None:
            report = carry_over(report, buffer.parsed, buffer.text)
        report = report._replace(failures=(*trouble, *report.failures))
        return View(documents[path], report, buffer.syntax_error)


def _syntax_error(path: str, text: str) -> SourceError | None:
    try:
        parse_file(path, text)
    except SourceError as error:
        return error
    return None


def _settings_of(path: str) -> tuple[Settings, tuple[Failure, ...]]:
    try:
        return load_settings(Path(path)), ()
    except SettingsError as error:
        return Settings(Path(path).parent), (Failure(whole_file(path), f"{error}; the defaults are used"),)
