"""Equalities that can hold, but only for sizes that no caller means.

Unannotated code promises nothing, so most needs on its free sizes are requirements. These are not:

    x + conv(x)  # With stride 2, this holds only where the height is 1 or 2.
    q @ k        # With no transpose, it holds only where `t` happens to be `c // heads`.
"""

from __future__ import annotations

from collections.abc import Iterable

from typed_nn.checker.state.scenario import Scenario
from typed_nn.shapes.claims import all_of, eq
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, exact_quotient

# A window of 4 or more that leaves one element is a global pooling, whose result is meant to broadcast.
_LONGEST_SHRUNK = 6
_BATCH_NAMES = frozenset({"b", "bs", "bsz", "batch", "batches", "batch_size", "batchsize", "nbatches"})


def only_when_tiny(facts: Facts, got: Dim, wanted: Dim, widths: Iterable[Dim]) -> bool:
    """Whether two sizes agree only where an axis or a layer's width is 0, or an axis that both have is 1."""
    if isinstance(got, int) or isinstance(wanted, int):
        return False
    left, right = facts.solved_form(got), facts.solved_form(wanted)
    if isinstance(left, int) or isinstance(right, int) or left.symbols.isdisjoint(right.symbols):
        return False
    symbols = got.symbols | wanted.symbols
    bounds = [
        *(size >= 1 for size in (got, wanted, *symbols.intersection(widths))),
        *(one >= 1 + (one in got.symbols & wanted.symbols) for one in symbols if one.role is Role.AXIS),
    ]
    ordinary = facts.assume(all_of(*bounds))
    return ordinary.decide(eq(got, wanted)) is False and not ordinary.contradictory


def can_be_equal(facts: Facts, left: Dim, right: Dim) -> bool:
    """Whether two sizes may agree where neither is 1."""
    return facts.assume(all_of(left >= 2, right >= 2)).decide(eq(left, right)) is not False


def only_when_shrunk(facts: Facts, left: Dim, right: Dim) -> bool:
    """For sizes that cannot be equal: whether one of them is 1 only where the other is tiny too."""
    if isinstance(left, int) or isinstance(right, int):
        return False
    for one, other in ((left, right), (right, left)):
        if isinstance(exact_quotient(facts.solved_form(other), facts.solved_form(one)), int):
            return True
    shrunk = ((facts.assume(eq(one, 1)), other) for one, other in ((left, right), (right, left)))
    return all(given.contradictory or given.decide(other <= _LONGEST_SHRUNK) for given, other in shrunk)


def is_coincidence(facts: Facts, scenario: Scenario, got: Dim, wanted: Dim) -> bool:
    """Whether an argument's axis must be as long as its batch, or as a part of another of its axes."""
    for size, other in ((got, wanted), (wanted, got)):
        if not isinstance(size, Symbol) or size not in scenario.axes or not isinstance(other, Expr):
            continue
        argument = scenario.axes[size].argument
        beside = [one for one, axis in scenario.axes.items() if axis.argument == argument and one != size]
        if other in beside and _is_batch(scenario, size):
            return True
        part = facts.solved_form(other)
        wholes = (facts.solved_form(one) for one in beside if scenario.is_named(one))
        if (
            scenario.is_named(size)
            and not isinstance(part, int)
            and any(_divides(part, one) for one in wholes)
        ):
            return True
    return False


def _is_batch(scenario: Scenario, size: Symbol) -> bool:
    return str(size).lower() in _BATCH_NAMES


def _divides(part: Dim, whole: Dim) -> bool:
    return exact_quotient(whole, part) not in (None, 1)


def stretched_one(scenario: Scenario, left: Dim, right: Dim) -> Symbol | None:
    """Of two sizes that broadcast, the one taken to give way: a later argument's, such as a mask's."""
    sizes = [size for size in (left, right) if isinstance(size, Symbol)]
    order = list(scenario.tensors)

    def lateness(size: Symbol) -> int:
        return order.index(scenario.axes[size].argument) if size in scenario.axes else -1

    if not scenario.stretch:
        return max((size for size in sizes if lateness(size) > 0), key=lateness, default=None)
    symbols = [size.symbols if isinstance(size, Expr) else frozenset() for size in (left, right)]
    return min(sizes, key=lateness, default=None) if symbols[0].isdisjoint(symbols[1]) else None
