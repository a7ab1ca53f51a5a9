"""Sizes: plain ints, or expressions over named symbols with Python's integer arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import lru_cache, partial
from typing import NoReturn, Self, TypeAlias

from typed_nn.shapes import _operations as operations
from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import Claim, is_non_negative, is_positive
from typed_nn.shapes._display import show
from typed_nn.shapes._polynomials import Kind, Poly, Unrepresentable


class Role(Enum):
    """Where a symbol comes from."""

    NAME = "a name in a shape string"
    TYPEVAR = "a type variable"
    ARGUMENT = "an int argument of the function"
    CONSTRUCTOR = "an argument of __init__, or a field of a config"
    AXIS = "an axis of an argument that has no annotation"
    UNKNOWN = "a size that the checker cannot follow"


def _arithmetic(combine: Callable[[Poly, Poly], Poly], reflected: bool = False) -> Callable[[Expr, Dim], Dim]:
    def method(self: Expr, other: Dim) -> Dim:
        if not isinstance(other, (int, Expr)):
            return NotImplemented
        return _combine(combine, other, self) if reflected else _combine(combine, self, other)

    return method


def _combine(combine: Callable[[Poly, Poly], Poly], left: Dim, right: Dim) -> Dim:
    try:
        return dim_of(_combined(combine, poly_of(left), poly_of(right)))
    except Unrepresentable:
        return unknown_size(axis=False)


@lru_cache(maxsize=1024)
def _combined(combine: Callable[[Poly, Poly], Poly], left: Poly, right: Poly) -> Poly:
    """A model's few sizes meet each other again and again."""
    return polys.bounded(combine(left, right))


def _comparison(test: Callable[[Poly], Claim], sign: int) -> Callable[[Expr, Dim], Claim]:
    def method(self: Expr, other: Dim) -> Claim:
        if not isinstance(other, (int, Expr)):
            return NotImplemented
        return test(polys.scale(polys.subtract(self.poly, poly_of(other)), sign))

    return method


class Expr:
    """A size that is not a plain number. `==` compares forms; `claims.eq` claims that values are equal."""

    __slots__ = ("_symbols", "origin", "poly")

    def __init__(self, poly: Poly) -> None:
        self.poly = poly
        self.origin: object | None = None
        self._symbols: frozenset[Symbol] | None = None

    @property
    def symbols(self) -> frozenset[Symbol]:
        if self._symbols is None:
            self._symbols = frozenset([variable.symbol for variable in polys.variables_of(self.poly)])
        return self._symbols

    @property
    def has_extremum(self) -> bool:
        """Whether a min or a max occurs anywhere in it."""
        return any(atom.kind in (Kind.MINIMUM, Kind.MAXIMUM) for atom in polys.operations_in(self.poly))

    __add__ = __radd__ = _arithmetic(polys.add)
    __mul__ = __rmul__ = _arithmetic(polys.multiply)
    __sub__ = _arithmetic(polys.subtract)
    __rsub__ = _arithmetic(polys.subtract, reflected=True)
    __floordiv__ = _arithmetic(operations.floor_divide)
    __rfloordiv__ = _arithmetic(operations.floor_divide, reflected=True)
    __mod__ = _arithmetic(operations.remainder)
    __rmod__ = _arithmetic(operations.remainder, reflected=True)
    __pow__ = _arithmetic(operations.power)
    __rpow__ = _arithmetic(operations.power, reflected=True)

    __ge__ = _comparison(is_non_negative, 1)
    __gt__ = _comparison(is_positive, 1)
    __le__ = _comparison(is_non_negative, -1)
    __lt__ = _comparison(is_positive, -1)

    def __neg__(self) -> Dim:
        return dim_of(polys.scale(self.poly, -1))

    def __pos__(self) -> Dim:
        return dim_of(self.poly)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.poly == other.poly

    def __hash__(self) -> int:
        return hash(self.poly)

    def __bool__(self) -> NoReturn:
        raise TypeError(f"whether {self} is zero depends on the sizes: ask Facts.decide or Needs.decide")

    def __repr__(self) -> str:
        return show(self.poly)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _with_origin(self, origin: object) -> Expr:
        copy = Expr(self.poly)
        copy.origin = origin
        return copy


