"""Which of a signature's names may stand for one of the instance's own sizes.

jaxtyping has no class-level names, so in `"batch pos d_model"` fed to `Linear(cfg.width, ...)`, the name
`d_model` is tied to `cfg.width`.
"""

from __future__ import annotations

from collections.abc import Callable

from typed_nn.checker.state.path import Path
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim, eq
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, exact_quotient, origin_of, substitute

_SIGNATURE_ROLES = (Role.NAME, Role.TYPEVAR)
_GIVEN_ROLES = (Role.CONSTRUCTOR, Role.ARGUMENT)


def symbols_of(size: Dim) -> frozenset[Symbol]:
    return size.symbols if isinstance(size, Expr) else frozenset()


def names_in(size: Dim) -> set[Symbol]:
    return {symbol for symbol in symbols_of(size) if symbol.role in _SIGNATURE_ROLES}


def is_name(size: object) -> bool:
    return isinstance(size, Symbol) and size.role in _SIGNATURE_ROLES


def without_common_factors(got: Dim, wanted: Dim) -> tuple[Dim, Dim]:
    """`pos * size` against `heads * size` is `pos` against `heads`."""
    for symbol in sorted(symbols_of(got) & symbols_of(wanted), key=str):
        left, right = exact_quotient(got, symbol), exact_quotient(wanted, symbol)
        if left is not None and right is not None:
            return without_common_factors(left, right)
    return got, wanted


