"""Claims about sizes. One that its form settles is a plain bool; any other is a Cond."""

from __future__ import annotations

from collections.abc import Mapping

from typed_nn.shapes._conditions import (
    Claim,
    Cond,
    Test,
    conjuncts,
    is_zero,
    join,
    map_comparisons,
    negate,
    with_poly,
)
from typed_nn.shapes._polynomials import subtract
from typed_nn.shapes.sizes import Dim, Expr, Symbol, poly_of, substitute, unknown_size

__all__ = ["Claim", "Cond", "Test", "all_of", "any_of", "conjuncts", "eq", "ne", "negate", "substitute_claim"]


def eq(a: Dim, b: Dim) -> Claim:
    if isinstance(a, int) and isinstance(b, int):
        return a == b
    left, right = poly_of(a), poly_of(b)
    return left == right or is_zero(subtract(left, right))


def ne(a: Dim, b: Dim) -> Claim:
    return negate(eq(a, b))


def all_of(*claims: Claim) -> Claim:
    return join(Test.ALL, claims)


def any_of(*claims: Claim) -> Claim:
    return join(Test.ANY, claims)


def substitute_claim(claim: Claim, values: Mapping[Symbol, Dim]) -> Claim:
    """Replaces symbols, all at once. A comparison whose divisor becomes 0 is about an unknown size."""

    def substituted(comparison: Cond) -> Claim:
        try:
            size = substitute(Expr(comparison.poly), values)
        except ZeroDivisionError:
            size = unknown_size(axis=False)
        return with_poly(comparison, poly_of(size))

    return map_comparisons(claim, substituted) if isinstance(claim, Cond) else claim
