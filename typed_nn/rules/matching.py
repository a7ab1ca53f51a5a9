"""Checks tensors against patterns, and makes tensors from patterns. The checker and the guards share it.

A pattern's single axes are lined up with the tensor's sizes, and its variadic one takes the rest. A name
binds at its first use, and later uses must agree. A formula waits until its names are bound, so the order of
the arguments does not matter: in `"n+1"` and `"n"`, the second binds `n` and the first is then checked.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from typed_nn.rules.broadcasting import broadcast_shapes, same_shape, stretch_to
from typed_nn.rules.labelling import line_up
from typed_nn.rules.needs import Fault, Needs, Violation, Why
from typed_nn.rules.values import ANY_DEVICE, CPU, Tensor
from typed_nn.shapes.axes import Axes, Shape, show_shape, show_size
from typed_nn.shapes.dtypes import ANY_DTYPE
from typed_nn.shapes.patterns import AxisPattern, Computed, Fixed, Named, Pattern, PatternError, Variadic
from typed_nn.shapes.sizes import Dim, Expr, is_known, unknown_size

RESULT = "the result"
_NAME = re.compile(r"(?:(?<=[\[ ])\*)?[^\W\d][\w.]*")  # In a shown shape: `d`, `cfg.d` or `*batch`.


class _Item(NamedTuple):
    what: str
    pattern: Pattern
    value: Tensor
    bindings: Bindings

    def fault(self, *notes: str, sizes: tuple[Dim, ...] = ()) -> Fault:
        wanted = f"{self.pattern}{self.bindings.look_alikes(self.pattern, self.value.shape)}"
        return Fault(mismatch(self.what, wanted, self.value), sizes, notes)


def mismatch(what: str, wanted: object, got: object) -> str:
    """Words a value that is unlike its annotation, to follow the function's name."""
    if not what.startswith(RESULT):
        return f"takes {what}: {wanted}, but gets {got}"
    return f"returns {got}, not {wanted}" + ("" if what == RESULT else f", in {what}")


class Bindings:
    """What the names of one call stand for, and which argument said so.

    `loose` holds the names that only `#n` or `*#batch` (as "*batch") have met, which may yet grow.
    `waiting` holds the expressions whose names are not all bound yet.
    """

    __slots__ = ("axes", "braced", "loose", "sizes", "sources", "waiting")

    def __init__(self, braced: Callable[[str], Dim] | None = None) -> None:
        self.braced: Callable[[str], Dim] = braced or _unknown_braced
        self.sizes: dict[str, Dim] = {}
        self.axes: dict[str, Shape] = {}
        self.sources: dict[str, str] = {}
        self.loose: set[str] = set()
        self.waiting: list[tuple[_Item, Computed, Dim]] = []

    def copy(self) -> Bindings:
        other = Bindings(self.braced)
        other.sizes = self.sizes.copy()
        other.axes = self.axes.copy()
        other.sources = self.sources.copy()
        other.loose = self.loose.copy()
        other.waiting = self.waiting.copy()
        return other

    def _shown(self, name: str) -> str:
        """A run of axes is asked for as "*batch"."""
        return show_shape(self.axes[name[1:]]) if name.startswith("*") else show_size(self.sizes[name])

    def told(self, name: str) -> str:
        """One binding for a reader: "B = 4, from x"."""
        value, source = self._shown(name), self.sources.get(name.removeprefix("*"))
        whose = "its " if name in _NAME.findall(value) else ""
        return f"{whose}{name} = {value}" + (f", from {source}" if source else "")

    def look_alikes(self, pattern: Pattern, shape: Shape) -> str:
        """The names that a pattern and a shape both spell, but for other sizes: " where its d is e"."""
        bound = {*self.sizes, *(f"*{name}" for name in self.axes)}
        shared = bound.intersection(_NAME.findall(str(pattern)), _NAME.findall(show_shape(shape)))
        others = [
            f"its {name} is {self._shown(name)}"
            for name in sorted(shared)
            if self._shown(name).strip("[]") != name
        ]
        return f" where {' and '.join(others)}" if others else ""


def _unknown_braced(_: str) -> Dim:
    return unknown_size(axis=False)


def _work_out(axis: Computed, bindings: Bindings) -> Dim:
    return axis.evaluate(bindings.sizes.__getitem__, bindings.braced)


