"""Where the evaluator meets the rules: operators, and the attributes and methods of tensors.

`apply` splits a call on the choices among its arguments, turns values into the plain forms that rules take,
and calls the rule with the run's judge. A violation becomes a finding, and an undecided result an unknown.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TypeAlias, assert_never, cast

from typed_nn.checker import limits
from typed_nn.checker.diagnostics import coverage, findings
from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.calls import calls, rank_trials
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import attributes, classes, mappings
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import display
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Atom,
    Bound,
    Choice,
    Class,
    Collection,
    Constant,
    Dict,
    Function,
    Instance,
    Keywords,
    Marker,
    Native,
    OpenTuple,
    Routine,
    Value,
    by_name,
)
from typed_nn.checker.values.operators import Operator, Overload
from typed_nn.checker.values.tuples import ManyAxes, as_items, is_tuple, make_tuple, tuple_like
from typed_nn.checker.values.unknowns import External, reason_of
from typed_nn.rules import layouts
from typed_nn.rules.basics import MOST_AXES
from typed_nn.rules.needs import Undecided, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.torch import inplace
from typed_nn.rules.values import Device, Fields, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Expr, Traced

_NUMBERS = frozenset({int, Traced})
_AS_THEY_ARE = _NUMBERS | frozenset({bool, float, str, type(None), Unknown})
_TakenAsTheyAre: TypeAlias = Constant | Expr | Unknown | DType | Device | type
_NESTING = 12
_LARGEST_SIZE = 2**63


def _plain(run: Run, value: Value, depth: int = _NESTING) -> object:
    """A value as rules take it."""
    if isinstance(value, Tensor):
        return run.versions.current(value)
    if isinstance(value, _TakenAsTheyAre):
        return value
    if not depth or isinstance(value, Cond):
        return run.unknown(Cause.RUN_TIME, "a condition on sizes")
    if isinstance(value, (tuple, OpenTuple)):
        items = value.items if isinstance(value, OpenTuple) else as_items(value)
        return tuple([_plain(run, item, depth - 1) for item in items])
    if isinstance(value, Collection):
        run.budget.spend(1 + (len(value.items) >> 3))
        return [_plain(run, item, depth - 1) for item in value.items]
    if isinstance(value, Many):
        return (
            value.axes
            if isinstance(value, ManyAxes)
            else Many(_plain(run, value.item, depth - 1), value.count)
        )
    if isinstance(value, slice):
        return slice(*(_plain(run, part, depth - 1) for part in (value.start, value.stop, value.step)))
    if isinstance(value, Choice):
        return _plain(run, flow.collapse(run, value), depth - 1)
    if isinstance(value, Dict):
        entries = mappings.entries(value)
        return (
            value if OPEN in entries else {key: _plain(run, item, depth - 1) for key, item in entries.items()}
        )
    if isinstance(value, Instance):
        if isinstance(convert := value.cls.find("__array__"), Function) and convert.module.stub:
            return _plain(run, calls.call(run, convert, [value], {}), depth - 1)
        return mappings.plain_key(value)
    if not isinstance(value, (Atom, Routine)):
        assert_never(value)
    return value


def _could_exist(tensor: Tensor) -> bool:
    for size in tensor.shape:
        if isinstance(size, int) and size > _LARGEST_SIZE:
            return False
    return len(tensor.shape) <= MOST_AXES


def adopted(run: Run, result: object) -> Value:
    """A rule's result as the evaluator holds it."""
    if type(result) is Tensor:
        return result if _could_exist(result) else run.unknown(Cause.LIMIT, "a tensor larger than any can be")
    if type(result) is Unknown and result.reason.text and not result.reason.node:
        return Unknown(run.reason(*result.reason[:2])) if result.reason.cause is Cause.RUN_TIME else result
    if isinstance(result, list):
        return run.new_list(tuple([adopted(run, item) for item in result]))
    if type(result) is tuple or isinstance(result, Fields):
        items = tuple([adopted(run, item) for item in result])
        return tuple_like(result, items) if isinstance(result, Fields) else make_tuple(items)
    if type(result) is Many:
        return Many(adopted(run, result.item), result.count)
    if isinstance(result, Axes):
        return ManyAxes(result)
    if isinstance(result, dict):
        return Dict(run.heap, {key: adopted(run, item) for key, item in result.items()})
    return UnknownFloat() if isinstance(result, float) and math.isnan(result) else cast("Value", result)


