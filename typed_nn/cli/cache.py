"""Reports kept between runs. Whatever goes wrong with the cache only costs time."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from typed_nn.checker.report import Finding, Note, Report, Reveal, Span

FOLDER_NAME = ".typed_nn_cache"
_VERSION = 1
_PRODUCT = Path(__file__).parent.parent
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Cache:
    """One JSON file of entries, whose paths are numbers in a shared table.

    An entry's stamp is a digest of the entry itself and of all that it depends on, so an entry that is
    out of date and one that is damaged are both simply missed. Ignore comments, `strict`, `disable` and the
    baseline are applied afterwards, so they are no part of it.
    """

    def __init__(self, root: Path, stub_folders: Sequence[str], search_path: Sequence[str]) -> None:
        self._file = root / FOLDER_NAME / f"{sys.implementation.cache_tag}.json"
        self._opened_at = time.time_ns()
        self._contents: dict[str, str] = {}
        self._presence: dict[str, str] = {}
        self._settled: dict[str, bool] = {}
        own_files = _sources_under([str(_PRODUCT), *stub_folders])
        self._key = _digest([sys.version, *search_path, "", *stub_folders, *map(self._content, own_files)])
        self._entries: dict[str, Any] = {}
        self._changed = False
        with suppress(*_DAMAGE):
            self._load()

    def get(self, path: str) -> Report | None:
        with suppress(*_DAMAGE):
            stamp, reads, absent, results = self._entries[path]
            if stamp == self._stamp(path, reads, absent, results):
                return _report_from(path, reads, absent, json.loads(results))
        return None

    def put(self, path: str, report: Report) -> None:
        # A failure may be the machine's: a permission, or a lack of memory.
        if report.failures or not all(map(self._is_settled, (path, *report.reads, *report.absent))):
            return
        results = json.dumps([report.findings, report.reveals, report.operations, report.known])
        stamp = self._stamp(path, report.reads, report.absent, results)
        self._entries[path] = (stamp, report.reads, report.absent, results)
        self._changed = True

    def save(self) -> None:
        if not self._changed:
            return
        numbers: dict[str, int] = {}

        def numbered(paths: Iterable[str]) -> list[int]:
            return [numbers.setdefault(path, len(numbers)) for path in paths]

        draft = self._file.with_suffix(f".{os.urandom(8).hex()}.tmp")
        with suppress(*_DAMAGE):
            entries = {
                path: (stamp, numbered(reads), numbered(absent), results)
                for path, (stamp, reads, absent, results) in self._entries.items()
                if os.path.exists(path)
            }
            self._file.parent.mkdir(exist_ok=True)
            self._file.with_name(".gitignore").write_bytes(b"*\n")
            content = {"version": _VERSION, "key": self._key, "paths": list(numbers), "entries": entries}
            draft.write_bytes(json.dumps(content, separators=(",", ":")).encode())
            draft.replace(self._file)
        with suppress(OSError):
            draft.unlink()

    def _load(self) -> None:
        content = json.loads(self._file.read_bytes())
        if content["version"] == _VERSION and content["key"] == self._key:
            path_of = content["paths"].__getitem__
            self._entries = {
                path: (stamp, tuple(map(path_of, reads)), tuple(map(path_of, absent)), results)
                for path, (stamp, reads, absent, results) in content["entries"].items()
            }

    def _stamp(self, path: str, reads: Iterable[str], absent: Iterable[str], results: str) -> str:
        inputs = (*map(self._content, (path, *reads)), *map(self._present, absent))
        return _digest([self._key, results, *inputs])

    def _content(self, path: str) -> str:
        if path not in self._contents:
            try:
                with open(path, "rb") as file:
                    self._contents[path] = f"{path} {hashlib.sha256(file.read()).hexdigest()}"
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


def _sources_under(folders: Iterable[str]) -> Iterator[str]:
    for top in folders:
        for folder, children, names in os.walk(top):
            children[:] = sorted(child for child in children if child != "__pycache__")
            yield from (
                os.path.join(folder, name) for name in sorted(names) if name.endswith((".py", ".pyi"))
            )


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


def _report_from(path: str, reads: tuple[str, ...], absent: tuple[str, ...], results: Any) -> Report:
    findings, reveals, operations, known = results
    return Report(
        path,
        findings=tuple(_finding_from(*finding) for finding in findings),
        reveals=tuple(Reveal(Span(*span), text) for span, text in reveals),
        operations=operations,
        known=known,
        reads=reads,
        absent=absent,
    )


def _finding_from(span: Any, code: str, text: str, notes: Any, function: str, cause: Any) -> Finding:
    notes = tuple(Note(Span(*place), said) for place, said in notes)
    return Finding(Span(*span), code, text, notes, function, cause and Span(*cause))