def match_all(
    needs: Needs,
    items: Sequence[tuple[str, Pattern, Tensor]],
    bindings: Bindings,
    evaluate: Callable[[Computed, Bindings], Dim] = _work_out,
) -> None:
    """Hold each value to its pattern. Plain names bind first, so the order of the items does not matter."""
    stretchy: list[tuple[_Item, Named, Dim]] = []
    stretchy_runs: list[tuple[_Item, str, Shape]] = []
    for what, pattern, value in items:
        item = _Item(what, pattern, value, bindings)
        _check_kind(item)
        pairs, variadic, run = _align(item)
        if variadic is not None and variadic.name is not None:
            _check_place_of_run(item, variadic, bindings.axes.get(variadic.name, ()))
            if variadic.broadcast:
                stretchy_runs.append((item, variadic.name, run))
            else:
                _match_run(needs, item, variadic.name, run, bindings)
        for axis, size in pairs:
            if type(axis) is Named:
                if axis.broadcast:
                    stretchy.append((item, axis, size))
                else:
                    _match_name(needs, item, axis.name, size, bindings)
            elif type(axis) is Fixed:
                _compare(needs, item, axis, size, axis.size, bindings)
            elif type(axis) is Computed:
                bindings.waiting.append((item, axis, size))
    for item, named, size in stretchy:
        _stretch_name(needs, item, named, size, bindings)
    for item, name, run in stretchy_runs:
        _stretch_run(needs, item, name, run, bindings)
    if bindings.waiting:
        _match_expressions(needs, bindings, evaluate)


def instantiate(
    pattern: Pattern,
    bindings: Bindings,
    fresh: Callable[[str], Dim],
    fresh_axes: Callable[[str | None], Shape],
) -> Tensor:
    """A tensor of this pattern. Names that are not bound yet become bound."""

    def size_of(name: str) -> Dim:
        if name not in bindings.sizes:
            bindings.sizes[name] = fresh(name)
        return bindings.sizes[name]

    shape: list[Dim | Axes] = []
    for axis in pattern.axes:
        if isinstance(axis, Fixed):
            shape.append(axis.size)
        elif isinstance(axis, Named):
            shape.append(size_of(axis.name))
        elif isinstance(axis, Computed):
            try:
                shape.append(axis.evaluate(size_of, bindings.braced))
            except PatternError:
                shape.append(unknown_size())
        elif not isinstance(axis, Variadic):
            shape.append(unknown_size())
        elif axis.name is None:
            shape.extend(fresh_axes(None))
        else:
            if axis.name not in bindings.axes:
                bindings.axes[axis.name] = fresh_axes(axis.name)
            shape.extend(bindings.axes[axis.name])
    library = pattern.library or "torch"
    return Tensor(tuple(shape), pattern.dtype, CPU if library == "numpy" else ANY_DEVICE, library)


def _check_kind(item: _Item) -> None:
    what, pattern, value, _ = item
    if value.dtype == ANY_DTYPE and value.rank is None and len(value.shape) == 1:
        return
    if pattern.library is not None and pattern.library != value.library:
        raise Violation(item.fault(f"the annotation is for {pattern.library}, not {value.library}"))
    if not value.dtype.may_be(pattern.dtype) and ANY_DTYPE not in (pattern.dtype, value.dtype):
        raise Violation(Fault(mismatch(what, pattern, f"{value} of {value.dtype!r}"), code="shape-dtype"))


def _split(shape: Shape) -> tuple[tuple[Dim, ...], Axes | None, tuple[Dim, ...]]:
    """The sizes before the open run, that run, and the sizes after it."""
    sizes = tuple([size for size in shape if not isinstance(size, Axes)])
    if len(sizes) == len(shape):
        return sizes, None, ()
    place, axes = next((place, size) for place, size in enumerate(shape) if isinstance(size, Axes))
    return sizes[:place], axes, sizes[place:]


def _align(item: _Item) -> tuple[Iterable[tuple[AxisPattern, Dim]], Variadic | None, Shape]:
    """Each single axis of the pattern with its size, then the variadic one with its run of sizes."""
    singles, variadic, place = item.pattern.axes, None, None
    for position, axis in enumerate(singles):
        if type(axis) is Variadic:
            singles, variadic, place = singles[:position] + singles[position + 1 :], axis, position
            break
    lined_up = line_up(item.value.shape, len(singles), place)
    if lined_up is None:
        raise Violation(item.fault())
    return zip(singles, lined_up.sizes, strict=True), variadic, lined_up.ellipsis


def _check_place_of_run(item: _Item, variadic: Variadic, bound: Shape) -> None:
    """Where the value holds the very run that the name is bound to, the axes around it can be counted."""
    head, open_run, tail = _split(bound)
    shape, axes = item.value.shape, item.pattern.axes
    if open_run is None or not any(size is open_run for size in shape):
        return
    got_head, _, got_tail = _split(shape)
    place = axes.index(variadic)
    extra_before = len(got_head) - len(head) - place
    extra_after = len(got_tail) - len(tail) - (len(axes) - place - 1)
    if (extra_after and open_run.name) or (extra_before + extra_after and not variadic.broadcast):
        raise Violation(item.fault())


