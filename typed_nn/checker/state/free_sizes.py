"""Equalities that can hold, but only for sizes that no caller means.

Unannotated code promises nothing, so most needs on its free sizes are requirements. These are not:

    x + conv(x)  # With stride 2, this holds only where the height is 1 or 2.
    q @ k        # With no transpose, it holds only where `t` happens to be `c // heads`.
"""

from __future__ import annotations

from collections.abc import Iterable

from typed_nn.checker.state.scenario import Scenario
from typed_nn.checker.state.ties import symbols_of, without_common_factors
from typed_nn.shapes.claims import all_of, eq
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Role, Symbol, exact_quotient

# A window of 4 or more that leaves one element is a global pooling, whose result is meant to broadcast.
_LONGEST_SHRUNK = 6


def _are_related(facts: Facts, left: Dim, right: Dim) -> bool:
    return not symbols_of(facts.solved_form(left)).isdisjoint(symbols_of(facts.solved_form(right)))


def only_when_tiny(facts: Facts, got: Dim, wanted: Dim, widths: Iterable[Dim]) -> bool:
    """Whether two sizes agree only where an axis or a layer's width is 0, or an axis that both have is 1."""
    if not _are_related(facts, got, wanted):
        return False
    symbols, shared = symbols_of(got) | symbols_of(wanted), symbols_of(got) & symbols_of(wanted)
    bounds = [
        *(size >= 1 for size in (got, wanted, *sorted(symbols.intersection(widths), key=str))),
        *(one >= 1 + (one in shared) for one in sorted(symbols, key=str) if one.role is Role.AXIS),
    ]
    ordinary = facts.assume(all_of(*bounds))
    return ordinary.decide(eq(got, wanted)) is False and not ordinary.contradictory


def can_be_equal(facts: Facts, left: Dim, right: Dim) -> bool:
    """Whether two sizes may agree where neither is 1."""
    return facts.assume(all_of(left >= 2, right >= 2)).decide(eq(left, right)) is not False


def only_when_shrunk(facts: Facts, left: Dim, right: Dim) -> bool:
    """Whether two sizes never agree, and one of them is 1 only where the other is tiny too."""
    if not _are_related(facts, left, right) or can_be_equal(facts, left, right):
        return False
    pairs = (left, right), (right, left)
    if any(isinstance(exact_quotient(*map(facts.solved_form, pair)), int) for pair in pairs):
        return True
    shrunk = ((facts.assume(eq(one, 1)), other) for one, other in pairs)
    return all(given.contradictory or given.decide(other <= _LONGEST_SHRUNK) for given, other in shrunk)


def coincidence(facts: Facts, scenario: Scenario, got: Dim, wanted: Dim) -> str:
    """Says what two sizes need to agree, if that ties an argument's axis that is meant to be free."""
    solved = facts.solved_form(got), facts.solved_form(wanted)
    multiples = [
        one
        for pair in (solved, solved[::-1])
        if symbols_of(pair[1]) and (one := exact_quotient(*pair)) is not None
    ]
    left, right = (multiples[0], 1) if multiples else without_common_factors(*solved)
    for size, other in ((left, right), (right, left)):
        if not isinstance(size, Symbol) or size not in scenario.axes:
            continue
        if scenario.is_batch(size) and other == 1 and left not in solved:
            return f"that holds only where the batch, {size}, is 1"
        if scenario.is_batch(size) and _ties_batch(facts, scenario, size, other):
            return f"that holds only where the batch, {size}, happens to suit the other axes"
        if size not in solved and any(map(_is_setting, (got, wanted))):
            continue  # A layer on a merged axis may well fix one of its factors, as in an MLP over rows.
        wholes = (one for one in scenario.beside(size) if symbols_of(other) and _divides(facts, other, one))
        if (whole := next(wholes, None)) is not None:
            return f"that holds only where {size} happens to be a part of {whole}"
    return ""


def _is_setting(size: Dim) -> bool:
    return all(symbol.role is Role.CONSTRUCTOR for symbol in symbols_of(size))


def _ties_batch(facts: Facts, scenario: Scenario, batch: Symbol, size: Dim) -> bool:
    """Only a matrix may be meant to be square."""
    beside = [facts.solved_form(one) for one in scenario.beside(batch)]
    is_square = beside == [size] and not scenario.is_named(batch)
    if is_square or batch in symbols_of(size):
        return False
    return any(one in symbols_of(size) for one in beside if isinstance(one, Symbol))


def _divides(facts: Facts, part: Dim, whole: Dim) -> bool:
    return exact_quotient(facts.solved_form(whole), part) not in (None, 1)
