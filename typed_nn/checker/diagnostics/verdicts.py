"""Turns the faults that all the runs met into findings: one for each cause, each where it belongs.

One line may fail in its function's own proof, and again under each caller. Candidates are taken shallowest
first, and one is dropped if its line, or a call on the way to it, already has a finding. One that is left
inside an annotated function is the caller's mistake, so it moves to the call:

    net(torch.ones(1, 3, 30, 30))  # net (UNet) requires h % 16 == 0, but gets h = 30
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from typed_nn.checker.report import Finding, Note, Span
from typed_nn.checker.state import flags
from typed_nn.checker.state.diagnostic_log import AnnotatedCall, Candidate
from typed_nn.checker.state.ties import is_name, symbols_of
from typed_nn.checker.values.objects import Function
from typed_nn.shapes import witnesses
from typed_nn.shapes.claims import Cond, substitute_claim
from typed_nn.shapes.sizes import Role, Symbol


def decide(
    candidates: Iterable[Candidate], requirements_of: Callable[[Function], Sequence[Cond]]
) -> list[Finding]:
    """A fault inside an annotated function that is right by itself is its caller's."""
    findings: dict[Span, Finding] = {}
    unproved: dict[Span, Finding] = {}
    repeats: set[Span] = set()
    told: set[tuple[str, Hashable]] = set()
    for candidate in sorted(candidates, key=_precedence):
        finding, calls, clash = candidate.finding, candidate.calls, candidate.clash
        if finding.code == "shape-unknown":
            unproved.setdefault(finding.span, finding)
        elif candidate.is_suspect and any(span.line == finding.span.line for span in findings):
            continue
        elif clash is not None and _cause(finding, clash) in told:
            repeats.add(finding.span)
        elif not any(
            span in findings or span in repeats for span in (finding.span, *(call.span for call in calls))
        ):
            told.add(_cause(finding, clash))
            placed = _at_call(finding, calls[0], requirements_of(calls[0].function)) if calls else finding
            findings[placed.span] = _with_conditions(placed, candidate)
    at_fault = {finding.function for finding in findings.values() if finding.code != "shape-suspect"}
    return sorted(
        [*findings.values(), *(one for one in unproved.values() if one.function not in at_fault)], key=_order
    )


def _precedence(candidate: Candidate) -> tuple[bool, bool, bool, int, int]:
    return (
        candidate.is_suspect,
        bool(candidate.defaults),
        bool(flags.of_arms(candidate.arms)),
        len(candidate.calls),
        candidate.depth,
    )


def _with_conditions(finding: Finding, candidate: Candidate) -> Finding:
    """Name the flags or the defaults that a fault needs."""
    taken = flags.of_arms(candidate.arms)
    if not taken and not candidate.defaults:
        return finding
    text = (
        f"this is with the defaults {candidate.defaults}" if candidate.defaults else f"this is where {taken}"
    )
    code = "shape-config" if finding.code in ("shape", "shape-dtype", "shape-device") else finding.code
    return finding._replace(code=code, notes=(*finding.notes, Note(finding.span, text)))


def _cause(finding: Finding, clash: Hashable) -> tuple[str, Hashable]:
    """Two of a constructor's sizes that clash do so in every method that brings them together."""
    if isinstance(clash, Span):
        return "", clash
    if isinstance(clash, frozenset):
        roles = {symbol.role for size in clash for symbol in symbols_of(size)}
        if roles == {Role.CONSTRUCTOR}:
            return finding.function.rpartition(".")[0], frozenset(map(str, clash))
    return finding.function, clash


def _order(finding: Finding) -> tuple[Span, str]:
    return finding.span, finding.code


def _at_call(finding: Finding, call: AnnotatedCall, requirements: Sequence[Cond]) -> Finding:
    if refused := refusal(finding, call, requirements):
        return refused
    moved = finding._replace(span=call.span, function=call.caller)
    if finding.span == call.span:
        return finding
    return moved._replace(
        text=f"in {call.subject}, {finding.text}", notes=(Note(finding.span, "it fails here"), *finding.notes)
    )


def refusal(finding: Finding, call: AnnotatedCall, requirements: Sequence[Cond]) -> Finding | None:
    """The first requirement that the call's numbers break, and the nearest numbers that would do."""
    given: dict[Symbol, int] = {
        symbol: size
        for claim in requirements
        for symbol in claim.symbols
        if is_name(symbol) and isinstance(size := call.sizes.get(symbol.name), int)
    }
    broken = next((claim for claim in requirements if substitute_claim(claim, given) is False), None)
    if broken is None:
        return None
    symbols = sorted(broken.symbols & given.keys(), key=str)
    related = [claim for claim in requirements if claim.symbols == broken.symbols]
    required = " and ".join(
        witnesses.tidy(related) if all(map(given.get, symbols)) else witnesses.stated(related)
    )
    sizes = ", ".join(f"{symbol.name} = {given[symbol]}" for symbol in symbols)
    fits = witnesses.nearest_fits(related, symbols[0], given[symbols[0]]) if len(symbols) == 1 else ()
    nearest = f"{symbols[0].name} = {' and '.join(map(str, fits))} {'fit' if len(fits) > 1 else 'fits'}"
    notes = (*[Note(call.span, nearest)] * bool(fits), Note(finding.span, finding.text))
    text = f"{call.subject} requires {required}, but gets {sizes}"
    return finding._replace(span=call.span, function=call.caller, text=text, notes=notes)
