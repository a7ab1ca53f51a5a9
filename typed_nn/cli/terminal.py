"""What the commands that draw with rich have in common."""

from __future__ import annotations

import re
from typing import TextIO

from rich.console import Console
from rich.text import Text

from typed_nn.cli.escapes import printable

SHAPE = "cyan"
UNKNOWN = "yellow"
ERROR = "bold red"
NOTE = "blue"
GOOD = "green"
FRAME = "dim"

_TAB_SIZE = 4
_WIDTH_OF_A_PIPE = 10_000
_SHAPE = re.compile(r"\bTensor\[[^\]]*\]")


def console_for(stream: TextIO) -> Console:
    """Colour on a terminal unless NO_COLOR is set; in a pipe no colour, and no line is ever folded."""
    width = None if stream.isatty() else _WIDTH_OF_A_PIPE
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def source_text(line: str) -> str:
    """A line of source, or its start, as it is drawn."""
    return printable(line.replace("\f", "").expandtabs(_TAB_SIZE))


def prose(text: str, style: str = "") -> Text:
    """A message, with its shapes set off."""
    styled = Text(printable(text), style)
    styled.highlight_regex(_SHAPE, SHAPE)
    return styled


def is_partly_unknown(shape: str) -> bool:
    return "?" in shape or "..." in shape


def shape_style(shape: str) -> str:
    return UNKNOWN if is_partly_unknown(shape) else SHAPE


def glyph(console: Console, fancy: str, plain: str) -> str:
    return plain if console.options.ascii_only else fancy
