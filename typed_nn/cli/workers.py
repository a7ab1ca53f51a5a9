"""Check many files on every core."""

from __future__ import annotations

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from typed_nn.checker.report import Failure, Report, whole_file

_CHUNKS_PER_WORKER = 4


class _Worker(NamedTuple):
    """`owed` are the files that it was handed and has not answered yet; it is at work on the first."""

    process: BaseProcess
    owed: deque[str]


def check_in_parallel(
    files: Sequence[str], check: Callable[[str], Report], jobs: int
) -> Iterator[tuple[str, Report]]:
    """Yield each file's report as it comes in. A worker that dies costs only the file that it was on."""
    waiting = deque(files)
    workers: dict[Connection, _Worker] = {}
    try:
        while True:
            while waiting and len(workers) < jobs:
                connection, process = _start(check, list(workers))
                workers[connection] = _Worker(process, deque())
                _hand_out(connection, workers[connection], waiting, jobs)
            busy = [connection for connection, worker in workers.items() if worker.owed]
            if not busy:
                return
            ready = wait(busy)
            for connection in (connection for connection in busy if connection in ready):
                worker = workers[connection]
                path = worker.owed.popleft()
                try:
                    report: Report = connection.recv()
                except (EOFError, OSError):
                    del workers[connection]
                    connection.close()
                    waiting.extendleft(reversed(worker.owed))
                    report = _death_report(path, worker.process)
                else:
                    if not worker.owed:
                        _hand_out(connection, worker, waiting, jobs)
                yield path, report
    finally:
        for connection, worker in workers.items():
            worker.process.kill()
            connection.close()
        for worker in workers.values():
            worker.process.join()


def _start(check: Callable[[str], Report], others: list[Connection]) -> tuple[Connection, BaseProcess]:
    if sys.platform == "win32":
        context = multiprocessing.get_context("spawn")
    else:
        context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, check, [ours, *others]), daemon=True)
    process.start()
    theirs.close()
    return ours, process


def _hand_out(connection: Connection, worker: _Worker, waiting: deque[str], jobs: int) -> None:
    """Neighbours share imports, so they stay together. Chunks shrink, so that all workers end together."""
    size = -(-len(waiting) // (_CHUNKS_PER_WORKER * jobs))
    worker.owed.extend(waiting.popleft() for _ in range(size))
    with suppress(OSError):  # If it is dead, that shows when its answer is read.
        connection.send(list(worker.owed))


def _serve(connection: Connection, check: Callable[[str], Report], inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # While a worker holds the parent's ends, no worker would notice that the parent is gone.
    for end in inherited:
        end.close()
    with suppress(EOFError, ConnectionError):
        while True:
            for path in connection.recv():
                connection.send(check(path))


def _death_report(path: str, process: BaseProcess) -> Report:
    process.join()
    status = process.exitcode or 0
    how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    return Report(path, failures=(Failure(whole_file(path), f"the process checking this file {how}", True),))
