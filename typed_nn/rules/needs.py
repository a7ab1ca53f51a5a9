"""How a rule states what it needs. The caller decides what becomes of each need."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeAlias

from typed_nn.rules.values import CPU, Device, Unknown
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim, any_of, eq
from typed_nn.shapes.dtypes import FLOAT32, DType, dtype
from typed_nn.shapes.sizes import Dim, unknown_size

_AUTOCAST = dtype("float16", "bfloat16", "float32")  # It leaves float64 alone.


class Fault(NamedTuple):
    """What is wrong, worded to follow the operator's name: "takes 256 features, but gets Tensor[B, 400]".

    `sizes` are the ones that clash, as the rule received them, so that a note can say where each was set.
    """

    text: str
    sizes: tuple[Dim, ...] = ()
    notes: tuple[str, ...] = ()
    code: str = "shape"


Why: TypeAlias = Callable[[], Fault]


class Violation(Exception):
    """A need is not met. A rule raises it itself for what no size can mend, such as a wrong rank."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.text)
        self.fault = fault


class Undecided(Exception):
    """The rule cannot tell the result, for the reason given."""


class Needs:
    """Judges needs on sizes that are plain numbers, and lets the others pass.

    The runtime guards use it as it is. The checker's subclass judges symbolic sizes too.
    """

    autocast: bool = False
    default_dtype: DType = FLOAT32
    chosen_device: Device | None = None  # By a `with` statement, or `set_default_device`.
    operands: Iterable[object] = ()  # What the latest operator's rule was given.

    @property
    def default_device(self) -> Device:
        return self.chosen_device or CPU

    def recast(self, dtype: DType) -> DType:
        """What autocast may make of a dtype."""
        return dtype.union(_AUTOCAST) if self.autocast and dtype.may_be(_AUTOCAST) else dtype

    def decide(self, claim: Claim) -> bool | None:
        """Whether the claim holds, or None if that is open. Asking demands nothing."""
        return claim if isinstance(claim, bool) else None

    def are_equal(self, left: Dim, right: Dim) -> bool:
        """For a rule that only looks for a match. False says no more than that none was found."""
        return bool(self.decide(eq(left, right)))

    def simplify(self, size: Dim) -> Dim:
        return size

    def require(self, claim: Claim, why: Why) -> None:
        """A side condition, such as `k <= h` or `d % heads == 0`."""
        if claim is False:
            raise Violation(why())

    def equal(self, got: Dim, wanted: Dim, why: Why) -> Dim:
        """Two sizes that must be the same. Returns the better known of them."""
        self.require(eq(got, wanted), why)
        return got if isinstance(got, int) else wanted

    def broadcast(self, left: Dim, right: Dim, why: Why) -> Dim:
        """Two sizes that must be the same unless one is 1. Returns the size that they give."""
        if left == right or right == 1:
            return left
        if left == 1:
            return right
        self.require(any_of(eq(left, right), eq(left, 1), eq(right, 1)), why)
        return next((size for size in (left, right) if isinstance(size, int)), unknown_size())

    def absorbed(self, run: Axes, shape: Shape) -> Shape | None:
        """Where an open run is taken to fit the head of another shape: the axes that it adds to that."""
        return None

    def stretch(self, size: Dim, target: Dim, why: Why) -> None:
        """A size that must be `target` or 1, as in `expand` and in-place arithmetic."""
        self.require(any_of(eq(size, target), eq(size, 1)), why)

    def may_presume(self) -> bool:
        """Whether a rule may require what the code most likely means, though torch does not need it."""
        return True

    def survives_squeeze(self, size: Dim) -> bool:
        """Whether a size that may or may not be 1 is from now on taken not to be."""
        return False

    def part(self, unknown: Unknown, key: Hashable) -> Unknown:
        """A reading of an unknown, such as its product: the same one for as long as nothing changes it."""
        return unknown.part(key)

    def explain(self, size: Dim, how: Callable[[], str]) -> Dim:
        """Remember how a size came about ("16 * 5 * 5, flattened from ..."), for a later finding's note."""
        return size
