"""What an annotation demands of a real value, and how the demands of one call are matched together."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy
import torch
from torch.fx import Proxy

from typed_nn.guards.errors import shape_error
from typed_nn.guards.formulas import braced_part, evaluate, no_number
from typed_nn.rules import values
from typed_nn.rules.matching import Bindings, match_all, mismatch
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.shapes.dtypes import ANY_DTYPE, DType, dtype
from typed_nn.shapes.patterns import AxisPattern, Pattern, PatternError

# The digest of a value that there is nothing to check of, such as an fx proxy.
UNSEEN = ...

_NEEDS = Needs()
# A call with more tensors than this is checked afresh, so that no remembered entry is large.
_MOST_SHAPES = 64


class Spec(ABC):
    """A value is first cut down to a digest, and only that is judged. So equal digests get equal verdicts."""

    @abstractmethod
    def digest(self, value: Any) -> Hashable:
        """All that matters about the value: UNSEEN, its class if it is of the wrong kind, or its sizes."""

    @abstractmethod
    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        """Add what must hold of a value of the right kind."""


def wrong_kind(value: Any) -> Hashable:
    kind: Any = type(value)
    return UNSEEN if issubclass(kind, Proxy) else kind


class _WordedPattern(Pattern):
    """What `_WordedSizes` are held to. The label is the whole text."""

    def __str__(self) -> str:
        return self.label


class _WordedSizes(values.Tensor):
    """Sizes that belong to something other than a tensor, shown as `text`."""

    __slots__ = ("text",)

    def __init__(self, sizes: tuple[int, ...], text: str) -> None:
        super().__init__(sizes)
        self.text = text

    def __repr__(self) -> str:
        return self.text


class Demands:
    """Shapes that must match, and `choices`, in each of which one alternative must hold."""

    __slots__ = ("choices", "shapes")

    def __init__(self) -> None:
        self.shapes: list[tuple[str, Pattern, values.Tensor]] = []
        self.choices: list[list[Demands]] = []

    def add(self, spec: Spec, digest: object, what: str) -> None:
        if isinstance(digest, type):
            kind = "None" if digest is type(None) else digest.__name__
            raise Violation(Fault(mismatch(what, spec, kind)))
        if digest is not UNSEEN:
            spec.add_demands(digest, what, self)

    def add_sizes(
        self, what: str, axes: Sequence[AxisPattern], sizes: Sequence[int], wanted: str, got: str
    ) -> None:
        """Sizes that are not a tensor's. `wanted` and `got` word the two sides."""
        self.shapes.append(
            (what, _WordedPattern(tuple(axes), ANY_DTYPE, None, wanted), _WordedSizes(tuple(sizes), got))
        )

    def match(self, starts: Sequence[Bindings], braced: Callable[[str], Any] | None = None) -> list[Bindings]:
        """Every way of binding the names under which all this holds. Only unions give more than one."""
        ways = _attempt([(self, start) for start in starts], braced)
        for alternatives in self.choices:
            ways = _attempt([(one, way) for way in ways for one in alternatives], braced, nested=True)
        return ways


def enforce(
    subject: str,
    stated: Sequence[tuple[str, Spec, Hashable]],
    starts: Sequence[Bindings],
    braced: Callable[[str], Any] | None,
) -> tuple[list[Bindings], bool]:
    """Raise ShapeError unless each named digest fits its spec.

    Returns the ways to bind the names, and whether the values were few enough to be worth remembering.
    """
    demands = Demands()
    try:
        for what, spec, digest in stated:
            demands.add(spec, digest, what)
        return demands.match(starts, braced), len(demands.shapes) + len(demands.choices) <= _MOST_SHAPES
    except Violation as violation:
        raise shape_error(subject, violation.fault) from None


def _attempt(
    trials: list[tuple[Demands, Bindings]], braced: Callable[[str], Any] | None, nested: bool = False
) -> list[Bindings]:
    ways: list[Bindings] = []
    failures: list[Violation] = []
    for demands, start in trials:
        try:
            ways += demands.match([start], braced) if nested else [_matched(demands, start, braced)]
        except Violation as violation:
            failures.append(violation)
    if not ways:
        raise failures[0]
    return ways if len(ways) == 1 else list({_as_key(way): way for way in ways}.values())


def _matched(demands: Demands, start: Bindings, braced: Callable[[str], Any] | None) -> Bindings:
    bindings = start.copy()
    bindings.braced = braced or start.braced
    try:
        match_all(_NEEDS, demands.shapes, bindings, evaluate)
    except Violation as violation:
        names = [*bindings.sizes, *(f"*{name}" for name in bindings.axes)]
        notes = (*violation.fault.notes, *map(bindings.told, names))
        raise Violation(violation.fault._replace(notes=notes)) from None
    return bindings


def _as_key(way: Bindings) -> Hashable:
    waiting = frozenset((axis, size) for _, axis, size in way.waiting)
    return frozenset(way.sizes.items()), frozenset(way.axes.items()), frozenset(way.loose), waiting