class Names:
    """What is known of the names of the signature under check.

    Those of a constructor or of a dataclass argument come from another scope: the same size may well have
    another name there.
    """

    def __init__(self, path: Path, decide: Callable[[Claim], bool | None]) -> None:
        self._path = path
        self._decide = decide
        self.ties: dict[Symbol, list[Dim]] = {}
        self.sure_ties: dict[Symbol, Dim] = {}  # Those made on every path.
        self.first_axes: set[Symbol] = set()
        self.namesakes: dict[str, Dim] = {}
        self.settings: set[Symbol] = set()  # Read off an object that may have derived one from the others.
        self.layer_outputs: set[Dim] = set()
        self.unanchored: set[str] = set()  # Names that hang on an optional argument, while one is absent.
        self.anonymous: set[Symbol] = set()  # The axes of a `...` that is spelled out.
        self._bounded: set[Symbol] = set()  # Those that a fixed size of the model's leaves few values.
        self._scopes: dict[Symbol, frozenset[str]] = {}
        self._renamed: set[Symbol] = set()
        self._beside: dict[Dim | Axes, set[Dim | Axes]] = {}
        self._declared_beside: dict[Symbol, set[Dim | Axes]] = {}

    def inherit(self, constructor: Names) -> None:
        self.namesakes, self.settings = constructor.namesakes, set(constructor.settings)
        self.first_axes, self._scopes = set(constructor.first_axes), dict(constructor._scopes)

    def declare(self, shape: Shape, scope: str) -> None:
        """Take note of an annotated tensor's shape."""
        if len(shape) > 1 and isinstance(shape[0], Symbol):
            self.first_axes.add(shape[0])
        for name in {name for size in shape if not isinstance(size, Axes) for name in names_in(size)}:
            self._scopes[name] = self._scopes.get(name, frozenset()) | {scope}
            self._declared_beside.setdefault(name, set()).update(shape)
        self.see(shape)

    def see(self, shape: Shape) -> None:
        """A name that stands beside a size in one tensor names another axis, so it does not stand for it."""
        for size in shape:
            if is_name(size):
                self._beside.setdefault(size, set()).update(shape)

    def _tie_of(self, name: Symbol) -> Dim | None:
        return next((size for size in self.ties.get(name, ()) if self._decide(eq(name, size))), None)

    def resolved(self, size: Dim) -> Dim:
        ties = {name: tie for name in symbols_of(size) if (tie := self._tie_of(name)) is not None}
        return substitute(size, ties) if ties else size

    def may_tie(self, name: Dim, size: Dim, is_result: bool) -> bool:
        if not isinstance(name, Symbol) or not is_name(name) or self._tie_of(name) is not None:
            return False
        own = self.resolved(size)
        if name.name in self.unanchored and names_in(own):
            return name not in names_in(own)
        if name in self.anonymous:
            return names_in(own).isdisjoint(self._declared_beside.get(name, ()))
        if isinstance(size, Symbol) and is_name(size):
            return self._is_renamed(name, size)
        if names_in(own):
            return not is_result and not is_name(own) and self._is_shorthand(name, own)
        if not all(symbol.role in _GIVEN_ROLES for symbol in symbols_of(own)):
            return False
        if isinstance(own, Symbol) and own.name == name.name:
            return True
        if name.name in self.namesakes:
            return bool(self._decide(eq(self.namesakes[name.name], own)))
        if isinstance(own, int) and (name.role is not Role.NAME or name in self.first_axes):
            return False
        # After `assert t <= context`, a table of `context` rows was meant to be cut to `t`.
        if isinstance(own, Expr) and self._decide(name <= own):
            return False
        if isinstance(own, int) and name in self._bounded:
            return True
        if is_result:
            return size in self.layer_outputs and not self._stands_beside(name, size)
        if isinstance(own, int):
            # In "n 3" that 3 is another axis, but a layer's own 3 is no concern of the signature's.
            return origin_of(size) is not None or size not in self._declared_beside.get(name, ())
        return not self._stands_beside(name, size)

    def _stands_beside(self, name: Symbol, size: Dim) -> bool:
        others = [other for other in self._beside.get(name, ()) if not isinstance(other, Axes)]
        # Its neighbour has the first claim to a namesake, even before it is tied.
        others += [
            self.namesakes[one.name]
            for one in others
            if isinstance(one, Symbol) and is_name(one) and one.name in self.namesakes
        ]
        if not names_in(size).isdisjoint(self._declared_beside.get(name, ())):
            return True
        return any(other != name and self._decide(eq(other, size)) for other in others)

    def _is_renamed(self, name: Symbol, other: Symbol) -> bool:
        """Whether two names may be what two scopes call one size."""
        mine, theirs = self._scopes.get(name), self._scopes.get(other)
        if not mine or not theirs or Role.TYPEVAR in (name.role, other.role) or self._renamed & {name, other}:
            return False
        # Two scopes that have a name in common were named by one convention.
        if any(not mine.isdisjoint(both) and not theirs.isdisjoint(both) for both in self._scopes.values()):
            return False
        return (name in self.first_axes) == (other in self.first_axes)

    def _is_shorthand(self, name: Symbol, formula: Dim) -> bool:
        """Whether a name may be short for a formula of other names, as `total` for `past + new`."""
        others = names_in(formula)
        if name.role is not Role.NAME or name in others or name.name in self.namesakes:
            return False
        return not others <= self._declared_beside.get(name, others)

    def tie(self, name: Dim, size: Dim) -> None:
        assert isinstance(name, Symbol)
        if isinstance(size, Symbol) and is_name(size) and self._is_renamed(name, size):
            self._renamed |= {name, size}
            return
        own = self.resolved(size)
        self.ties.setdefault(name, []).append(own)
        if not self._path.doubt and not self._path.forks and not names_in(own):
            self.sure_ties.setdefault(name, own)

    def namesakes_in(self, size: Dim) -> dict[Symbol, Dim]:
        """The namesake of each of a formula's names, if all have one."""
        names = sorted(names_in(size), key=str)
        if any(name.role is not Role.NAME or name.name not in self.namesakes for name in names):
            return {}
        return {name: self.namesakes[name.name] for name in names}

    def may_be_required(self, got: Dim, wanted: Dim) -> bool:
        """Whether an equality that is no tie is a fair demand on callers, as `2 * h == size` is."""
        symbols, names = symbols_of(got - wanted), names_in(got - wanted)
        has_argument = any(symbol.role is Role.ARGUMENT for symbol in symbols)
        if not names:
            is_formula = not all(isinstance(size, int | Symbol) for size in (got, wanted))
            return has_argument or (is_formula and len(symbols & self.settings) > 2)
        if (names_in(got) and names_in(wanted)) or is_name(got) or is_name(wanted):
            return has_argument and len(names) == 1 and not (is_name(got) or is_name(wanted))
        if symbols != names:
            return has_argument or names.isdisjoint(self.first_axes)
        if any(name.role is not Role.NAME or name in self.first_axes for name in names):
            return False
        if len(names) == 1 or _is_fixed_area(got, wanted) or _is_fixed_area(wanted, got):
            self._bounded |= names
            return True
        return False


def _is_fixed_area(size: Dim, number: Dim) -> bool:
    """`c * h * w == 784` fixes an image's size. `64 * h * w == 64` is a pooling that was left out."""
    return isinstance(number, int) and number > 1 and exact_quotient(size, number) is None
