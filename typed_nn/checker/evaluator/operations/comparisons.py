"""`==`, `<`, `is`, `in` and their kin."""

from __future__ import annotations

import ast
import math
import operator
from collections import deque
from collections.abc import Callable
from functools import reduce
from typing import Any

from typed_nn.checker.evaluator.calls import calls, tensor_calls
from typed_nn.checker.evaluator.operations import arithmetic, free_values, mappings, sequences, strings, truth
from typed_nn.checker.evaluator.syntax import size_tests
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import is_size, same
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Choice,
    Collection,
    Dict,
    Instance,
    Obj,
    OpenTuple,
    Value,
)
from typed_nn.checker.values.tuples import has_many, in_any_order, is_tuple
from typed_nn.checker.values.unknowns import Among, DataDependent, External, RandomFloat
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import ACCELERATOR, Device, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.claims import Cond, all_of, any_of, eq
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Expr

_RELATIONS: dict[type, tuple[str, str, Callable[[Any, Any], Value]]] = {
    ast.Eq: ("__eq__", "__eq__", operator.eq),
    ast.NotEq: ("__ne__", "__ne__", operator.ne),
    ast.Lt: ("__lt__", "__gt__", operator.lt),
    ast.LtE: ("__le__", "__ge__", operator.le),
    ast.Gt: ("__gt__", "__lt__", operator.gt),
    ast.GtE: ("__ge__", "__le__", operator.ge),
}
_FIRST_BEST = (("__lt__", math.inf), ("__gt__", -math.inf))  # `if loss < best`, the first time round.
_UNDECIDED = Reason(Cause.RUN_TIME, "a comparison that is not decided")


def compare(run: Run, relation: ast.cmpop, left: Value, right: Value) -> Value:
    kind = type(relation)
    if type(left) is Choice or type(right) is Choice:
        return flow.map_choice(
            flow.resolve(run, left),
            lambda a: flow.map_choice(flow.resolve(run, right), lambda b: compare(run, relation, a, b)),
        )
    if kind is ast.Is:
        return _identical(run, left, right)
    if kind is ast.IsNot:
        return truth.negation(_identical(run, left, right))
    if kind in (ast.In, ast.NotIn):
        found = truth.of(run, contains(run, right, left))
        return found if kind is ast.In else truth.negation(found)
    method, mirrored, _ = _RELATIONS[kind]
    for tensor, other, name in ((left, right, method), (right, left, mirrored)):
        if type(tensor) is Tensor and (isinstance(other, (Tensor, Unknown)) or arithmetic.is_number(other)):
            return tensor_calls.call_method(run, tensor, name, [other], {})
    left, right = mappings.plain_key(left), mappings.plain_key(right)
    sizes = free_values.as_size(left, right), free_values.as_size(right, left)
    if sizes[0] is not None and sizes[1] is not None:
        left, right = sizes
    size_tests.note_comparison(run, left, right)
    if kind in (ast.Eq, ast.NotEq):
        if left is right and isinstance(left, Unknown) and _is_test_for_nan(run.frame.node):
            return Unknown(left.reason)
        result = equal(run, left, right)
        return result if kind is ast.Eq else truth.negation(truth.of(run, result))
    return _ordered(run, kind, left, right)


def _is_test_for_nan(node: ast.AST | None) -> bool:
    """An unknown is equal to itself. But code that spells out `y == y` looks for NaN, often in a tensor."""
    return isinstance(node, ast.Compare) and ast.dump(node.left) == ast.dump(node.comparators[0])


def _identical(run: Run, left: Value, right: Value) -> flow.Test:
    if left is right:
        return True
    for unknown, other in ((left, right), (right, left)):
        if isinstance(unknown, Unknown):
            if other is None and isinstance(unknown, UnknownFloat):
                return False
            if other is None and unknown.free:
                return free_values.is_among(run, unknown, None)
            return (
                run.versions.part(unknown, ("is", other))
                if other is None or isinstance(other, (bool, Obj))
                else Unknown()
            )
        if isinstance(unknown, Cond) and isinstance(other, bool):
            return unknown if other else truth.negation(unknown)
    if type(left) is type(right) and isinstance(left, (DType, Device)):
        return _equal_dtypes_or_devices(left, right)
    if is_size(left) and is_size(right):
        return eq(left, right)
    # Whether an operator gave back its own argument is not tracked.
    return Unknown(_UNDECIDED) if type(left) is type(right) is Tensor else same(left, right)


