"""`typed-nn lsp`: the language server, on standard input and output."""

from __future__ import annotations

from argparse import Namespace

from typed_nn.cli.errors import CLEAN
from typed_nn.lsp.server import ShapeServer


def run(options: Namespace) -> int:
    ShapeServer().start_io()
    return CLEAN
