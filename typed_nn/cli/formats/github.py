"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

import os
from typing import TextIO

from typed_nn.cli.outcome import Message, Outcome, closing_lines, explanation
from typed_nn.workspace.documents import Place

_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_DATA, **str.maketrans({":": "%3A", ",": "%2C"})}


def write(outcome: Outcome, out: TextIO, err: TextIO) -> None:
    for message in outcome.messages:
        level, title = ("error", f"typed-nn [{message.code}]") if message.code else ("notice", "typed-nn")
        print(_annotation(level, title, message), file=out)
    for failure in outcome.failures:
        print(_annotation("error", "typed-nn could not check", failure), file=out)
    *others, last = closing_lines(outcome)
    if outcome.lacks_coverage:
        last = _command("error", {"title": "typed-nn"}, last)
    elif not outcome.operations:
        last = _command("warning", {"title": "typed-nn"}, last)
    print(*explanation(outcome), *others, last, sep="\n", file=out)


def repository_path(place: Place) -> str:
    """GitHub wants paths from the checkout's root, whichever folder the step works in."""
    absolute = os.path.abspath(place.path)
    workspace = os.path.join(os.environ.get("GITHUB_WORKSPACE") or os.getcwd(), "")
    return absolute.removeprefix(workspace) if absolute.startswith(workspace) else place.path


def _annotation(level: str, title: str, message: Message) -> str:
    place = message.place
    properties: dict[str, object] = {"title": title, "file": repository_path(place).replace(os.sep, "/")}
    # A line of a cell is no line of the notebook's JSON.
    if place.line and place.cell is None:
        properties |= {"line": place.line, "endLine": place.end_line}
        if place.line == place.end_line:  # GitHub takes columns only within one line.
            properties |= {"col": place.column, "endColumn": place.end_column}
    # The job's log shows only the text, so that names the place too.
    lines = [f"{place}: {message.text}", *(f"{note.place}: note: {note.text}" for note in message.notes)]
    return _command(level, properties, "\n".join(lines))


def _command(name: str, properties: dict[str, object], text: str) -> str:
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {listed}::{text.translate(_IN_DATA)}"
