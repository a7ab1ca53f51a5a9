"""Tell whether a report still holds, and turn it into plain data that can be stored, and back."""

from __future__ import annotations

import hashlib
import json
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from typed_nn.checker.commands import Plan, model_cache
from typed_nn.checker.report import FileTally, Finding, Gap, Note, Report, Reveal, Span
from typed_nn.installation import MYPY_PLUGIN, PACKAGE, STUBS

# What reading or writing a damaged, foreign or read-only store can raise.
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)

_LARGEST_HASHED = 10_000_000
_PRODUCT = (PACKAGE, STUBS, MYPY_PLUGIN)


class Entry(NamedTuple):
    stamp: str
    reads: Sequence[str]
    absent: Sequence[str]
    results: str


class Stamps:
    """An entry's stamp is a digest of the entry itself and of all that it depends on.

    So an entry that is out of date and one that is damaged are both simply missed. Each file is looked at
    once, which makes an instance good for one run. `key` stands for the product, the stubs, Python, what
    is installed, and the runs.
    """

    def __init__(self, stub_folders: Sequence[str], search_path: Sequence[str], plan: Plan) -> None:
        self._opened_at = time.time_ns()
        self._contents: dict[str, str] = {}
        self._presence: dict[str, str] = {}
        self._settled: dict[str, bool] = {}
        own_files = dict.fromkeys(_sources_under([*_PRODUCT, *stub_folders]))
        surroundings = [sys.version, os.getcwd(), *map(_packages_in, search_path), *stub_folders]
        surroundings += [repr(plan), model_cache()]
        self.key = digest([*surroundings, *map(self._content, own_files)])

    def pack(self, path: str, report: Report) -> Entry | None:
        # A failure may be the machine's: a permission, or a lack of memory.
        if report.failures or not all(map(self._is_settled, inputs_of(path, report))):
            return None
        results = json.dumps(
            [
                report.findings,
                report.reveals,
                report.operations,
                report.known,
                report.notices,
                report.tallies,
                report.wanted_run,
            ]
        )
        stamp = self._stamp(path, report.reads, report.absent, results)
        return Entry(stamp, report.reads, report.absent, results)

    def unpack(self, path: str, entry: Entry) -> Report | None:
        with suppress(*DAMAGE):
            stamp, reads, absent, results = entry
            if stamp == self._stamp(path, reads, absent, results):
                return _report_from(path, tuple(reads), tuple(absent), json.loads(results))
        return None

    def _stamp(self, path: str, reads: Iterable[str], absent: Iterable[str], results: str) -> str:
        inputs = (*map(self._content, (path, *reads)), *map(self._present, absent))
        return digest([self.key, results, *inputs])

    def _content(self, path: str) -> str:
        if path not in self._contents:
            try:
                self._contents[path] = f"{path} {_fingerprint(path)}"
            except OSError as error:
                self._contents[path] = f"{path} {error.errno}"
        return self._contents[path]

    def _present(self, path: str) -> str:
        if path not in self._presence:
            self._presence[path] = f"{path} {os.path.exists(path)}"
        return self._presence[path]

    def _is_settled(self, path: str) -> bool:
        """A file that was saved during this run may not be the one that the checker read."""
        if path not in self._settled:
            try:
                status = os.stat(path)
                self._settled[path] = max(status.st_mtime_ns, status.st_ctime_ns) < self._opened_at
            except OSError:
                self._settled[path] = True
        return self._settled[path]


def inputs_of(path: str, report: Report) -> tuple[str, ...]:
    """The paths whose change may change a file's report."""
    return path, *report.reads, *report.absent


def disk_state(path: str) -> tuple[int, int] | None:
    """What a long-lived process compares to notice that a file was saved. None if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


def _fingerprint(path: str) -> str:
    """Of a folder or a large file, such as a model's weights, the time of change stands for the content."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_HASHED:
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).hexdigest()


def _packages_in(folder: str) -> str:
    """Reports note where an import was looked for among the user's files, but not among installed ones."""
    names: list[str] = []
    if not Path.cwd().is_relative_to(folder):
        with suppress(OSError):
            names = sorted(name for name in os.listdir(folder) if not name.startswith((".", "__pycache__")))
    return " ".join([folder, *names])


def _sources_under(folders: Iterable[str]) -> Iterator[str]:
    for top in folders:
        for folder, children, names in os.walk(top):
            children[:] = sorted(child for child in children if child != "__pycache__")
            yield from (
                os.path.join(folder, name) for name in sorted(names) if name.endswith((".py", ".pyi"))
            )


def _report_from(path: str, reads: tuple[str, ...], absent: tuple[str, ...], results: Any) -> Report:
    findings, reveals, operations, known, notices, tallies, wanted_run = results
    return Report(
        path,
        findings=tuple(_finding_from(*finding) for finding in findings),
        reveals=tuple(Reveal(Span(*span), text) for span, text in reveals),
        operations=operations,
        known=known,
        reads=reads,
        absent=absent,
        notices=tuple(Note(Span(*span), text) for span, text in notices),
        tallies=tuple(_tally_from(*tally) for tally in tallies),
        wanted_run=wanted_run,
    )


def _tally_from(path: str, checked: Any, gaps: Any) -> FileTally:
    found = (
        Gap(Span(*span), text, remedy, lacks_caller, flags, tuple(sites))
        for span, text, remedy, lacks_caller, flags, sites in gaps
    )
    return FileTally(path, tuple(checked), tuple(found))


def _finding_from(span: Any, code: str, text: str, notes: Any, function: str, cause: Any) -> Finding:
    notes = tuple(Note(Span(*place), said) for place, said in notes)
    return Finding(Span(*span), code, text, notes, function, cause and Span(*cause))