def apply(run: Run, operator: Operator, args: list[Value], kwargs: Keywords, splits: int = 2) -> Value:
    if splits and (Choice in map(type, args) or Choice in map(type, kwargs.values())):
        for key, value in (*enumerate(args), *kwargs.items()):
            if type(choice := flow.resolve(run, value)) is Choice:
                return flow.each(
                    run, choice, partial(_apply_with, run, operator, args, kwargs, splits - 1, key)
                )
    judge = run.judge
    unchecked = judge.unchecked
    run.diagnostics.operations += 1
    try:
        if OPEN in kwargs:
            raise Undecided(f"the keywords of {operator.name} are not known")
        plain_args = [value if type(value) in _AS_THEY_ARE else _plain(run, value) for value in args]
        plain_kwargs = {name: _plain(run, value) for name, value in by_name(kwargs).items()} if kwargs else {}
        if judge.mode != "any":
            judge.names.take_operands(args)
        result = adopted(run, _call_rule(run, operator, plain_args, plain_kwargs))
        coverage.note_rule(run, judge.operands, result, judge.unchecked == unchecked)
    except Violation as violation:
        return findings.fail(run, violation)
    except Undecided as undecided:
        if fault := hooks.operator_refused(operator, args):
            return findings.fail(run, Violation(fault))
        run.diagnostics.gaps += 1
        first = next((value for value in args if type(value) is Unknown), None)
        result = Unknown(reason_of(first, run.reason(Cause.RUN_TIME, str(undecided))))
        coverage.note_rule(run, [*args, *kwargs.values()], result, is_decided=False)
    if judge.mode != "any" and type(result) is Tensor:
        judge.names.note_result(result)
    if _shows_a_shape(result):
        run.earn(limits.SHAPE_REWARD)
    if "out" in kwargs:
        hold_result(run, kwargs["out"], result)
    return result


def hold_result(run: Run, out: Value, result: Value) -> None:
    """The tensors that are passed as `out` are resized to fit."""
    if isinstance(out, Tensor):
        run.versions.replace(out, result)
    for position, one in enumerate(out if is_tuple(out) else ()):
        hold_result(run, one, result[position] if is_tuple(result) and position < len(result) else None)


def _call_rule(run: Run, operator: Operator, args: Sequence[object], kwargs: dict[str, object]) -> object:
    judge, unchecked = run.judge, run.judge.unchecked
    if not judge.scenario or not judge.scenario.asks:
        return _applied(run, operator, *operator.choose(args, kwargs), args, kwargs)
    judge.scenario.operations += 1
    overload, keywords = operator.choose(args, kwargs)
    try:
        result = _applied(run, operator, overload, keywords, args, kwargs)
    except Undecided:
        rank_trials.ask(judge.scenario, overload, keywords, is_lost=True)
        raise
    except Violation:
        judge.scenario.blames.append(rank_trials.arguments_in(judge.scenario, keywords))
        raise
    is_lost = judge.unchecked > unchecked or rank_trials.lost_in(result) > 0
    rank_trials.ask(judge.scenario, overload, keywords, is_lost=is_lost)
    return result


def _applied(
    run: Run,
    operator: Operator,
    overload: Overload,
    keywords: dict[str, object],
    args: Sequence[object],
    kwargs: dict[str, object],
) -> object:
    result = operator.apply(run.judge, overload, keywords, kwargs.get("out"))
    if kwargs.get("out") is not None:
        return result
    application = hooks.Application(operator.name, overload.rule, keywords, args, kwargs)
    hooks.operator_applied(run, application, result)
    return (type(result) is Tensor and hooks.operand_returned(application, result)) or result


