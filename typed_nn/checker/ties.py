"""Which of a signature's names may stand for one of the instance's own sizes.

jaxtyping has no class-level names, so in `"batch pos d_model"` fed to `Linear(cfg.width, ...)`, the name
`d_model` is tied to `cfg.width`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, exact_quotient, substitute

if TYPE_CHECKING:
    from typed_nn.checker.run import Run

_SIGNATURE_ROLES = (Role.NAME, Role.TYPEVAR)
_GIVEN_ROLES = (Role.CONSTRUCTOR, Role.ARGUMENT)


def symbols_of(size: Dim) -> frozenset[Symbol]:
    return size.symbols if isinstance(size, Expr) else frozenset()


def names_in(size: Dim) -> set[Symbol]:
    return {symbol for symbol in symbols_of(size) if symbol.role in _SIGNATURE_ROLES}


def _is_name(size: object) -> bool:
    return isinstance(size, Symbol) and size.role in _SIGNATURE_ROLES


def without_common_factors(got: Dim, wanted: Dim) -> tuple[Dim, Dim]:
    """`pos * size` against `heads * size` is `pos` against `heads`."""
    for symbol in sorted(symbols_of(got) & symbols_of(wanted), key=str):
        left, right = exact_quotient(got, symbol), exact_quotient(wanted, symbol)
        if left is not None and right is not None:
            got, wanted = left, right
    return got, wanted


class Names:
    """What is known of the names of the signature under check."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.ties: dict[Symbol, list[Dim]] = {}
        self.sure_ties: dict[Symbol, Dim] = {}  # Those made on every path.
        self.first_axes: set[Symbol] = set()
        self.namesakes: dict[str, Dim] = {}
        self.layer_outputs: set[Dim] = set()
        self._beside: dict[Dim | Axes, set[Dim | Axes]] = {}

    def see(self, shape: Shape) -> None:
        """A name that stands beside a size in one tensor names another axis, so it does not stand for it."""
        for size in shape:
            if _is_name(size):
                self._beside.setdefault(size, set()).update(shape)

    def _tie_of(self, name: Symbol) -> Dim | None:
        return next((size for size in self.ties.get(name, ()) if self.run.judge.decide(eq(name, size))), None)

    def resolved(self, size: Dim) -> Dim:
        ties = {name: tie for name in symbols_of(size) if (tie := self._tie_of(name)) is not None}
        return substitute(size, ties) if ties else size

    def may_tie(self, name: Dim, size: Dim, is_result: bool) -> bool:
        if (
            not isinstance(name, Symbol)
            or not _is_name(name)
            or _is_name(size)
            or self._tie_of(name) is not None
        ):
            return False
        own = self.resolved(size)
        if not all(symbol.role in _GIVEN_ROLES for symbol in symbols_of(own)):
            return False
        if name.name in self.namesakes:
            return bool(self.run.judge.decide(eq(self.namesakes[name.name], own)))
        if isinstance(own, int) and (name.role is not Role.NAME or name in self.first_axes):
            return False
        if is_result:
            return size in self.layer_outputs and size not in self._beside.get(name, ())
        return isinstance(own, int) or size not in self._beside.get(name, ())

    def tie(self, name: Dim, size: Dim) -> None:
        assert isinstance(name, Symbol)
        own = self.resolved(size)
        self.ties.setdefault(name, []).append(own)
        if not self.run.doubt and not self.run.forks:
            self.sure_ties.setdefault(name, own)

    def may_be_required(self, got: Dim, wanted: Dim) -> bool:
        """Whether an equality that is no tie is a fair demand on callers, as `2 * h == size` is."""
        symbols, names = symbols_of(got - wanted), names_in(got - wanted)
        has_argument = any(symbol.role is Role.ARGUMENT for symbol in symbols)
        if not names:
            return has_argument
        if (names_in(got) and names_in(wanted)) or _is_name(got) or _is_name(wanted):
            return has_argument and len(names) == 1 and not (_is_name(got) or _is_name(wanted))
        if symbols == names:
            return (
                all(name.role is Role.NAME and name not in self.first_axes for name in names)
                and len(names) == 1
            )
        return has_argument or names.isdisjoint(self.first_axes)
