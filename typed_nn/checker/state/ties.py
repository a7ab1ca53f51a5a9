"""Solves the open equalities of an annotated body: which of the signature's names stand for another size.

jaxtyping has no class-level names, so in `"batch pos d_model"` fed to `Linear(cfg.width, ...)`, the name
`d_model` is tied to `cfg.width`. Each equality proposes the ties that would settle it. `solve` takes the best
supported one, and asks again, until none is proposed. The order of the equalities, and so of the statements,
has no say. What no tie settles is left to `promises`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from enum import IntEnum
from typing import NamedTuple

from typed_nn.checker.state.path import PathCondition
from typed_nn.rules.values import Tensor
from typed_nn.shapes import witnesses
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim, all_of, eq
from typed_nn.shapes.facts import Facts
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
    """What the signature under check declares of its names, and where the body has put them.

    Those of a constructor or of a dataclass argument come from another scope: the same size may well have
    another name there.
    """

    def __init__(self) -> None:
        self.first_axes: set[Symbol] = set()
        self.namesakes: dict[str, Dim] = {}
        self.settings: set[Symbol] = set()  # Read off an object that may have derived one from the others.
        self.layer_outputs: set[Dim] = set()
        self.unanchored: set[str] = set()  # Names that hang on an optional argument, while one is absent.
        self.anonymous: set[Symbol] = set()  # The axes of a `...` that is spelled out.
        self.scopes: dict[Symbol, frozenset[str]] = {}
        self.beside: dict[Symbol, set[Dim | Axes]] = {}  # The axes of the annotations that a name is in.
        self.upstream: frozenset[Shape] = frozenset()  # The shapes that the current operands came through.
        self._upstream_of: dict[Tensor, frozenset[Shape]] = {}

    def inherit(self, constructor: Names) -> None:
        self.namesakes, self.settings = constructor.namesakes, set(constructor.settings)
        self.first_axes, self.scopes = set(constructor.first_axes), dict(constructor.scopes)

    def declare(self, shape: Shape, scope: str) -> None:
        """Take note of an annotated tensor's shape."""
        if len(shape) > 1 and isinstance(shape[0], Symbol):
            self.first_axes.add(shape[0])
        for name in {name for size in shape if not isinstance(size, Axes) for name in names_in(size)}:
            self.scopes[name] = self.scopes.get(name, frozenset()) | {scope}
            self.beside.setdefault(name, set()).update(shape)

    def take_operands(self, operands: Iterable[object]) -> None:
        self.upstream = frozenset().union(
            *[self._upstream_of.get(one) or {one.shape} for one in operands if type(one) is Tensor]
        )

    def note_result(self, result: Tensor) -> None:
        self._upstream_of[result] = self.upstream | {result.shape}

    def namesakes_in(self, size: Dim) -> dict[Symbol, Dim]:
        """The namesake of each of a formula's names, if all have one."""
        names = names_in(size)
        if any(name.role is not Role.NAME or name.name not in self.namesakes for name in names):
            return {}
        return {name: self.namesakes[name.name] for name in names}

    def fixed_by(self, got: Dim, wanted: Dim) -> set[Symbol]:
        """The names that a number of the model's leaves few values.

        `c * h * w == 784` fixes an image's size. `64 * h * w == 64` is a pooling that was left out.
        """
        names = symbols_of(got - wanted)
        formula, number = (wanted, got) if isinstance(got, int) else (got, wanted)
        is_area = isinstance(number, int) and number > 1 and exact_quotient(formula, number) is None
        are_free = all(name.role is Role.NAME and name not in self.first_axes for name in names)
        return set(names) if are_free and (len(names) == 1 or is_area) else set()


class Source(IntEnum):
    """What asks for an equality, with the most telling first."""

    OPERATOR = 0
    BROADCAST = 1
    RESULT = 2


class Equality(NamedTuple):
    got: Dim
    wanted: Dim
    source: Source
    upstream: frozenset[Shape]
    branch: PathCondition | None  # None where every path has it.


class Tie(NamedTuple):
    name: Symbol
    size: Dim
    branch: PathCondition | None

    @property
    def claim(self) -> Claim:
        return eq(self.name, self.size)


class Evidence(IntEnum):
    """Why a name may stand for a size, with the strongest first."""

    NAMESAKE = 0
    FREED = 1  # Its argument is absent, or it is an axis of `...`.
    SET_BY_INSTANCE = 2
    RENAMED = 3
    SHORTHAND = 4


def resolved(size: Dim, ties: Iterable[Tie]) -> Dim:
    """A name may be tied to one that is tied in its turn."""
    sizes = {tie.name: tie.size for tie in ties}
    for _ in sizes:
        size = substitute(size, sizes)
    return size


def solve(equalities: Iterable[Equality], names: Names, stated: Facts, given: list[Tie]) -> list[Tie]:
    """The ties to add to those `given`. `stated` are the facts that the body has whatever is tied."""
    equalities, ties = list(equalities), list[Tie]()
    fixed = {
        name
        for one in equalities
        if one.source is not Source.RESULT and not is_name(one.got) and not is_name(one.wanted)
        for name in names.fixed_by(one.got, one.wanted)
    }
    while True:
        proposals = []
        for one in equalities:
            in_force = [*given, *(tie for tie in ties if not _are_apart(tie.branch, one.branch))]
            for evidence, name, size in _Proposer(one, names, stated, in_force, fixed).proposals():
                rank = evidence, one.branch.doubt if one.branch else 0, one.source
                proposals.append((rank, name, size, one.branch))
        if not proposals:
            return ties
        votes = Counter(proposal[1:3] for proposal in proposals)
        _, name, size, _ = min(proposals, key=lambda one: (one[0], -votes[one[1:3]], str(one[1:3])))
        branches = [proposal[3] for proposal in proposals if proposal[1:3] == (name, size)]
        ties += [Tie(name, size, branch) for branch in ([None] if None in branches else branches)]


