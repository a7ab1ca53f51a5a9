"""Standard output and standard error, which may be closed, full, or a pipe that nobody reads."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast


class OutputError(Exception):
    """Standard output takes no more. It is no OSError, which argparse drops and rich exits on."""

    def __init__(self, cause: OSError) -> None:
        super().__init__(f"cannot write to standard output: {cause.strerror}")
        self.reader_left = isinstance(cause, BrokenPipeError)


class _Guarded:
    """A stream whose failure is an OutputError if it `is_needed`, and else passes. None is a closed one."""

    def __init__(self, stream: TextIO | None, *, is_needed: bool) -> None:
        self._stream = stream
        self._is_needed = is_needed

    def write(self, text: str) -> int:
        with self._guard():
            self._opened().write(text)
        return len(text)

    def flush(self) -> None:
        if self._stream:
            with self._guard():
                self._stream.flush()

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def fileno(self) -> int:
        with self._guard():
            self._opened()
        return self._opened().fileno()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _opened(self) -> TextIO:
        if self._stream is None:
            raise OSError(errno.EBADF, "it is closed")
        return self._stream

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python would fail again when it flushes at exit, and change the status.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._opened().fileno())
            if self._is_needed:
                raise OutputError(error) from error


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Lost output ends a command. Lost remarks on standard error do not change its result."""
    out, err = _Guarded(sys.stdout, is_needed=True), _Guarded(sys.stderr, is_needed=False)
    with redirect_stdout(cast("TextIO", out)), redirect_stderr(cast("TextIO", err)):
        yield
