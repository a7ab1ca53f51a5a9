"""Translate a notebook's cell into Python, line for line, as IPython reads it.

Indentation and prompts are taken off first. Then one pass goes through the statements, and gives each of
IPython's own to `magics` for a stand-in. What a magic holds is never read as Python, so the bracket in
`!echo :(` opens nothing.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from typed_nn.checker.source.parsing import SourceError, parse
from typed_nn.workspace import magics

_PYTHON_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.)[ \t]?")
_IPYTHON_PROMPT = re.compile(r"(?:(?:\[nav\]|\[ins\])? )?In \[\d+\]: |\s*\.{3,}: ?")
_INDENT = re.compile(r"[ \t\f]*")
_ESCAPE = re.compile(r"(?![%!/]=|//)[%!?,;/]")
_ASSIGNED_MAGIC = re.compile(r"[ \t]*(?=!|%[ \t]*[^\W\d])")
_CONTINUED_LINE = re.compile(r"(?:.*\\\n)*.*\n?")
_TOKEN = re.compile(
    r"""
      (?P<triple>'''|\"\"\") (?s:\\.|.)*? (?:(?P=triple)|\Z)
    | (?P<quote>['"]) (?:\\(?s:.)|.)*? (?:(?P=quote)|(?=\n)|\Z)
    | \#.* | \\\n | [-+*/%&|^@<>=!:]=
    | (?P<help>(?<=[\w*\]])\?\??[ \t]*\n)
    | [][(){}=\n]
    """,
    re.VERBOSE,
)


class Line(NamedTuple):
    """What stands in a column of `python` was written `shift` columns further right."""

    python: str
    shift: int = 0

    def without(self, count: int) -> Line:
        return Line(self.python[count:], self.shift + count)

    def after(self, lead: str) -> Line:
        return Line(lead + self.python, self.shift - len(lead))


def translate(written: Sequence[str]) -> list[Line]:
    """Raises SourceError, with a line of the cell, if IPython would refuse it."""
    try:
        lines = _translate([Line(text) for text in written])
        _compile(lines)
    except RecursionError as error:
        raise SourceError("cannot parse: it is nested deeper than Python allows") from error
    return lines


def _translate(lines: list[Line]) -> list[Line]:
    blank = next((number for number, line in enumerate(lines) if line.python.strip()), len(lines))
    if blank == len(lines):
        return [Line("")] * blank
    readings = [[Line("")] * blank + reading for reading in _readings(lines[blank:])]
    if re.match(r"%%(?!\w+\?)", readings[0][blank].python):
        return _with_cell_magic(readings[0], blank)
    if blank == len(lines) - 1 and _is_automagic((only := readings[0][blank]).python):
        readings[0][blank] = only.after("%")
    errors = []
    for reading in map(_without_magics, readings):
        try:
            parse(_text_of(reading))
        except SourceError as error:
            errors.append(error)
        else:
            return reading
    raise errors[0]


def _readings(lines: list[Line]) -> list[list[Line]]:
    """The lines without indentation and prompts, in each way that a release of IPython takes those off."""
    plain = _dedented(lines)
    if any(_IPYTHON_PROMPT.match(line.python) for line in plain[:2]):
        return [_stripped(plain, _IPYTHON_PROMPT)]
    if plain[0].python.lstrip().startswith(">>>"):
        return [_dedented(_stripped(plain, _PYTHON_PROMPT))]
    readings = [plain]
    if margin := _indent(plain[0].python):
        readings.append(_stripped(plain, re.compile(margin)))
    # Last, since a docstring may hold prompts too.
    if any(line.python.lstrip().startswith(">>>") for line in plain):
        readings.append(_dedented(_stripped(plain, _PYTHON_PROMPT)))
    return readings


def _dedented(lines: list[Line]) -> list[Line]:
    margin = min((len(_indent(line.python)) for line in lines if line.python.strip()), default=0)
    return [line.without(margin) for line in lines]


def _stripped(lines: list[Line], prefix: re.Pattern[str]) -> list[Line]:
    return [line.without(found.end()) if (found := prefix.match(line.python)) else line for line in lines]


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t\f"))]


def _is_automagic(line: str) -> bool:
    """A cell of one line needs no `%`. `store -r` is Python too, but nobody spaces a subtraction so."""
    found = re.match(r"(\w+)(?![\w.]|\s*[=,])(\s+[-/]\S)?", line)
    return found is not None and found[1] in magics.NAMES and (bool(found[2]) or not magics.parses(line))


def _with_cell_magic(lines: list[Line], first: int) -> list[Line]:
    header, body = lines[first], lines[first + 1 :]
    stand_in = magics.for_cell(header.python, _text_of(body))
    if stand_in.body is magics.Body.SKIPPED:
        return [*lines[:first], Line(stand_in.python), *[Line("")] * len(body)]
    body = _translate([Line("")] * (first + 1) + body)[first + 1 :]
    if stand_in.body is magics.Body.REPEATED:
        if not (statements := parse(_text_of(body)).body):
            return [Line("")] * len(lines)
        results = {one.lineno for one in statements if isinstance(one, ast.Expr) and not one.col_offset}
        body = [
            line.after(f" {magics.TIMED_RESULT}" if number in results else " ")
            for number, line in enumerate(body, 1)
        ]
    return [*lines[:first], Line(stand_in.python, header.shift + stand_in.shift), *body]


def _without_magics(lines: list[Line]) -> list[Line]:
    text, start = _text_of(lines), 0
    python: list[Line] = []
    while start < len(text):
        magic_at, end = _next_statement(text, start)
        own = lines[len(python) : len(python) + text.count("\n", start, end)]
        python += own if magic_at is None else _with_stand_in(own, text[start:magic_at], text[magic_at:end])
        start = end
    return python


def _next_statement(text: str, start: int) -> tuple[int | None, int]:
    """Where the magic in a statement starts, if it has one, and where its last line ends."""
    first = _end_of(_INDENT, text, start)
    if _ESCAPE.match(text, first):
        return first, _end_of(_CONTINUED_LINE, text, first)
    depth, is_assignment = 0, False
    for token in _TOKEN.finditer(text, first):
        if token[0] in ("(", "[", "{", ")", "]", "}"):
            depth = depth + 1 if token[0] in "([{" else max(depth - 1, 0)
        elif depth:
            continue
        elif token[0] == "\n" or token["help"]:
            return first if token["help"] else None, token.end()
        elif token[0] == "=" and not is_assignment:
            is_assignment = True
            if gap := _ASSIGNED_MAGIC.match(text, token.end()):
                return gap.end(), _end_of(_CONTINUED_LINE, text, gap.end())
    return None, len(text)


def _with_stand_in(lines: list[Line], before: str, magic: str) -> list[Line]:
    """`before` is the magic's indentation, or the targets that it is assigned to."""
    if before.strip():
        python, shift = magics.for_value(magic), 0
    else:
        python, shift, _ = magics.for_statement(magic)
    first, *others = f"{before}{python}".rstrip("\n").split("\n")
    kept = [Line(text, line.shift) for text, line in zip(others, lines[1:], strict=False)]
    return [Line(first, lines[0].shift + shift), *kept, *[Line("")] * (len(lines) - 1 - len(kept))]


def _compile(lines: list[Line]) -> None:
    """IPython compiles statement by statement, which refuses more than parsing does: a stray `return`."""
    for statement in parse(_text_of(lines)).body:
        try:
            with warnings.catch_warnings(action="ignore"), suppress(RecursionError):
                module = ast.Module([statement], [])
                compile(module, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except SyntaxError as error:
            raise SourceError(f"cannot parse: {error.msg}", error.lineno or 1) from error


def _text_of(lines: list[Line]) -> str:
    return "".join(f"{line.python}\n" for line in lines)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
