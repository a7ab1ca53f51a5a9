"""The `typed-nn` command."""

from typed_nn.cli.entry import main

__all__ = ["main"]
