"""Turns the faults that all the runs met into findings: one for each cause, each where it belongs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from typed_nn.checker.findings import AnnotatedCall, Candidate
from typed_nn.checker.objects import Function
from typed_nn.checker.report import Finding, Note, Span
from typed_nn.shapes import witnesses
from typed_nn.shapes.claims import Cond, substitute_claim


def settle(
    candidates: Iterable[Candidate], requirements_of: Callable[[Function], Sequence[Cond]]
) -> list[Finding]:
    """A fault inside an annotated function that is right by itself is its caller's."""
    findings: dict[Span, Finding] = {}
    unproved: dict[Span, Finding] = {}
    repeats: set[Span] = set()
    told: set[tuple[str, Hashable]] = set()
    for finding, calls, _, clash in sorted(candidates, key=lambda one: (len(one.calls), one.depth)):
        if finding.code == "shape-unknown":
            unproved.setdefault(finding.span, finding)
        elif clash is not None and (finding.function, clash) in told:
            repeats.add(finding.span)
        elif not any(
            span in findings or span in repeats for span in (finding.span, *(call.span for call in calls))
        ):
            told.add((finding.function, clash))
            placed = _at_call(finding, calls[0], requirements_of(calls[0].function)) if calls else finding
            findings[placed.span] = placed
    at_fault = {finding.function for finding in findings.values()}
    return sorted(
        [*findings.values(), *(one for one in unproved.values() if one.function not in at_fault)], key=_order
    )


def _order(finding: Finding) -> tuple[Span, str]:
    return finding.span, finding.code


def _at_call(finding: Finding, call: AnnotatedCall, requirements: Sequence[Cond]) -> Finding:
    moved = finding._replace(span=call.span, function=call.caller)
    for symbol in dict.fromkeys(
        symbol for claim in requirements for symbol in sorted(claim.symbols, key=str)
    ):
        size = call.sizes.get(symbol.name)
        own = [claim for claim in requirements if claim.symbols == {symbol}]
        if isinstance(size, int) and any(substitute_claim(claim, {symbol: size}) is False for claim in own):
            required = " and ".join(witnesses.tidy(own))
            text = f"{call.subject} requires {required}, but gets {symbol.name} = {size}"
            fits = witnesses.nearest_fits(own, symbol, size)
            nearest = f"{symbol.name} = {' and '.join(map(str, fits))} {'fit' if len(fits) > 1 else 'fits'}"
            inner = Note(finding.span, finding.text)
            return moved._replace(text=text, notes=(*[Note(call.span, nearest)] * bool(fits), inner))
    if finding.span == call.span:
        return finding
    return moved._replace(
        text=f"in {call.subject}, {finding.text}", notes=(Note(finding.span, "it fails here"), *finding.notes)
    )