def _equal_dtypes_or_devices(left: Value, right: Value) -> flow.Test:
    if isinstance(left, Device) and isinstance(right, Device):
        if left.kind is None or right.kind is None or left.joined(right).kind not in (None, "cpu"):
            return Unknown(_UNDECIDED)
        return bool(left == right)
    assert isinstance(left, DType) and isinstance(right, DType)
    return left.may_be(right) and (bool(left.exact and right.exact) or Unknown(_UNDECIDED))


def equal(run: Run, left: Value, right: Value) -> Value:
    if isinstance(left, (int, Expr)) and isinstance(right, (int, Expr)):
        return eq(left, right)
    if left is right and not isinstance(left, (Tensor, DType)):
        return True
    if type(left) is Choice or type(right) is Choice:
        return compare(run, ast.Eq(), left, right)
    if isinstance(left, External) and isinstance(right, External) and left.path == right.path:
        return "(" not in left.path or Unknown(_UNDECIDED)
    for unknown, other in ((left, right), (right, left)):
        if isinstance(unknown, Unknown):
            if unknown.free and (other is None or isinstance(other, str)):
                return free_values.is_among(run, unknown, other)
            if other is None or isinstance(other, (str, int, float, Obj)):
                return run.versions.part(unknown, ("==", other))
            return Unknown(unknown.reason)
        if isinstance(unknown, (Tensor, Cond)) or (isinstance(unknown, Expr) and isinstance(other, float)):
            return Unknown(_UNDECIDED)
    if isinstance(left, Instance) or isinstance(right, Instance):
        return _equal_instances(run, left, right)
    if isinstance(left, (DType, Device)) or isinstance(right, (DType, Device)):
        if type(left) is type(right):
            return _equal_dtypes_or_devices(left, right)
        if "cpu" in (left, right) and ACCELERATOR in (left, right):
            return False
        return (
            Unknown(_UNDECIDED) if isinstance(left, (str, type)) or isinstance(right, (str, type)) else False
        )
    if not _compare_like_lists(left, right):
        return Unknown(_UNDECIDED)
    if sequences.is_sequence(left) and sequences.is_sequence(right):
        if isinstance(left, Collection) != isinstance(right, Collection):
            return False
        return _equal_items(run, sequences.items_of(run, left), sequences.items_of(run, right))
    if isinstance(left, (Dict, Collection)) and isinstance(right, (Dict, Collection)):
        first, second = strings.constant(left), strings.constant(right)
        if type(first) is not type(second):
            return Unknown(_UNDECIDED)
        return Unknown(_UNDECIDED) if first is MISSING or second is MISSING else first == second
    return same(left, right) or (isinstance(left, (int, float)) and left == right)


def _compare_like_lists(left: Value, right: Value) -> bool:
    """Ranges, deques, dict views and iterators are all held as lists, but views compare as sets, say."""
    if not (isinstance(left, Collection) and isinstance(right, Collection)):
        return True
    first, second = (_builtin_list_class(one) for one in (left, right))
    return first is second and first in (list, range, deque)


def _builtin_list_class(collection: Collection) -> type | None:
    """A library's list, such as a config's, compares as Python's does."""
    cls = collection.store.get(sequences.CLASS)
    return None if collection.kind != "list" else cls if isinstance(cls, type) else list


def _equal_items(run: Run, left: tuple[Value, ...], right: tuple[Value, ...]) -> Value:
    run.budget.spend(1 + (len(left) >> 1))
    if has_many(left) or has_many(right):
        return same(left, right) or Unknown(_UNDECIDED)
    if len(left) != len(right):
        return False
    return _gathered([truth.of(run, equal(run, a, b)) for a, b in zip(left, right, strict=True)], every=True)


