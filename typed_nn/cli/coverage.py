"""Merges what the reports say of each other's operations, and ranks what the rest is lost to."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from typed_nn.checker.report import FileTally, Gap, Report
from typed_nn.workspace.documents import Documents, Place, display_path

_REMEDIES_SHOWN = 10
_CAUSES_SHOWN = 5


class FileCoverage(NamedTuple):
    """`gaps` counts the operations that are not checked, by their root cause."""

    path: str
    operations: int
    known: int
    gaps: Counter[Gap]


class RootCause(NamedTuple):
    place: Place
    text: str
    operations: int


class Advice(NamedTuple):
    """One remedy, and the root causes that it mends."""

    remedy: str
    operations: int
    causes: tuple[RootCause, ...]


def merged(reports: Sequence[Report]) -> tuple[FileCoverage, ...]:
    """An operation is checked if any of the files checked it. The order of the reports has no effect."""
    by_others: dict[str, list[FileTally]] = defaultdict(list)
    ordered = sorted(reports, key=lambda report: report.path)
    wanted_runs: dict[str, str] = {}
    for report in ordered:
        if report.wanted_run:
            wanted_runs = dict.fromkeys(report.reads, report.wanted_run) | wanted_runs
        for tally in report.tallies:
            if tally.path != report.path:
                by_others[tally.path].append(tally)
    files = (_of_file(report, by_others[report.path], wanted_runs.get(report.path)) for report in ordered)
    return tuple(file for file in files if file.operations)


def _of_file(report: Report, by_others: list[FileTally], wanted_run: str | None) -> FileCoverage:
    """`wanted_run` is that of a script which imports the file, and so may be the caller that it lacks."""
    own = next((tally for tally in report.tallies if tally.path == report.path), FileTally(report.path))
    lost = _causes(own)
    gained = set[str]().union(*(tally.checked for tally in by_others)).difference(own.checked)
    # Where a run reaches an operation, the lack of a caller is not what keeps it from being checked.
    for tally in by_others:
        lost.update((site, gap) for site, gap in _causes(tally).items() if site in lost)
    if wanted_run:
        lost |= {site: gap._replace(remedy=wanted_run) for site, gap in lost.items() if gap.lacks_caller}
    return FileCoverage(
        display_path(report.path),
        report.operations + len(gained.difference(lost)),
        report.known + len(gained),
        Counter(gap for site, gap in lost.items() if site not in gained),
    )


def _causes(tally: FileTally) -> dict[str, Gap]:
    """Each site's gap. That drops its `sites`, so that one cause is equal in every tally."""
    causes: dict[str, Gap] = {}
    for gap in tally.gaps:
        causes |= dict.fromkeys(gap.sites, gap._replace(sites=()))
    return causes


def ranked(files: Iterable[FileCoverage]) -> tuple[Advice, ...]:
    documents = Documents()
    by_remedy: dict[str, Counter[tuple[Place, str]]] = defaultdict(Counter)
    for file in files:
        for gap, operations in sorted(file.gaps.items()):
            text = f"{gap.text}; needs {gap.flags}" if gap.flags else gap.text
            by_remedy[gap.remedy][documents.place(gap.span), text] += operations
    advice = (
        Advice(remedy, costs.total(), tuple(RootCause(*cause, cost) for cause, cost in costs.most_common()))
        for remedy, costs in by_remedy.items()
    )
    return tuple(sorted(advice, key=lambda one: (-one.operations, one.remedy)))


def advice_lines(advice: Sequence[Advice], operations: int) -> Iterator[str]:
    """The heading and each remedy start in the first column. A blank line ends each remedy."""
    if not advice:
        return
    yield "What is not checked, and what would mend it (settings go under [tool.typed-nn] in pyproject.toml):"
    yield ""
    for rank, one in enumerate(advice[:_REMEDIES_SHOWN], 1):
        remedy, *settings = one.remedy.split("\n")
        yield f"{rank}. {one.operations:,} of {operations:,} operations: {remedy}"
        yield from (f"       {line}" for line in settings)
        yield from (f"   {place}: {text} ({cost:,})" for place, text, cost in one.causes[:_CAUSES_SHOWN])
        if rest := one.causes[_CAUSES_SHOWN:]:
            yield f"   and {len(rest):,} more ({sum(cause.operations for cause in rest):,})"
        yield ""
    if others := advice[_REMEDIES_SHOWN:]:
        cost = sum(one.operations for one in others)
        yield f"Further remedies: {len(others):,}, for {cost:,} in all. --format json lists them."
