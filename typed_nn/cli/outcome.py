"""From the checker's reports to what one run has to say."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from typed_nn.checker.report import Failure, Finding, Note, Report, failure_text
from typed_nn.cli.coverage import Advice, FileCoverage, advice_lines, merged
from typed_nn.cli.errors import CLEAN, COULD_NOT_CHECK, FINDINGS
from typed_nn.cli.escapes import printable
from typed_nn.settings import Settings
from typed_nn.workspace.documents import Documents, Place
from typed_nn.workspace.echoes import is_echo
from typed_nn.workspace.ignores import Ignores

# mypy files the note of `reveal_type` under this code, so a bare `# type: ignore` hides it.
_REVEAL_CODE = "misc"


class Message(NamedTuple):
    """A finding has a `code`. Without one it is a note, or says why something was not checked."""

    place: Place
    text: str
    code: str = ""
    notes: tuple[Message, ...] = ()
    function: str = ""


class Outcome(NamedTuple):
    """`silenced` files are switched off as a whole, so their operations do not count as checked."""

    findings: tuple[Message, ...] = ()
    reveals: tuple[Message, ...] = ()
    failures: tuple[Message, ...] = ()
    files: int = 0
    silenced: int = 0
    operations: int = 0
    known: int = 0
    baselined: int = 0
    mended: int = 0
    min_coverage: float | None = None
    notices: tuple[Message, ...] = ()
    by_file: tuple[FileCoverage, ...] = ()
    advice: tuple[Advice, ...] | None = None  # With `--explain`.

    @property
    def messages(self) -> list[Message]:
        return sorted((*self.findings, *self.reveals, *self.notices), key=_reading_order)

    @property
    def coverage(self) -> float:
        """In percent. Having checked nothing is 0."""
        return 100 * self.known / self.operations if self.operations else 0.0

    @property
    def lacks_coverage(self) -> bool:
        return self.coverage < (self.min_coverage or 0)

    @property
    def status(self) -> int:
        if self.failures:
            return COULD_NOT_CHECK
        return FINDINGS if self.findings or self.lacks_coverage else CLEAN


def gather(
    reports: Mapping[str, Report],
    settings: Settings,
    check_other: Callable[[str], Report],
    failures: Sequence[Failure] = (),
    notices: Sequence[Note] = (),
) -> Outcome:
    """`failures` and `notices` come from the search for files. `check_other` checks one outside the run."""
    documents = Documents()
    findings: list[Message] = []
    reveals: list[Message] = []
    counted: list[Report] = []
    for path, report in reports.items():
        if not (report.operations or report.findings or report.reveals):
            counted.append(report)
            continue
        ignores = Ignores(documents[path].text, settings)
        if not ignores.silence_the_file:
            counted.append(report)
        findings += (
            describe(finding, documents)
            for finding in report.findings
            if not ignores.cover(finding.span, finding.code)
            and not is_echo(finding, reports, documents, settings, check_other)
        )
        reveals += (
            Message(documents.place(reveal.span), f'Revealed type is "{reveal.text}"')
            for reveal in report.reveals
            if not ignores.cover(reveal.span, _REVEAL_CODE)
        )
    by_file = merged(counted)
    every_failure = [*failures, *(failure for report in reports.values() for failure in report.failures)]
    every_notice = [*notices, *(notice for report in counted for notice in report.notices)]
    return Outcome(
        findings=_in_order(findings),
        reveals=_in_order(reveals),
        failures=_in_order(Message(documents.place(f.span), failure_text(f)) for f in every_failure),
        files=sum(bool(report.operations or not report.failures) for report in reports.values()),
        silenced=len(reports) - len(counted),
        operations=sum(file.operations for file in by_file),
        known=sum(file.known for file in by_file),
        min_coverage=settings.min_coverage,
        notices=_in_order(Message(documents.place(span), text) for span, text in every_notice),
        by_file=by_file,
    )


def describe(finding: Finding, documents: Documents) -> Message:
    notes = tuple(Message(documents.place(note.span), note.text) for note in finding.notes)
    return Message(documents.place(finding.span), finding.text, finding.code, notes, finding.function)


def explanation(outcome: Outcome) -> list[str]:
    return list(map(printable, advice_lines(outcome.advice or (), outcome.operations)))


def closing_lines(outcome: Outcome) -> list[str]:
    """The verdict, and how much it is worth."""
    lines = []
    if outcome.mended:
        lines.append(
            f"{count(outcome.mended, 'finding')} of the baseline no longer "
            f"{'occurs' if outcome.mended == 1 else 'occur'}; --write-baseline brings it up to date"
        )
    lines.append(f"{_verdict(outcome)}; {_coverage(outcome) if outcome.files else 'nothing was checked'}")
    if outcome.lacks_coverage:
        lines.append(f"Failed: coverage is below the minimum of {outcome.min_coverage:g}%")
    return lines


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _verdict(outcome: Outcome) -> str:
    error = "new error" if outcome.baselined else "error"
    found = f"Found {count(len(outcome.findings), error)}" if outcome.findings else f"No {error}s"
    asides = []
    if outcome.baselined:
        asides.append(f"{outcome.baselined:,} in the baseline")
    if outcome.silenced:
        asides.append(f"{count(outcome.silenced, 'file')} switched off")
    verdict = f"{found} in {count(outcome.files, 'file')}" + (f" ({', '.join(asides)})" if asides else "")
    if unchecked := {failure.place.path for failure in outcome.failures}:
        return f"Could not check {count(len(unchecked), 'path')}" + (f". {verdict}" if outcome.files else "")
    return verdict


def _coverage(outcome: Outcome) -> str:
    if not outcome.operations:
        return "no tensor operations found, so no shapes were checked"
    # Rounded down, so that 100% means all.
    percent = 100 * outcome.known // outcome.operations
    return f"checked {percent}% of {count(outcome.operations, 'tensor operation')}"


def _reading_order(message: Message) -> tuple[str, int, int, int]:
    place = message.place
    return place.path, place.cell or 0, place.line, place.column


def _in_order(messages: Iterable[Message]) -> tuple[Message, ...]:
    """As in mypy, a line says the same thing only once."""
    distinct: dict[tuple[str, str], Message] = {}
    for message in sorted(messages, key=_reading_order):
        distinct.setdefault((str(message.place), message.text), message)
    return tuple(distinct.values())
