"""Check many files on a spare core while mypy is busy with torch, so that their reports are in store."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Sequence

_FEWEST_FILES = 8


def check_ahead(paths: Sequence[str], store_report: Callable[[str], object]) -> None:
    """Nothing waits for the helper: a report that it has not stored in time is made where it is needed."""
    # Forking is safe only while there is one thread.
    can_help = hasattr(os, "fork") and threading.active_count() == 1 and (os.cpu_count() or 1) > 1
    if can_help and len(paths) >= _FEWEST_FILES:
        import multiprocessing

        context = multiprocessing.get_context("fork")
        context.Process(target=_help, args=(paths, store_report, os.getpid()), daemon=True).start()


def _help(paths: Sequence[str], store_report: Callable[[str], object], mypy: int) -> None:
    # Whoever reads mypy's output would otherwise wait for this process too.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    # A collection would copy each page of mypy's trees.
    gc.freeze()
    for path in paths:
        if os.getppid() != mypy:
            return
        store_report(path)