def _gathered(tests: list[flow.Test], *, every: bool) -> Value:
    """Whether `every` one of the tests holds, or else whether any does."""
    if not every and tests and all(isinstance(test, Among) for test in tests):
        return reduce(lambda left, right: truth.among_either(left, right) or Unknown(_UNDECIDED), tests)
    claims = [test for test in tests if isinstance(test, (bool, Cond))]
    claim = (all_of if every else any_of)(*claims)
    return claim if len(claims) == len(tests) or claim is (not every) else Unknown(_UNDECIDED)


def _equal_instances(run: Run, left: Value, right: Value) -> Value:
    """At least one side is an instance."""
    sides = [(one, other) for one, other in ((left, right), (right, left)) if isinstance(one, Instance)]
    for instance, other in sides:
        if instance.cls.find("__eq__") is not MISSING:
            return calls.call_method(run, instance, "__eq__", other)
    instance, other = sides[0]
    cls = instance.cls
    if cls.form == "enum":
        return bool(cls.builtins) and equal(run, instance.store["value"], other)
    by_fields = cls.form and isinstance(other, Instance)
    return Unknown(_UNDECIDED) if by_fields or cls.open or cls.builtins else False


def _ordered(run: Run, kind: type, left: Value, right: Value) -> Value:
    method, mirrored, relation = _RELATIONS[kind]
    if isinstance(left, (int, Expr)) and isinstance(right, (int, Expr)):
        return relation(left, right)
    first, second = strings.constant(left), strings.constant(right)
    if first is not MISSING and second is not MISSING and _compare_like_lists(left, right):
        try:
            return relation(first, second)
        except TypeError:
            return Unknown(_UNDECIDED)
    if isinstance(left, Instance) and left.cls.find(method) is not MISSING:
        return calls.call_method(run, left, method, right)
    ratios = arithmetic.as_ratio(left), arithmetic.as_ratio(right)
    if ratios[0] and ratios[1]:
        (a, b), (c, d) = ratios[0], ratios[1]
        if run.judge.decide(b * d > 0):
            return relation(a * d, c * b)
    for number, other, name in ((left, right, method), (right, left, mirrored)):
        is_draw = type(number) is RandomFloat and isinstance(other, (float, Unknown)) and other not in (0, 1)
        beats_infinity = type(number) is UnknownFloat and (name, other) in _FIRST_BEST
        if (
            isinstance(number, Unknown)
            and isinstance(other, (float, Unknown))
            and (is_draw or beats_infinity)
        ):
            return run.versions.part(number, (name, other), lambda: DataDependent(_UNDECIDED))
    if isinstance(left, Unknown) and isinstance(right, (int, float)):
        return run.versions.part(left, (method, right))
    return Unknown(_UNDECIDED)


def contains(run: Run, container: Value, item: Value) -> Value:
    if isinstance(container, Dict):
        return mappings.contains(run, container, item)
    if isinstance(container, str):
        return item in container if isinstance(item, str) else Unknown(_UNDECIDED)
    if isinstance(container, Instance) and container.cls.find("__contains__") is not MISSING:
        return calls.call_method(run, container, "__contains__", item)
    if isinstance(container, Unknown):
        return (
            run.versions.part(container, ("contains", item))
            if isinstance(item, str)
            else Unknown(container.reason)
        )
    if isinstance(container, Instance) and OPEN in container.store:
        return Unknown(_UNDECIDED)
    size_tests.note_comparison(run, item)
    if not (isinstance(container, (Collection, OpenTuple)) or is_tuple(container)):
        return Unknown()
    members = in_any_order(sequences.consume(run, container))
    return _gathered([_matches(run, item, member) for member in members], every=False)


def _matches(run: Run, item: Value, member: Value) -> flow.Test:
    return Unknown() if isinstance(member, Many) else truth.of(run, equal(run, item, member))