def _apply_with(
    run: Run,
    operator: Operator,
    args: list[Value],
    kwargs: Keywords,
    splits: int,
    key: int | str | Marker,
    value: Value,
) -> Value:
    """Apply an operator with the argument at a position or keyword replaced."""
    if not isinstance(key, int):
        return apply(run, operator, args, {**kwargs, key: value}, splits)
    return apply(run, operator, [*args[:key], value, *args[key + 1 :]], kwargs, splits)


def _shows_a_shape(result: Value) -> bool:
    for item in result if is_tuple(result) else (result,):
        if (
            type(item) is Tensor
            and item.shape
            and (_NUMBERS.issuperset(map(type, item.shape)) or display.is_whole(item))
        ):
            return True
    return False


@lru_cache(maxsize=4096)
def _about_method(library: str, name: str) -> tuple[str, bool]:
    """Its key in the registry, and whether it works in place."""
    return f"{library}:{name}", registry.ARRAYS[library].works_in_place(name)


def attribute(run: Run, tensor: Tensor, name: str) -> Value:
    key, in_place = _about_method(tensor.library, name)
    if getter := registry.GETTERS.get(key):
        return getter(run, tensor)
    if native := registry.KNOWN.get(key):
        return Bound(native, tensor)
    cls = classes.tensor_class(run, tensor)
    if isinstance(cls, Class) and (found := cls.find(name)) is not MISSING:
        if in_place:
            return Bound(Bound(_CHANGING, found), tensor)
        return attributes.bind(run, found, tensor, cls)
    function = imports.named(run, tensor.library, name)
    if isinstance(function, External) and in_place:
        return Bound(Bound(_IN_PLACE, attribute(run, tensor, name[:-1])), tensor)
    if isinstance(function, (External, DType)):
        return External(f"{tensor.library}.{registry.ARRAYS[tensor.library].class_name}.{name}")
    return Bound(function, tensor)


def _changing(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """Call a method whose result is what its tensor becomes."""
    method, tensor, *rest = args
    assert isinstance(tensor, Tensor)
    failures = run.diagnostics.faults
    result = calls.call(run, method, [tensor, *rest], kwargs)
    run.versions.replace(tensor, tensor if result is None or run.diagnostics.faults > failures else result)
    return run.versions.current(tensor)


def _in_place(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """Call the plain form of an in-place method. Its result must fit the tensor."""
    method, tensor, *rest = args
    assert isinstance(tensor, Tensor)
    result = calls.call(run, method, rest, kwargs)
    if isinstance(method, External):
        run.versions.replace(tensor, result)  # Nothing says that it keeps the shape.
    elif isinstance(result, Tensor):
        try:
            inplace.fits(run.judge, tensor, result)
        except Violation as violation:
            findings.fail(run, violation)
        except Undecided:
            run.diagnostics.gaps += 1
    now = run.versions.current(tensor)
    trait = result.layout.trait if isinstance(result, Tensor) else None
    run.versions.replace(tensor, now.with_layout(layouts.refilled(now.layout, trait)))
    return run.versions.current(tensor)


_CHANGING = Native("in place", _changing, raw=True)
_IN_PLACE = Native("in place", _in_place, raw=True)


def call_method(run: Run, tensor: Tensor, name: str, args: list[Value], kwargs: Keywords) -> Value:
    result = calls.call(run, attribute(run, tensor, name), args, kwargs)
    if name == "__setitem__":
        run.versions.replace(tensor, tensor)
    return result


def binary(run: Run, name: str, left: Value, right: Value, in_place: bool) -> Value:
    if not isinstance(left, Tensor):
        assert isinstance(right, Tensor)
        return call_method(run, right, f"__r{name}__", [left], {})
    in_place = in_place and not (registry.ARRAYS[left.library].scalars_are_values and left.rank == 0)
    if not in_place or name == "matmul":
        return call_method(run, left, f"__{name}__", [right], {})
    cls = classes.tensor_class(run, left)
    if isinstance(cls, Class) and cls.find(f"__i{name}__") is not MISSING:
        call_method(run, left, f"__i{name}__", [right], {})
        run.versions.replace(left, left)
        return run.versions.current(left)
    return _in_place(run, [attribute(run, left, f"__{name}__"), left, right], {})
