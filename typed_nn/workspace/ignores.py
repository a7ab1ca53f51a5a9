"""Which findings a file's comments and the settings switch off, by mypy's rules."""

from __future__ import annotations

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from typed_nn.checker.report import Span
from typed_nn.settings import Settings

_IGNORE = re.compile(r"#(?<!##)\s*type:\s*ignore\b(?P<tag>.*)")
_TAG = re.compile(r"\s*(?:\[(?P<codes>[^]#]*)\]\s*)?(?:#.*)?")
_DIRECTIVES = re.compile(r"# mypy: (.*)")
_DIRECTIVE = re.compile(r'(?:[^,"]|"[^"]*")+')
_TRUE = frozenset({"1", "yes", "true", "on"})
_LINE_OF_CODE = re.compile(r"^[ \t\f]*[^#\s]", re.MULTILINE)


class Ignores:
    """`# type: ignore` and `# mypy:` comments of one file, on top of `strict` and `disable`."""

    def __init__(self, text: str, settings: Settings) -> None:
        self._text = text
        self._disabled = set(settings.disable)
        self._enabled = {"shape-unknown"} if settings.strict else set()
        self._whole_file = False
        self._read_directives(text)
        code = _LINE_OF_CODE.search(text)
        self._whole_file |= any(_ignore_comments(text[: code.start()] if code else text))

    @property
    def silence_the_file(self) -> bool:
        return self._whole_file or not self._is_enabled("shape")

    def cover(self, span: Span, code: str) -> bool:
        """A comment counts on any line of the span, and `[shape]` covers its sub-codes."""
        if self._whole_file or not self._is_enabled(code):
            return True
        lines = range(span.line, max(span.line, span.end_line) + 1)
        comments = (self._codes_by_line[line] for line in lines if line in self._codes_by_line)
        return any(not codes or code in codes or _parent(code) in codes for codes in comments)

    def _is_enabled(self, code: str) -> bool:
        if code in self._disabled:
            return False
        return code in self._enabled or (_parent(code) not in self._disabled and code != "shape-unknown")

    def _read_directives(self, text: str) -> None:
        enabled: set[str] = set()
        for name, value in _directives(text):
            if name in ("ignore-errors", "no-ignore-errors"):
                self._whole_file = (value.lower() in _TRUE) != name.startswith("no-")
            elif name == "disable-error-code":
                self._disabled |= _split_codes(value)
            elif name == "enable-error-code":
                enabled |= _split_codes(value)
        self._enabled |= enabled
        self._disabled -= enabled

    @cached_property
    def _codes_by_line(self) -> dict[int, frozenset[str]]:
        return dict(_ignore_comments(self._text))


def _ignore_comments(text: str) -> Iterator[tuple[int, frozenset[str]]]:
    """Each well-formed comment's line and codes; none stands for all."""
    for (line, _), comment in _comments(text, _IGNORE):
        if tag := _TAG.fullmatch(comment["tag"]):
            yield line, _split_codes(tag["codes"] or "")


def _directives(text: str) -> Iterator[tuple[str, str]]:
    for (_, column), comment in _comments(text, _DIRECTIVES):
        if column == comment.start() == 0:
            for directive in _DIRECTIVE.findall(comment[1]):
                name, equals, value = directive.replace('"', "").partition("=")
                yield name.strip().replace("_", "-"), value.strip() if equals else "true"


def _comments(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[tuple[int, int], re.Match[str]]]:
    """Only the tokenizer can tell a comment from a string. It is slow, so it stops at the last candidate."""
    end = max((candidate.end() for candidate in pattern.finditer(text)), default=0)
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text[:end]).readline):
            if token.type == tokenize.COMMENT and (comment := pattern.search(token.string)):
                yield token.start, comment


def _split_codes(text: str) -> frozenset[str]:
    return frozenset(code.strip() for code in text.split(",")) - {""}


def _parent(code: str) -> str:
    return "shape" if code.startswith("shape-") else code