class Symbol(Expr):
    """An integer with a name. Each one made is distinct. The size of an `axis` is never negative."""

    __slots__ = ("atom", "axis", "name", "role", "why")

    def __init__(self, name: str, role: Role, axis: bool) -> None:
        self.name = name
        self.role = role
        self.axis = axis
        self.why: object = None  # The reason that it was lost. A copy with an origin has none.
        self.atom = polys.new_variable(non_negative=axis, is_known=role is not Role.UNKNOWN)
        self.atom.symbol = self
        super().__init__(polys.of_atom(self.atom))

    def __repr__(self) -> str:
        return self.atom.symbol.name

    def rename(self, name: str) -> None:
        """Also for its copies, and the formulas that it stands in."""
        self.name = self.atom.symbol.name = name

    def _with_origin(self, origin: object) -> Symbol:
        copy = object.__new__(Symbol)
        copy.name, copy.role, copy.axis, copy.atom = self.name, self.role, self.axis, self.atom
        copy.poly, copy.origin, copy._symbols = self.poly, origin, self._symbols
        return copy


class Traced(int):
    """A number that remembers where it was set."""

    origin: object | None = None


Dim: TypeAlias = int | Expr


def poly_of(dim: Dim) -> Poly:
    if isinstance(dim, Expr):
        return dim.poly
    if not isinstance(dim, int):
        raise TypeError(f"a size is an int or an expression of sizes, not {type(dim).__name__}")
    return polys.constant(int(dim))


def dim_of(poly: Poly) -> Dim:
    if len(poly) != 1:
        return Expr(poly) if poly else 0
    monomial, coefficient = poly[0]
    if not monomial:
        return coefficient
    is_symbol = coefficient == 1 == len(monomial) and monomial[0].kind is Kind.VARIABLE
    return monomial[0].symbol if is_symbol else Expr(poly)


def unknown_size(axis: bool = True, why: object = None) -> Symbol:
    size = Symbol("?", Role.UNKNOWN, axis)
    size.why = why
    return size


def is_known(dim: Dim) -> bool:
    if not isinstance(dim, int):
        for monomial, _ in dim.poly:
            for atom in monomial:
                if not atom.is_known:
                    return False
    return True


_minimum = partial(operations.extreme, Kind.MINIMUM)
_maximum = partial(operations.extreme, Kind.MAXIMUM)


def minimum(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        return min(a, b)
    return _combine(_minimum, a, b)


def maximum(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        return max(a, b)
    return _combine(_maximum, a, b)


def power(base: Dim, exponent: Dim) -> Dim:
    """`base ** exponent`, for plain ints too; unknown if it is huge or the exponent is negative."""
    return _combine(operations.power, base, exponent)


def product(dims: Iterable[Dim]) -> Dim:
    result: Dim = 1
    for dim in dims:
        result = result * dim
    return result


def ceil_div(a: Dim, b: Dim) -> Dim:
    """`a / b` rounded up, for a positive `b`."""
    return -(-a // b) if isinstance(b, int) else (a - 1) // b + 1


def exact_quotient(a: Dim, b: Dim) -> Dim | None:
    """`a / b` if `b` is a factor of `a` whatever the symbols are, else None."""
    if b == 0:
        return None
    if isinstance(a, int) and isinstance(b, int):
        return None if a % b else a // b
    try:
        quotient, remainder = polys.divide(poly_of(a), poly_of(b))
    except Unrepresentable:
        return None
    return None if remainder else dim_of(quotient)


def substitute(dim: Dim, values: Mapping[Symbol, Dim]) -> Dim:
    """Replaces symbols, all at once. Raises ZeroDivisionError if a divisor becomes 0."""
    if isinstance(dim, int):
        return dim
    if isinstance(dim, Symbol):
        return values.get(dim, dim)
    used = {symbol.atom: poly_of(values[symbol]) for symbol in dim.symbols if symbol in values}
    if not used:
        return dim
    try:
        return dim_of(operations.Substitution(used)(dim.poly))
    except Unrepresentable:
        return unknown_size(axis=False)


def with_origin(dim: Dim, origin: object) -> Dim:
    """An equal size that remembers `origin`. Arithmetic forgets it."""
    if isinstance(dim, Expr):
        return dim._with_origin(origin)
    traced = Traced(dim)
    traced.origin = origin
    return traced


def origin_of(dim: Dim) -> object | None:
    return dim.origin if isinstance(dim, (Expr, Traced)) else None
