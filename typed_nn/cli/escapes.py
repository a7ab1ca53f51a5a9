"""Users' text, made safe to print."""

from __future__ import annotations

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out what would break a line, or steer a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
