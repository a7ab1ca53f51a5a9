"""Sums up a file's check for the coverage: its operations, those of other files, and the root causes."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from typed_nn.checker.commands import Plan
from typed_nn.checker.driver.remedies import Remedies
from typed_nn.checker.library.torch import likely_operations
from typed_nn.checker.report import FileTally, Gap, Observation, Report, Span, site_of
from typed_nn.checker.source.excerpts import span_of
from typed_nn.checker.state.importer import Importer
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.tally import Loss
from typed_nn.checker.values.objects import Class, Function, Module
from typed_nn.rules.reasons import Cause, Reason


def with_coverage(
    report: Report, importer: Importer, recorder: Recorder, tree: ast.Module, plan: Plan
) -> Report:
    """A run may parse a file anew, so from here on an operation is known by its place."""
    tally, own = recorder.tally, report.path
    remedies = Remedies(importer.sources, plan, tally.options)
    checked = {span_of(path, node) for node, path in tally.checked.items()}
    likely = dict(_likely_losses(importer, recorder, tree))
    losses = [
        (path, node, loss)
        for node, (path, loss) in tally.lost.items()
        if loss.is_sure or node in likely or path != own
    ]
    losses += [(own, node, loss) for node, loss in likely.items() if loss]
    lost = {span: loss for path, node, loss in losses if (span := span_of(path, node)) not in checked}
    causes: dict[Loss, Gap] = {}
    # Where each cause first meets an operation that is known to be one.
    first = {loss.reason: span for span, loss in reversed(lost.items())}
    first |= {loss.reason: span for span, loss in reversed(lost.items()) if loss.is_sure or span.path == own}
    gaps: dict[str, dict[Gap, list[str]]] = defaultdict(lambda: defaultdict(list))
    for span, loss in lost.items():
        if loss not in causes:
            causes[loss] = remedies.gap(loss, first[loss.reason])
        gaps[span.path][causes[loss]].append(site_of(span))
    sites: dict[str, list[str]] = {path: [] for path in (own, *gaps)}
    for span in sorted(checked):
        sites.setdefault(span.path, []).append(site_of(span))
    tallies = tuple(
        FileTally(path, tuple(known), tuple(gap._replace(sites=tuple(at)) for gap, at in gaps[path].items()))
        for path, known in sorted(sites.items())
    )
    report = report._replace(
        operations=len(sites[own]) + sum(map(len, gaps[own].values())),
        known=len(sites[own]),
        tallies=tallies,
        wanted_run=remedies.run(own) if own in tally.options else "",
    )
    if not recorder.observing:
        return report
    own_gaps = {span: (causes[loss], loss.is_sure) for span, loss in lost.items() if span.path == own}
    return report._replace(
        observations=tuple(sorted(_explained(recorder, own_gaps), key=lambda one: one[:3]))
    )


def _likely_losses(
    importer: Importer, recorder: Recorder, tree: ast.Module
) -> Iterator[tuple[ast.AST, Loss | None]]:
    """What looks like a tensor operation, unless a run checked it or found it to be none.

    One that no run reached comes with a new loss. The tally already holds the loss of any other.
    """
    tally, module = recorder.tally, recorder.module
    with suppress(RecursionError):
        for node, scopes in likely_operations.find(importer.stubs, tree):
            if node in tally.checked or node in tally.plain:
                continue
            if node in tally.lost:
                yield node, None
            else:
                reason = _why_not_reached(module.path, node, scopes, tally.unfinished)
                yield node, Loss(reason, False, _defined_by(module, scopes))


def _why_not_reached(
    path: str, node: ast.AST, scopes: tuple[ast.AST, ...], given_up: list[ast.AST]
) -> Reason:
    line = span_of(path, node).line
    for entry in given_up:
        if (span := span_of(path, entry)).line <= line <= span.end_line:
            return Reason(Cause.LIMIT, "the checker's budget ran out here", path, entry)
    name = ".".join(getattr(scope, "name", "") for scope in scopes)
    text = f"code in `{name}` is never reached" if name else "code at the top level is never reached"
    return Reason(Cause.UNREACHED, text, path, scopes[-1] if scopes else ast.Pass(lineno=1, col_offset=0))


def _defined_by(module: Module, scopes: tuple[ast.AST, ...]) -> Class | Function | None:
    found = module.store.get(getattr(scopes[0], "name", "")) if scopes else None
    return found if isinstance(found, Class | Function) else None


def _explained(recorder: Recorder, gaps: dict[Span, tuple[Gap, bool]]) -> Iterator[Observation]:
    """Each operation that is not checked has its cause, and so has each other shape with a lost part."""
    for observation, reason in recorder.observations():
        if observation.kind == "operation" and observation.span in gaps:
            gap, _ = gaps.pop(observation.span)
            yield observation._replace(lost=gap.text, remedy=gap.remedy, lost_at=gap.span, is_checked=False)
        elif reason:
            place = span_of(reason.path, reason.node) if reason.node else None
            yield observation._replace(lost=reason.text, lost_at=place)
        else:
            yield observation
    for span, (gap, is_sure) in gaps.items():
        yield Observation(
            span, "operation", ("Tensor[...]",) * is_sure, gap.text, gap.remedy, gap.span, is_checked=False
        )
