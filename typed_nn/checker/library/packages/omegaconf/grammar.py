"""The syntax of interpolations, of their arguments, and of the values in Hydra's overrides.

    "${a}/${mul:2,${b}}"  ->  Text([Reference("a"), "/", Call("mul", [2, Reference("b")])])

Malformed text raises ValueError.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from typed_nn.checker import limits

_RESOLVER = re.compile(r"\s*([\w.-]+)\s*:")
_INTEGER = re.compile(r"[+-]?(0|[1-9](_?\d){0,30})")
_FLOAT = re.compile(r"[+-]?((\d[\d_]*\.[\d_]*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+|inf)", re.IGNORECASE)
_WORDS = {"null": None, "true": True, "false": False}


@dataclass
class Text:
    parts: list[object]


@dataclass
class Reference:
    path: object


@dataclass
class Call:
    name: str
    arguments: list[object]


def _primitive(word: str) -> object:
    if _INTEGER.fullmatch(word):
        return int(word)
    return float(word) if _FLOAT.fullmatch(word) else _WORDS.get(word.lower(), word)


class Reader:
    """With `verbatim`, an interpolation stays the text that it is written as."""

    def __init__(self, source: str, *, verbatim: bool = False) -> None:
        self._source, self._verbatim = source, verbatim
        self._at = self._depth = 0

    def string(self) -> object:
        """The whole source as a config's string."""
        return self._whole(self._parts(""))

    def elements(self, end: str = "") -> list[object]:
        """Values between commas, up to a closing bracket or the source's end."""
        found: list[object] = []
        while not self._closes(end):
            if found:
                self._expect(",")
            found.append(self._element())
        return found

    def _takes(self, token: str) -> bool:
        while self._source[self._at : self._at + 1].isspace():
            self._at += 1
        is_next = self._source.startswith(token, self._at)
        self._at += len(token) * is_next
        return is_next

    def _closes(self, end: str) -> bool:
        return self._takes(end) and (bool(end) or self._at == len(self._source))

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise ValueError(f"`{token}` is expected")

    def _nest(self, levels: int) -> None:
        self._depth += levels
        if self._depth > limits.CONFIG_DEPTH:
            raise ValueError("it is nested too deeply")

    def _element(self) -> object:
        self._nest(1)
        found: object
        if quote := next(filter(self._takes, "'\""), None):
            parts = self._parts(quote)
            found = "".join(map(str, parts)) if all(isinstance(one, str) for one in parts) else Text(parts)
            self._expect(quote)
        elif self._takes("["):
            found = self.elements("]")
        elif self._takes("{"):
            found = self._entries()
        else:
            found = self._whole(self._parts(",]}"), trimmed=True)
            found = _primitive(found) if isinstance(found, str) else found
        self._nest(-1)
        return found

    def _entries(self) -> dict[object, object]:
        found: dict[object, object] = {}
        while not self._closes("}"):
            if found:
                self._expect(",")
            key = self._whole(self._parts(":}"), trimmed=True)
            self._expect(":")
            found[_primitive(str(key))] = self._element()
        return found

    def _whole(self, parts: list[object], *, trimmed: bool = False) -> object:
        """An interpolation that stands alone keeps the type of its value."""
        if trimmed:
            parts[0] = str(parts[0]).lstrip()
            parts[-1] = str(parts[-1]).rstrip()
        parts = [part for part in parts if part != ""] or [""]
        return parts[0] if len(parts) == 1 else Text(parts)

    def _parts(self, stops: str) -> list[object]:
        """Text and interpolations in turn. The first and the last are text."""
        source, parts, text = self._source, list[object](), ""
        while self._at < len(source) and source[self._at] not in stops:
            start = self._at
            if source.startswith("${", start):
                inner = self._interpolation()
                if self._verbatim:
                    text += source[start : self._at]
                else:
                    parts, text = [*parts, text, inner], ""
                continue
            escapable = (
                ("${", *stops, *" \\()[]{}:=" * ("," in stops)) if not self._verbatim else (*stops, " ")
            )
            self._at += 2 if source[start] == "\\" and source.startswith(escapable, start + 1) else 1
            text += source[self._at - 1]
        return [*parts, text]

    def _interpolation(self) -> object:
        self._nest(1)
        self._at += 2
        found: object
        if resolver := _RESOLVER.match(self._source, self._at):
            self._at = resolver.end()
            found = Call(resolver[1], self.elements("}"))
        else:
            found = Reference(self._whole(self._parts("}"), trimmed=True))
            self._expect("}")
        self._nest(-1)
        return found
