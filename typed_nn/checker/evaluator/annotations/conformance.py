"""Checks a value against a type, and lets the type fill in what is unknown of the value.

The type and the value are walked together, through tuples, lists, dicts and records, to pairs of a pattern
and a tensor. All pairs are then matched at once, so a formula may use a name that a later argument binds.
"""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.checker.evaluator.annotations import generics, hints, scale_factors, symbolic_inputs
from typed_nn.checker.evaluator.operations import mappings, sequences
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import display, type_values
from typed_nn.checker.values.joining import are_sizes, is_size
from typed_nn.checker.values.objects import (
    MISSING,
    Applied,
    Class,
    Collection,
    Dict,
    Instance,
    OpenTuple,
    Shaped,
    Value,
    Variable,
)
from typed_nn.checker.values.tuples import Record, has_many, is_tuple, one_of, tuple_like
from typed_nn.rules import matching
from typed_nn.rules.layers import LAYER_TYPES, SCALE_FACTOR, Unstated
from typed_nn.rules.matching import Bindings
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.patterns import AxisPattern, Fixed, Named, Pattern, PatternError, Variadic
from typed_nn.shapes.sizes import Dim, is_known

_Pair = tuple[str, Pattern, Tensor]
_Union = tuple[str, list[Value], Value]


def check(run: Run, claims: Sequence[tuple[str, Value, Value]], bindings: Bindings) -> list[_Pair]:
    """Check each (what, type, value) under one set of bindings, and give the pairs met. Raises Violation."""
    pairs: list[_Pair] = []
    unions: list[_Union] = []
    for what, wanted, value in claims:
        _Gatherer(run, bindings, pairs, unions).gather(what, wanted, value)
    run.judge.unchecked += sum(_is_rank_open(pattern, value, bindings) for _, pattern, value in pairs)
    run.judge.names.take_operands(value for _, _, value in pairs)
    matching.match_all(run.judge, pairs, bindings)
    for what, members, value in unions:
        _check_to_one_of(run, what, members, value, bindings)
    return pairs


def needs_tensors(wanted: Value) -> bool:
    """Whether a type promises shapes, and None is no value of it."""
    members = type_values.members_of_union(wanted) or (wanted,)
    return all(any(type_values.shaped_parts(member)) for member in members)


def _is_rank_open(pattern: Pattern, value: Tensor, bindings: Bindings) -> bool:
    """Whether the pattern says how many axes there are, while the value does not."""
    run = next((size for size in value.shape if type(size) is Axes and not size.name), None)
    if run is None:
        return False
    name = next((axis.name or "" for axis in pattern.axes if type(axis) is Variadic), None)
    return name is None or run not in bindings.axes.get(name, (run,))


