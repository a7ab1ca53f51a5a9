"""mypy's one-line form."""

from __future__ import annotations

from typing import TextIO

from typed_nn.cli.escapes import printable
from typed_nn.cli.outcome import Message, Outcome, closing_lines, explanation


def write(outcome: Outcome, out: TextIO, err: TextIO) -> None:
    for message in outcome.messages:
        print(*_message_lines(message), sep="\n", file=out)
    out.flush()
    write_failures(outcome, err)
    print(*explanation(outcome), *closing_lines(outcome), sep="\n", file=out)


def write_failures(outcome: Outcome, err: TextIO) -> None:
    for failure in outcome.failures:
        print(printable(f"{failure.place}: error: {failure.text}"), file=err)


def _message_lines(message: Message) -> list[str]:
    severity, code = ("error", f"  [{message.code}]") if message.code else ("note", "")
    first = printable(f"{message.place}: {severity}: {message.text}{code}")
    return [first, *(line for note in message.notes for line in _message_lines(note))]