def _are_apart(one: PathCondition | None, other: PathCondition | None) -> bool:
    """Whether no run takes both branches, so that each may tie a name in its own way."""
    if one is None or other is None:
        return False
    if any(other.assumptions.get(test, outcome) != outcome for test, outcome in one.assumptions.items()):
        return True
    return one.facts is not other.facts and one.facts.assume(all_of(*other.facts.claims)).contradictory


class _Proposer:
    """The ties that would settle one equality, beside those that are made."""

    def __init__(self, equality: Equality, names: Names, facts: Facts, ties: list[Tie], fixed: Set[Symbol]):
        self.equality, self.names, self.ties, self.fixed = equality, names, ties, fixed
        self.facts = facts.assume(all_of(*(tie.claim for tie in ties)))

    def proposals(self) -> Iterator[tuple[Evidence, Symbol, Dim]]:
        sides = self.equality.got, self.equality.wanted
        got, wanted = (resolved(size, self.ties) for size in sides)
        if self.facts.decide(eq(got, wanted)) is not None:
            return
        for name, size in ((got, sides[1]), (wanted, sides[0])):
            if isinstance(name, Symbol) and is_name(name) and (why := self._evidence(name, size)) is not None:
                yield why, name, size
        namesakes = self.names.namesakes_in(got - wanted)
        rest = substitute(got - wanted, namesakes)
        if self.facts.decide(eq(rest, 0)) or witnesses.differs_by_rounding(rest, 0):
            yield from ((Evidence.NAMESAKE, name, size) for name, size in namesakes.items())

    def _evidence(self, name: Symbol, size: Dim) -> Evidence | None:
        own, beside = resolved(size, self.ties), self.names.beside.get(name, set())
        others = names_in(own)
        if name in others:
            return None
        if name.name in self.names.unanchored and others:
            return Evidence.FREED
        if name in self.names.anonymous:
            return Evidence.FREED if others.isdisjoint(beside) else None
        if isinstance(size, Symbol) and is_name(size):
            return Evidence.RENAMED if self._may_be_renamed(name, size) else None
        if others:
            # `total` may be short for `past + new`.
            is_free = name.role is Role.NAME and name.name not in self.names.namesakes
            is_formula = not is_name(own) and self.equality.source is not Source.RESULT
            return Evidence.SHORTHAND if is_free and is_formula and beside and others - beside else None
        if not all(symbol.role in _GIVEN_ROLES for symbol in symbols_of(own)):
            return None
        if isinstance(own, Symbol) and own.name == name.name:
            return Evidence.NAMESAKE
        if name.name in self.names.namesakes:
            return None  # It ties to that alone.
        return Evidence.SET_BY_INSTANCE if self._may_stand_for(name, size, own) else None

    def _may_stand_for(self, name: Symbol, size: Dim, own: Dim) -> bool:
        if isinstance(own, int) and (name.role is not Role.NAME or name in self.names.first_axes):
            return False
        # After `assert t <= context`, a table of `context` rows was meant to be cut to `t`.
        if isinstance(own, Expr) and self.facts.decide(name <= own):
            return False
        if isinstance(own, int) and name in self.fixed:
            return True
        if self.equality.source is Source.RESULT:
            return size in self.names.layer_outputs and not self._stands_beside(name, size)
        if isinstance(own, int):
            # In "n 3" that 3 is another axis, but a layer's own 3 is no concern of the signature's.
            return origin_of(size) is not None or size not in self.names.beside.get(name, ())
        return not self._stands_beside(name, size)

    def _stands_beside(self, name: Symbol, size: Dim) -> bool:
        """A name that stands beside a size in one tensor names another axis, so it does not stand for it."""
        declared, namesakes = self.names.beside.get(name, set()), self.names.namesakes
        seen = declared.union(*(shape for shape in self.equality.upstream if name in shape))
        others = [other for other in seen if not isinstance(other, Axes) and other != name]
        # Its neighbour has the first claim to a namesake, even if it is not tied.
        others += [namesakes[str(one)] for one in others if is_name(one) and str(one) in namesakes]
        return bool(names_in(size) & declared) or any(self.facts.decide(eq(one, size)) for one in others)

    def _may_be_renamed(self, name: Symbol, other: Symbol) -> bool:
        """Whether two names may be what two scopes call one size."""
        scopes, first_axes = self.names.scopes, self.names.first_axes
        mine, theirs = scopes.get(name), scopes.get(other)
        if not mine or not theirs or Role.TYPEVAR in (name.role, other.role):
            return False
        if any(is_name(tie.size) and {name, other} & {tie.name, tie.size} for tie in self.ties):
            return False
        # Two scopes that have a name in common were named by one convention.
        if any(not mine.isdisjoint(both) and not theirs.isdisjoint(both) for both in scopes.values()):
            return False
        return (name in first_axes) == (other in first_axes)
