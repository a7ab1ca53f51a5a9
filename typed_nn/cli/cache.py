"""Reports kept between runs. Whatever goes wrong with the cache only costs time."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from typed_nn.checker.report import Report
from typed_nn.cli.saving import replace_file
from typed_nn.stamps import DAMAGE, Entry, Stamps

FOLDER_NAME = ".typed_nn_cache"
_VERSION = 1


class Cache:
    """One JSON file of entries, whose paths are numbers in a shared table. It is replaced in one step.

    `strict`, `disable` and the baseline are applied to a report afterwards, so changing them costs nothing.
    """

    def __init__(self, root: Path, stamps: Stamps) -> None:
        self._file = root / FOLDER_NAME / f"{sys.implementation.cache_tag}.json"
        self._stamps = stamps
        self._entries: dict[str, Entry] = {}
        self._changed = False
        with suppress(*DAMAGE):
            self._load()

    def get(self, path: str) -> Report | None:
        return self._stamps.unpack(path, self._entries[path]) if path in self._entries else None

    def put(self, path: str, report: Report) -> None:
        if entry := self._stamps.pack(path, report):
            self._entries[path] = entry
            self._changed = True

    def save(self) -> None:
        if not self._changed:
            return
        with suppress(*DAMAGE):
            self._file.parent.mkdir(exist_ok=True)
            self._file.with_name(".gitignore").write_bytes(b"*\n")
            replace_file(self._file, json.dumps(self._content(), separators=(",", ":")).encode())

    def _content(self) -> dict[str, object]:
        numbers: dict[str, int] = {}

        def numbered(paths: Iterable[str]) -> list[int]:
            return [numbers.setdefault(path, len(numbers)) for path in paths]

        entries = {
            path: (stamp, numbered(reads), numbered(absent), results)
            for path, (stamp, reads, absent, results) in self._entries.items()
            if os.path.exists(path)
        }
        return {"version": _VERSION, "key": self._stamps.key, "paths": list(numbers), "entries": entries}

    def _load(self) -> None:
        content = json.loads(self._file.read_bytes())
        if content["version"] == _VERSION and content["key"] == self._stamps.key:
            path_of = content["paths"].__getitem__
            self._entries = {
                path: Entry(stamp, tuple(map(path_of, reads)), tuple(map(path_of, absent)), results)
                for path, (stamp, reads, absent, results) in content["entries"].items()
            }
