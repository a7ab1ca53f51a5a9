"""`typed-nn lsp`: the language server, on standard input and output."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import BinaryIO, cast

from typed_nn.cli.errors import CLEAN, CommandError
from typed_nn.cli.streams import OutputError
from typed_nn.lsp.server import ShapeServer

_NOT_SHUT_DOWN = 1  # As the protocol asks.


class _Output:
    """pygls closes the stream that it is given, and reports a failed write by writing again, without end."""

    def __init__(self) -> None:
        self._descriptor = sys.stdout.fileno()
        self.failure: OSError | None = None

    def write(self, message: bytes) -> None:
        try:
            with open(self._descriptor, "wb", closefd=False) as stream:
                stream.write(message)
        except OSError as error:
            self.failure = error
            raise SystemExit from error  # This is how pygls itself stops a server.

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass


def run(options: Namespace) -> int:
    if sys.stdin is None:
        raise CommandError("cannot read standard input: it is closed")
    server, output = ShapeServer(), _Output()
    server.start_io(stdout=cast("BinaryIO", output))
    # An editor that has gone away is one that did not send `shutdown`.
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        raise OutputError(output.failure)
    return CLEAN if server.was_shut_down else _NOT_SHUT_DOWN