def _all_plain(sizes: Sequence[object]) -> bool:
    """False under tracing, where sizes are symbols or tensors, and for a jagged tensor."""
    return all(type(size) is int for size in sizes)


class ShapedTensor(Spec):
    def __init__(self, pattern: Pattern, cls: type[torch.Tensor] = torch.Tensor) -> None:
        self.pattern = pattern
        self.cls = cls

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, self.cls):
            return wrong_kind(value)
        try:
            return value.shape, value.dtype
        except RuntimeError:
            # A strided nested tensor or a lazy parameter has no shape to ask for.
            return UNSEEN

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        shape, element = digest
        if _all_plain(shape):
            demands.shapes.append((what, self.pattern, values.Tensor(tuple(shape), _dtype_of(element))))

    def __str__(self) -> str:
        return str(self.pattern)


@cache
def _dtype_of(element: torch.dtype) -> DType:
    return dtype(str(element).removeprefix("torch."))


class ShapedArray(Spec):
    """An array of any library. `elements` is a jaxtyping annotation that judges its class and dtype alone."""

    def __init__(self, pattern: Pattern, cls: Any, elements: type) -> None:
        self.pattern = pattern._replace(dtype=ANY_DTYPE, library=None)
        self.cls = cls
        self.elements = elements

    def digest(self, value: Any) -> Hashable:
        if isinstance(value, Proxy) or not (self.cls is Any or isinstance(value, self.cls)):
            return wrong_kind(value)
        try:
            shape, element = value.shape, value.dtype
        except AttributeError:
            return wrong_kind(value)
        except RuntimeError:
            return UNSEEN  # As for a `ShapedTensor`.
        wrong_dtype = None if isinstance(value, self.elements) else str(element)
        return tuple(shape), wrong_dtype, isinstance(value, numpy.ndarray)

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        shape, wrong_dtype, is_numpy = digest
        array = values.Tensor(shape, library="numpy" if is_numpy else "torch")
        if not _all_plain(shape):
            return
        if wrong_dtype:
            raise Violation(Fault(mismatch(what, self, f"{array} of {wrong_dtype}"), code="shape-dtype"))
        demands.shapes.append((what, self.pattern, array))

    def __str__(self) -> str:
        return str(self.pattern)


class Size(Spec):
    """An int whose type variable is also the size of an axis."""

    def __init__(self, axis: AxisPattern) -> None:
        self.axis = axis

    def digest(self, value: Any) -> Hashable:
        if isinstance(value, int | numpy.integer):
            return operator.index(value)
        # A type variable may also stand for a kernel's tuple, and tracing turns an int into other things.
        return wrong_kind(value) if isinstance(value, torch.Tensor | numpy.ndarray) and value.ndim else UNSEEN

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        demands.add_sizes(what, (self.axis,), (digest,), str(self), str(digest))

    def __str__(self) -> str:
        return str(self.axis)


class SizeTuple(Spec):
    """A tuple of ints that stands for a shape: `tuple[*Batch, D]`."""

    def __init__(self, axes: tuple[AxisPattern, ...]) -> None:
        self.axes = axes

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, tuple):
            return wrong_kind(value)
        return tuple(value) if _all_plain(value) else UNSEEN

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        demands.add_sizes(what, self.axes, digest, str(self), str(digest))

    def __str__(self) -> str:
        return f"tuple[{', '.join(map(str, self.axes))}]"


class _Failure(NamedTuple):
    cause: str


class Braces:
    """The `{...}` parts of some annotations: Python expressions over the named values, as in jaxtyping."""

    def __init__(self, texts: Sequence[str], names: Sequence[str], namespace: dict[str, Any]) -> None:
        self.texts = tuple(texts)
        parameters = ", ".join(names)
        self._readers = [eval(f"lambda {parameters}: ({text})", namespace) for text in texts]

    def digest(self, arguments: Sequence[object]) -> Hashable:
        """Each part's value, or else why it has none: that matters only if its annotation is reached."""
        numbers: list[object] = []
        for argument in arguments:
            if isinstance(argument, Proxy):
                # Reading from it would add nodes to the graph that is being traced.
                return UNSEEN
        for text, read in zip(self.texts, self._readers, strict=True):
            try:
                number = read(*arguments)
                if isinstance(number, torch.SymInt):
                    return UNSEEN
                numbers.append(number if type(number) is int else braced_part(number))
            except Exception as error:
                numbers.append(_Failure(no_number(f"{{{text}}}", error)))
        return tuple(numbers)

    def lookup(self, digest: Any, earlier: Callable[[str], Any] | None = None) -> Callable[[str], Any]:
        numbers = {} if digest is UNSEEN else dict(zip(self.texts, digest, strict=True))

        def braced(text: str) -> Any:
            if text not in numbers:
                return (earlier or Bindings().braced)(text)
            if isinstance(numbers[text], _Failure):
                raise PatternError(numbers[text].cause)
            return numbers[text]

        return braced
