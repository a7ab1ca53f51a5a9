"""The checker's one table of results for a file. Every front reads this and nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

CODES = {
    "shape": "Check that tensor shapes agree",
    "shape-fit": "Check that a pooling window reaches the input's last row",
    "shape-dtype": "Check that tensor element types agree",
    "shape-device": "Check that tensors which meet are on one device",
    "shape-annotation": "Check that shape annotations are well formed",
    "shape-suspect": "Flag what runs, but is almost surely wrong",
    "shape-config": "Check the flags and defaults that no known run uses",
    "shape-unknown": "Flag annotated results that could not be proved",
}


class Span(NamedTuple):
    """A stretch of source as `ast` gives it: lines from 1, columns in UTF-8 bytes from 0."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Note(NamedTuple):
    span: Span
    text: str


class Finding(NamedTuple):
    """One mistake. `cause` is where it shows in another of the user's files, if it does."""

    span: Span
    code: str
    text: str
    notes: tuple[Note, ...] = ()
    function: str = ""
    cause: Span | None = None


class Reveal(NamedTuple):
    """A `reveal_type` call on a tensor or a sized layer, and the type to show: `Tensor[B, 10]`."""

    span: Span
    text: str


class Observation(NamedTuple):
    """The shapes that an expression, an assigned name or a parameter took, over all the runs through it.

    `lost` is the root cause, if a part of a shape is unknown or the operation is not checked. `lost_at` is
    where that arose, and `remedy` what would get the operation checked. `merged` says of each axis that is
    made of several what those are: "dim 2 is (heads, d)".
    """

    span: Span
    kind: str  # "parameter", "target", "name", "operation" or "return"
    shapes: tuple[str, ...]
    lost: str = ""
    remedy: str = ""
    lost_at: Span | None = None
    is_checked: bool = True
    merged: tuple[str, ...] = ()


class Gap(NamedTuple):
    """A root cause, and the `sites` of the operations that it keeps from being checked.

    Lines of the `remedy` after the first are code or settings. Where the code `lacks_caller`, `flags` says
    what one must pass to reach those operations.
    """

    span: Span
    text: str
    remedy: str
    lacks_caller: bool = False
    flags: str = ""
    sites: tuple[str, ...] = ()


class FileTally(NamedTuple):
    """What one file's check made of the operations in the file `path`, which may be another."""

    path: str
    checked: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()


def site_of(span: Span) -> str:
    """An operation's name within its file."""
    return f"{span.line}:{span.column}-{span.end_line}:{span.end_column}"


class Requirements(NamedTuple):
    """What a function was inferred to demand of its sizes, such as `h % 16 == 0`."""

    span: Span
    function: str
    claims: tuple[str, ...]


class Failure(NamedTuple):
    """Why a file or a function was not checked: unreadable, unparsable, past a limit, or a fault of ours."""

    span: Span
    text: str
    internal: bool = False


class Report(NamedTuple):
    """`findings` holds them all, `shape-unknown` and ignored ones too: choosing is up to the front.

    `known` of the file's `operations` on tensors were checked. `tallies` name them, and those that it reached
    in the user's other files. `reads` lists every file and folder that the results depend on, and `absent`
    the paths of which only the presence matters.
    `notices` tell what a run could not make use of. They fail no check. `wanted_run` is the remedy for a
    script whose run lacks required options.
    """

    path: str
    findings: tuple[Finding, ...] = ()
    reveals: tuple[Reveal, ...] = ()
    observations: tuple[Observation, ...] = ()
    requirements: tuple[Requirements, ...] = ()
    failures: tuple[Failure, ...] = ()
    operations: int = 0
    known: int = 0
    reads: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    notices: tuple[Note, ...] = ()
    tallies: tuple[FileTally, ...] = ()
    wanted_run: str = ""


def without_echoes(
    findings: Iterable[Finding], findings_in: Callable[[str], Iterable[Finding]]
) -> list[Finding]:
    """Drop each finding at a call whose cause is reported in the file where it lies."""
    return [
        finding
        for finding in findings
        if finding.cause is None or all(own.span != finding.cause for own in findings_in(finding.cause.path))
    ]


class LayerRow(NamedTuple):
    """One call of a layer in a model's summary. `parameters` counts its children's too; None is unknown."""

    name: str
    layer: str
    output: str
    parameters: int | None
    children: tuple[LayerRow, ...] = ()


class ModelSummary(NamedTuple):
    """`output` holds the first result tensor's sizes: numbers, formulas, or None for an unknown one."""

    root: LayerRow
    output: tuple[int | str | None, ...] | None
    parameters: int | None
    requirements: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


def whole_file(path: str) -> Span:
    """The span of what is said about a file as such, and about none of its lines."""
    return Span(path, 0, 0, 0, 0)


def failure_text(failure: Failure) -> str:
    unmarked = failure.internal and "internal error" not in failure.text
    return f"internal error: {failure.text}" if unmarked else failure.text
