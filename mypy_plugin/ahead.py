"""Check files on a spare core while mypy is busy with torch, so that their reports are in store."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

_MOST_TO_WAIT_FOR = 8


class Helper:
    """A forked process that only fills the store. A report that is not there in time is made when needed."""

    def __init__(self) -> None:
        self._awaited: int | None = None

    def start(self, paths: Sequence[str], store_report: Callable[[str], object]) -> None:
        # Forking is safe only while there is one thread.
        if not hasattr(os, "fork") or threading.active_count() > 1 or os.cpu_count() == 1:
            return
        parent = os.getpid()
        with suppress(OSError):
            if (helper := os.fork()) == 0:
                try:
                    _help(paths, store_report, parent)
                finally:
                    os._exit(0)
            self._awaited = helper if len(paths) <= _MOST_TO_WAIT_FOR else None

    def wait(self) -> None:
        """A few files are nearly done by now. Many are done sooner with both processes at work."""
        helper, self._awaited = self._awaited, None
        if helper is not None:
            with suppress(ChildProcessError):
                os.waitpid(helper, 0)


def _help(paths: Sequence[str], store_report: Callable[[str], object], parent: int) -> None:
    # Whoever reads mypy's output would otherwise wait for this process too.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    # A collection would copy each page of mypy's trees.
    gc.freeze()
    for path in paths:
        if os.getppid() != parent:
            return
        store_report(path)
