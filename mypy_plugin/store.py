"""Reports kept in mypy's cache folder. Whatever goes wrong with them only costs time."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from typed_nn.checker.report import Report
from typed_nn.stamps import DAMAGE, Entry, Stamps, digest

_VERSION = 1


class Store:
    """A file for each module, since mypy may run several workers and tells no plugin when it ends."""

    def __init__(self, folder: Path, stamps: Stamps) -> None:
        self._folder = folder
        self._stamps = stamps

    def load(self, path: str) -> Report | None:
        with suppress(*DAMAGE):
            content = json.loads(self._file(path, "json").read_bytes())
            if content["version"] == _VERSION:
                return self._stamps.unpack(path, Entry(*content["entry"]))
        return None

    def save(self, path: str, report: Report) -> None:
        """A torn write leaves an entry that fails its stamp."""
        if entry := self._stamps.pack(path, report):
            self._write(self._file(path, "json"), json.dumps({"version": _VERSION, "entry": entry}).encode())

    def was_shown(self, path: str) -> bool:
        """Whether mypy showed the errors of this very text. If not, it needs no report to judge its cache."""
        with suppress(OSError):
            return self._file(path, "shown").read_bytes() == _fingerprint(path)
        return False

    def set_shown(self, path: str, shown: bool) -> None:
        with suppress(OSError):
            if shown:
                self._write(self._file(path, "shown"), _fingerprint(path))
            else:
                self._file(path, "shown").unlink()

    def _write(self, file: Path, content: bytes) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def _file(self, path: str, suffix: str) -> Path:
        return self._folder / f"{digest([path])[:32]}.{suffix}"


def _fingerprint(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()