class _Gatherer:
    """Pairs the tensors in a value with their patterns."""

    def __init__(self, run: Run, bindings: Bindings, pairs: list[_Pair], unions: list[_Union]) -> None:
        self.run = run
        self.bindings = bindings
        self.pairs = pairs
        self.unions = unions

    def gather(self, what: str, wanted: Value, value: Value) -> None:
        value = flow.collapse(self.run, value)
        if isinstance(wanted, Shaped) and isinstance(value, Tensor):
            self.pairs.append((what, wanted.pattern, value))
        elif isinstance(wanted, Variable) and not wanted.variadic:
            size = value.size if type(value) is Unknown else value
            if is_size(size):
                _check_sizes(
                    self.run, what, (Named(wanted.name),), (size,), self.bindings, (wanted.name, size)
                )
        elif isinstance(value, Unknown):
            self.run.judge.unchecked += any(type_values.shaped_parts(wanted))
        elif isinstance(wanted, Applied) and value is not None:
            self._gather_applied(what, wanted, value)
        elif isinstance(wanted, Class) and wanted.form == "typeddict" and isinstance(value, Dict):
            self._gather_fields(what, hints.declared(self.run, wanted), value)
        else:
            self._note_other_kind(wanted)

    def _note_other_kind(self, wanted: Value) -> None:
        """That a value is no tensor or no pair is for a type checker to say, but it proves no result."""
        self.run.judge.unchecked += self.run.judge.mode == "result" and needs_tensors(wanted)

    def _gather_fields(self, what: str, types: dict[str, Value], value: Dict | Record) -> None:
        for name, field in types.items():
            if isinstance(value, Dict):
                self.gather(f"{what}[{name!r}]", field, mappings.lookup(self.run, value, name))
            elif name in value.names:
                self.gather(f"{what}.{name}", field, value[value.names.index(name)])

    def _gather_applied(self, what: str, wanted: Applied, value: Value) -> None:
        origin, args = wanted.origin, wanted.args
        if origin == "Union":
            fitting = [member for member in args if _is_of_kind(member, value)]
            if len(fitting) == 1:
                self.gather(what, fitting[0], value)
            elif fitting and all(hints.has_shapes(self.run, member) for member in fitting):
                self.unions.append((what, fitting, value))
            elif not fitting:
                self._note_other_kind(wanted)
        elif isinstance(origin, Class):
            if isinstance(value, Instance):
                _check_instance(self.run, what, origin, args, value, self.bindings)
            elif isinstance(value, (Dict, Record)) and origin.form in ("namedtuple", "typeddict"):
                self._gather_fields(what, hints.fields(self.run, origin, args), value)
        elif origin is dict and isinstance(value, Dict):
            for pair in mappings.pairs(self.run, value):
                key, item = sequences.items_of(self.run, one_of(pair))
                self.gather(f"{what}[{key!r}]", args[-1], item)
        elif origin in (tuple, list, "Iterator") and (
            is_tuple(value) or isinstance(value, (Collection, OpenTuple))
        ):
            items = sequences.items_of(self.run, value)
            if origin is not tuple or ... in args:
                args = args[:1] * len(items)
            elif has_many(items) or len(items) != len(args):
                self._note_other_kind(wanted)
                return
            for index, (item_type, item) in enumerate(zip(args, items, strict=True)):
                self.gather(f"{what}[{index}]", item_type, one_of(item))
        elif isinstance(value, Tensor) and origin != "Iterator":
            self._note_other_kind(wanted)


def _is_of_kind(member: Value, value: Value) -> bool:
    """Whether a member of a union could be the type of the value, shapes aside."""
    origin = member.origin if isinstance(member, Applied) else member
    if isinstance(member, Shaped):
        return isinstance(value, Tensor) and member.pattern.library in (None, value.library)
    if origin in (tuple, list, dict, "Iterator", int, float, bool, str, None):
        return not isinstance(value, Tensor) and origin in (tuple, list, dict, "Iterator")
    return True


def _check_to_one_of(run: Run, what: str, members: list[Value], value: Value, bindings: Bindings) -> None:
    facts, refusals = run.path.facts, []
    for member in members:
        try:
            check(run, [(what, member, value)], bindings.copy())
        except Violation as violation:
            refusals.append(violation)
        run.path.facts = facts
        if len(refusals) < len(members) and members.index(member) == len(refusals):
            check(run, [(what, member, value)], bindings)
            return
    wanted = " | ".join(
        str(shaped.pattern) for member in members for shaped in type_values.shaped_parts(member)
    )
    raise type(refusals[0])(
        Fault(matching.mismatch(what, wanted, display.show(value)), code=refusals[0].fault.code)
    )


def _check_sizes(
    run: Run,
    what: str,
    axes: tuple[AxisPattern, ...],
    sizes: Shape,
    bindings: Bindings,
    shown: tuple[object, object],
) -> None:
    """Check plain sizes against a pattern. `shown` is the type and the value, as a finding names them."""
    try:
        matching.match_all(run.judge, [(what, Pattern(axes), Tensor(sizes))], bindings)
    except Violation as violation:
        text = matching.mismatch(what, f"{shown[0]}{bindings.look_alikes(Pattern(axes), sizes)}", shown[1])
        raise type(violation)(violation.fault._replace(text=text)) from None


