"""Words the sizes that show a fault."""

from __future__ import annotations

from collections.abc import Set

from typed_nn.checker.state.ties import symbols_of
from typed_nn.rules.needs import Fault
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.sizes import Dim, Role, Symbol, exact_quotient, substitute


def noted(fault: Fault, *notes: str) -> Fault:
    return fault._replace(notes=(*fault.notes, *notes))


def relation(left: Dim, right: Dim) -> list[str]:
    """All that can be said of two lost sizes that clash."""
    if isinstance(gap := left - right, int):
        return [f"whatever the two sizes are, they differ by {abs(gap)}"]
    factors = (exact_quotient(left, right), exact_quotient(right, left))
    return [
        f"whatever the two sizes are, one is {one} times the other" for one in factors if isinstance(one, int)
    ]


def _distinct_name(symbol: Symbol, among: Set[Symbol]) -> str:
    is_ambiguous = sum(other.name == symbol.name for other in among) > 1
    whose = {Role.CONSTRUCTOR: "the constructor's ", Role.ARGUMENT: "the argument "}.get(
        symbol.role, "the axis "
    )
    return whose * is_ambiguous + symbol.name


def with_witness(fault: Fault, claim: Cond, sizes: dict[Symbol, int], *clashing: Dim) -> Fault:
    """Add the note that gives sizes which break the need: "for h = 7 this is 4, not 3"."""
    shown = claim.symbols.union(*map(symbols_of, clashing)) & sizes.keys()
    example = ", ".join(sorted(f"{_distinct_name(symbol, shown)} = {sizes[symbol]}" for symbol in shown))
    values = [substitute(size, sizes) for size in clashing]
    if len(values) == 2 and values[0] != values[1] and all(isinstance(value, int) for value in values):
        note = f"for {example} this is {values[0]}, not {values[1]}"
    else:
        note = f"{example} breaks it"
    twins = sorted(name for symbol in shown if (name := _distinct_name(symbol, shown)) != symbol.name)
    text = f"{fault.text}: {' is not '.join(twins)}" if len(twins) == 2 else fault.text
    return fault._replace(text=text, notes=(*fault.notes, note))
