"""Recognises the syntax of later Pythons, in a text that the running one cannot parse.

Comments and strings are blanked out, and the rest is searched for each construct. An f-string is read by the
rules of Python 3.12, since older parsers take a quote inside its braces for its end.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple


class Syntax(NamedTuple):
    version: tuple[int, int]
    name: str


_FREE_F_STRING = Syntax((3, 12), "an f-string with its own quote, a backslash or a line break between braces")
_T_STRING = Syntax((3, 14), "a t-string")
_UNPACKING = Syntax((3, 15), "unpacking in a comprehension")
_GENERIC = r"(?:(?:async +)?def|class) +\w+ *\["
_ALIAS = r"type +(?!(?:in|is|if|or|and|not)\b)\w+ *"
_STATEMENTS = {
    Syntax((3, 12), "a list of type parameters"): _GENERIC,
    Syntax((3, 12), "the `type` statement"): rf"{_ALIAS}[\[=]",
    Syntax((3, 13), "a default for a type parameter"): (
        rf"(?:{_GENERIC}|{_ALIAS}\[)(?:[^\[\]=]|\[[^\[\]]*\])*="
    ),
    # With a variable's name at the end, it is Python 2.
    Syntax((3, 14), "`except` with several classes and no brackets"): (
        r"except\b[ *]+(?:[\w.]+ *, *)+(?:[A-Z]|\w+\.)[\w.]* *:"
    ),
    Syntax((3, 15), "a lazy import"): r"lazy +(?:import|from) ",
}
_QUOTE = r"(?P<prefix>\b[rRbBfFtTuU]{1,2})?(?P<quote>'''|\"\"\"|'|\")"
_IN_CODE = rf"#.*|{_QUOTE}"
_IN_FIELD = rf"{_IN_CODE}|[][(){{}}:]"


class _Unclosed(Exception):
    """A string is malformed in every Python."""


def newer_syntax(text: str, error: SyntaxError) -> tuple[int, Syntax] | None:
    """If such syntax is what stopped the parser: the line and the kind of the newest in the text."""
    uses = [(text.count("\n", 0, at) + 1, syntax) for syntax, at in _first_uses(text).items()]
    if "unpacking cannot be used in" in error.msg and "comprehension" in error.msg:
        uses.append((error.lineno or 1, _UNPACKING))
    uses = [(line, syntax) for line, syntax in uses if syntax.version > sys.version_info[:2]]
    if all(line > (error.lineno or 1) for line, _ in uses):
        return None
    return max(uses, key=lambda use: (use[1].version, -use[0]))


def _first_uses(text: str) -> dict[Syntax, int]:
    uses: dict[Syntax, int] = {}
    code = "".join(_code_of(text, uses))
    for syntax, pattern in _STATEMENTS.items():
        if found := re.search(rf"(?m)^[ \t]*{pattern}", code):
            uses[syntax] = found.start()
    return uses


def _code_of(text: str, uses: dict[Syntax, int]) -> Iterator[str]:
    """The text with blanks for comments and strings, up to a malformed one. Newer strings go into `uses`."""
    at, pattern = 0, re.compile(_IN_CODE)
    while found := pattern.search(text, at):
        yield text[at : found.start()]
        try:
            at = _string_end(found, uses) if found["quote"] else found.end()
        except (_Unclosed, RecursionError):
            return
        yield " " * (at - found.start())
    yield text[at:]


def _string_end(opening: re.Match[str], uses: dict[Syntax, int]) -> int:
    text, quote, prefix = opening.string, opening["quote"], (opening["prefix"] or "").lower()
    fields = r"|\{\{|\{" if "f" in prefix or "t" in prefix else ""
    pattern = re.compile(rf"\\[^{{]|{quote}{fields}" + (r"|\n" if len(quote) == 1 else ""))
    at, syntax = opening.end(), _T_STRING if "t" in prefix else None
    while (found := pattern.search(text, at)) and found[0] != "\n":
        at = found.end()
        if found[0] == quote:
            if syntax:
                uses.setdefault(syntax, opening.start())
            return at
        if found[0] == "{":
            expression_end, at = _field_ends(text, at, quote, uses)
            marks = (quote, "\\", "\n") if len(quote) == 1 else (quote, "\\")
            if any(mark in text[found.end() : expression_end] for mark in marks):
                syntax = syntax or _FREE_F_STRING
    raise _Unclosed


def _field_ends(text: str, at: int, quote: str, uses: dict[Syntax, int]) -> tuple[int, int]:
    """Where the expression after an opening brace ends, and where its format does."""
    depth, pattern = 0, re.compile(_IN_FIELD)
    while found := pattern.search(text, at):
        at = _string_end(found, uses) if found["quote"] else found.end()
        if found[0] == "}" and not depth:
            return found.start(), at
        if found[0] == ":" and not depth:
            if spec := re.compile(rf"(?:[^{{}}\n{quote[0]}]|\{{[^{{}}]*\}})*\}}").match(text, at):
                return found.start(), spec.end()
            break
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
    raise _Unclosed