def _check_instance(
    run: Run, what: str, cls: Class, args: tuple[Value, ...], value: Instance, bindings: Bindings
) -> None:
    given = [hints.size_patterns(argument) if is_size_type(argument) else () for argument in args]
    shown_type = f"{cls.name}[{', '.join(' x '.join(map(str, axes)) or '...' for axes in given)}]"
    if hints.is_sized_layer(cls):
        if not value.cls.extends_stub(cls.name):
            return
        kind = LAYER_TYPES[cls.name]
        if len(given) >= len(kind.required):
            left_out = kind.optional[len(given) - len(kind.required) :]
            defaults = [default for _, default in left_out if not isinstance(default, Unstated)]
            given += [given[0] if default is None else (Fixed(default),) for default in defaults]
        actual: list[Value] = [value.store.get(name) for name in kind.parameters]
        shown = display.show(value) or value.cls.name
        if SCALE_FACTOR in kind.parameters:
            shown_type = f"{cls.name}[{', '.join(map(scale_factors.spelling, args))}]"
            actual = [scale_factors.whole_as_int(flow.collapse(run, setting)) for setting in actual]
            if any(map(scale_factors.contradicts, args, actual)):
                raise Violation(Fault(matching.mismatch(what, shown_type, shown)))
    else:
        actual = list(map(generics.sizes_of(run, value, cls).get, cls.type_variables))
        shown = f"{cls.name}[{', '.join('?' if size is None else str(size) for size in actual)}]"
    for axes, size in zip(given, actual, strict=False):
        sizes = tuple(size) if is_tuple(size) else (size,)
        axes, sizes = (
            axes * (len(sizes) if len(axes) == 1 else 1),
            sizes * (len(axes) if len(sizes) == 1 else 1),
        )
        if axes and are_sizes(sizes):
            _check_sizes(run, what, axes, tuple(sizes), bindings, (shown_type, shown))


def is_size_type(argument: Value) -> bool:
    """The user's own generics also take other types, so what spells no size is no mistake here."""
    if isinstance(argument, Applied) and argument.origin is tuple:
        return all(map(is_size_type, argument.args))
    is_literal = isinstance(argument, Applied) and argument.origin == "Literal"
    if not is_literal and not isinstance(argument, (int, str, Variable)):
        return False
    try:
        hints.size_patterns(argument)
    except PatternError:
        return False
    return True


def refined(run: Run, wanted: Value, value: Value, bindings: Bindings) -> Value:
    """The value, with what the type knows better."""
    if value is MISSING or not hints.has_shapes(run, wanted) or isinstance(wanted, Variable):
        return value
    if isinstance(value, Unknown):
        is_optional = None in type_values.members_of_union(wanted)
        return value if is_optional else symbolic_inputs.InputBuilder(run, bindings).make(wanted, "")
    if members := type_values.members_of_union(wanted):
        fitting = [member for member in members if _is_of_kind(member, value)]
        return refined(run, fitting[0], value, bindings) if len(fitting) == 1 else value
    if isinstance(wanted, Shaped) and isinstance(value, Tensor):
        return _refined_tensor(run, wanted, value, bindings)
    types = wanted.args if isinstance(wanted, Applied) and wanted.origin is tuple else (...,)
    if ... not in types and is_tuple(value) and len(value) == len(types):
        return tuple_like(value, [refined(run, *pair, bindings) for pair in zip(types, value, strict=True)])
    return value


def _refined_tensor(run: Run, wanted: Shaped, value: Tensor, bindings: Bindings) -> Tensor:
    pattern = wanted.pattern
    dtype = DType(value.dtype.names & pattern.dtype.names or value.dtype.names)
    shape = value.shape
    if not display.is_whole(value) and not any(axis.broadcast for axis in pattern.axes):
        shape = _better_shape(shape, symbolic_inputs.InputBuilder(run, bindings).tensor(wanted).shape)
    if (shape, dtype) == (value.shape, value.dtype):
        return value
    layout = value.layout if shape == value.shape else None
    return Tensor(shape, dtype, value.device, value.library, role=value.role, layout=layout)


def _better_shape(seen: Shape, promised: Shape) -> Shape:
    def is_vague(size: Dim | Axes) -> bool:
        return not size.name if isinstance(size, Axes) else not is_known(size)

    if [type(size) is Axes for size in seen] == [type(size) is Axes for size in promised]:
        return tuple(b if is_vague(a) and not is_vague(b) else a for a, b in zip(seen, promised, strict=True))
    if not any(isinstance(size, Axes) and is_vague(size) for size in seen):
        return seen
    tail = []
    for mine, theirs in zip(reversed(seen), reversed(promised), strict=False):
        if isinstance(mine, Axes) or isinstance(theirs, Axes):
            break
        tail.append(theirs if is_vague(mine) else mine)
    return (*promised[: len(promised) - len(tail)], *reversed(tail))
