"""The table of planted mistakes, which plant.py writes and score.py reads.

A row holds the fields of `Mistake`, with tabs between them. It names a place and holds none of its source.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Edit(NamedTuple):
    """Puts `text` in place of the bytes from `start` to `end` of a line. `{}` in it is the old text."""

    file: str
    line: int
    start: int
    end: int
    text: str
    kind: str

    def line_in(self, root: Path) -> bytes:
        return (root / self.file).read_bytes().splitlines()[self.line - 1]

    def checksum_in(self, root: Path) -> str:
        return f"{zlib.crc32(self.line_in(root).strip()):08x}"

    @contextmanager
    def applied_in(self, root: Path) -> Iterator[None]:
        path = root / self.file
        source = path.read_bytes()
        lines = source.splitlines(keepends=True)
        old = lines[self.line - 1]
        new = self.text.encode().replace(b"{}", old[self.start : self.end])
        lines[self.line - 1] = old[: self.start] + new + old[self.end :]
        path.write_bytes(b"".join(lines))
        try:
            yield
        finally:
            path.write_bytes(source)


class Mistake(NamedTuple):
    repository: str  # owner/name@commit
    command: str  # Empty where a driver called the model.
    edit: Edit
    checksum: str  # Of the line as published, to notice a checkout of another commit.

    @classmethod
    def read(cls, row: str) -> Mistake:
        repository, command, file, line, start, end, text, kind, checksum = row.split("\t")
        return cls(repository, command, Edit(file, int(line), int(start), int(end), text, kind), checksum)

    def row(self) -> str:
        return "\t".join(map(str, (self.repository, self.command, *self.edit, self.checksum)))


def folder_of(repository: str) -> str:
    """`name`, for `owner/name@commit`."""
    return repository.split("/")[-1].split("@")[0]
