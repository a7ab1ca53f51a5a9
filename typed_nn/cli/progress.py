"""A line on the terminal that shows how far a long run has come."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

Item = TypeVar("Item")

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.1
_BAR_WIDTH = 24


def with_progress(items: Iterable[Item], total: int, stream: TextIO) -> Iterator[Item]:
    """Pass the items through. A short run, or one in a pipe, shows nothing, and the line is wiped after."""
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        yield from items
        return
    due = time.monotonic() + _QUIET_SECONDS
    line = ""
    try:
        for done, item in enumerate(items, 1):
            if (now := time.monotonic()) >= due:
                due = now + _SECONDS_BETWEEN_UPDATES
                bar = ("=" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH)
                line = f"Checking [{bar}] {done} of {total} files"
                print(f"\r{line}", end="", file=stream, flush=True)
            yield item
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=stream, flush=True)
