"""`typed-nn lsp`: the language server, on standard input and output."""

from __future__ import annotations

import sys
from argparse import Namespace
from contextlib import suppress

from typed_nn.cli.errors import CLEAN
from typed_nn.lsp.server import ShapeServer

_NOT_SHUT_DOWN = 1  # As the protocol asks.


def run(options: Namespace) -> int:
    server = ShapeServer()
    # pygls closes the stream that it writes to, so it gets one of its own.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as out:
        server.start_io(stdout=out)
    return CLEAN if server.was_shut_down else _NOT_SHUT_DOWN