def _why(item: _Item, axis: AxisPattern, got: Dim, wanted: Dim, bindings: Bindings) -> Why:
    def why() -> Fault:
        names = [axis.name] if isinstance(axis, Named) else []
        notes = []
        if isinstance(axis, Computed):
            names = sorted(axis.names)
            if show_size(wanted).replace(" ", "") != axis.text.replace(" ", ""):
                notes.append(f"{axis.text} = {show_size(wanted)}")
        notes += [bindings.told(name) for name in names if show_size(bindings.sizes[name]) != name]
        return item.fault(*notes, sizes=(wanted, got))

    return why


def _compare(needs: Needs, item: _Item, axis: AxisPattern, got: Dim, wanted: Dim, bindings: Bindings) -> None:
    if got != wanted:
        why = _why(item, axis, got, wanted, bindings)
        if axis.broadcast:
            needs.stretch(got, wanted, why)
        else:
            needs.equal(got, wanted, why)


def _match_name(needs: Needs, item: _Item, name: str, size: Dim, bindings: Bindings) -> None:
    bound = bindings.sizes.get(name)
    if name in bindings.loose:
        bindings.loose.remove(name)
        if bound == 1:
            bound = None
    if bound is not None:
        if bound == size:
            return
        _compare(needs, item, Named(name), size, bound, bindings)
        if is_known(bound) or not is_known(size):
            return
    bindings.sizes[name] = size
    bindings.sources[name] = item.what


def _stretch_name(needs: Needs, item: _Item, axis: Named, size: Dim, bindings: Bindings) -> None:
    name = axis.name
    bound = bindings.sizes.get(name)
    if bound is not None and name not in bindings.loose:
        _compare(needs, item, axis, size, bound, bindings)
        return
    grown = size if bound is None else needs.broadcast(bound, size, _why(item, axis, size, bound, bindings))
    if grown != bound:
        bindings.sizes[name] = grown
        bindings.sources[name] = item.what
    bindings.loose.add(name)


def _why_run(item: _Item, name: str, bindings: Bindings) -> Why:
    def why() -> Fault:
        obvious = show_shape(bindings.axes[name]) == f"[*{name}]"
        return item.fault() if obvious else item.fault(bindings.told(f"*{name}"))

    return why


def _match_run(needs: Needs, item: _Item, name: str, run: Shape, bindings: Bindings) -> None:
    bound = bindings.axes.get(name)
    if bound is not None and f"*{name}" in bindings.loose:
        bindings.loose.remove(f"*{name}")
        stretch_to(needs, bound, run, _why_run(item, name, bindings))
    elif bound is not None:
        if bound == run:
            return
        why = _why_run(item, name, bindings)
        if item.what.startswith(RESULT) and _loses_run(bound, run):
            raise Violation(why())
        run = same_shape(needs, run, bound, why)
        if run == bound:
            return
    bindings.axes[name] = run
    bindings.sources[name] = item.what


def _loses_run(bound: Shape, run: Shape) -> bool:
    """Whether a signature's `*batch` was flattened or reduced, which is wrong for all but one rank."""
    _, open_run, _ = _split(bound)
    sizes, other, _ = _split(run)
    if open_run is None or open_run.name is None or other is not None:
        return False
    flattened = any(isinstance(size, Expr) and open_run.numel in size.symbols for size in sizes)
    return flattened or all(map(is_known, sizes))


def _stretch_run(needs: Needs, item: _Item, name: str, run: Shape, bindings: Bindings) -> None:
    bound = bindings.axes.get(name)
    why = _why_run(item, name, bindings)
    if bound is not None and f"*{name}" not in bindings.loose:
        stretch_to(needs, run, bound, why)
        return
    grown = run if bound is None else broadcast_shapes(needs, (bound, run), why)
    if grown != bound:
        bindings.axes[name] = grown
        bindings.sources[name] = item.what
    bindings.loose.add(f"*{name}")


def _match_expressions(
    needs: Needs, bindings: Bindings, evaluate: Callable[[Computed, Bindings], Dim]
) -> None:
    waiting, bindings.waiting = bindings.waiting, []
    for item, axis, size in waiting:
        if not axis.names <= bindings.sizes.keys():
            bindings.waiting.append((item, axis, size))
        elif not (axis.broadcast and size == 1):
            try:
                wanted = evaluate(axis, bindings)
            except PatternError as error:
                raise Violation(item.fault(str(error), *map(bindings.told, sorted(axis.names)))) from None
            _compare(needs, item, axis, size, wanted, bindings)
