"""Binary and unary operators."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls, havoc, tensor_calls
from typed_nn.checker.evaluator.operations import free_values, mappings, sequences, strings
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.joining import any_item, is_size
from typed_nn.checker.values.objects import MISSING, Choice, Collection, Dict, Instance, Origin, Value
from typed_nn.checker.values.unknowns import Member, Ratio, size_of
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.claims import Cond, all_of, any_of
from typed_nn.shapes.sizes import Dim, Expr, Role, maximum, origin_of, power, unknown_size, with_origin

_OPERATORS: dict[type, tuple[str, Callable[[Any, Any], Value]]] = {
    ast.Add: ("add", operator.add),
    ast.Sub: ("sub", operator.sub),
    ast.Mult: ("mul", operator.mul),
    ast.Div: ("truediv", operator.truediv),
    ast.FloorDiv: ("floordiv", operator.floordiv),
    ast.Mod: ("mod", operator.mod),
    ast.Pow: ("pow", operator.pow),
    ast.MatMult: ("matmul", operator.matmul),
    ast.BitAnd: ("and", operator.and_),
    ast.BitOr: ("or", operator.or_),
    ast.BitXor: ("xor", operator.xor),
    ast.LShift: ("lshift", operator.lshift),
    ast.RShift: ("rshift", operator.rshift),
}
_Operand: TypeAlias = int | float | Expr | Unknown
_UNARY: dict[type, str] = {ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__"}
_ON_SIZES = frozenset({ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.Pow})
_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
_LARGEST_DENOMINATOR = 1024  # Floats such as 0.25 are exact; with 0.1, rounding could differ from Python's.


def is_number(value: Value) -> bool:
    return isinstance(value, (int, float, Expr, UnknownFloat))


def is_measured(value: Value) -> bool:
    origin = origin_of(value) if isinstance(value, (int, Expr)) else None
    return isinstance(origin, Origin) and origin.measured


def binary(run: Run, kind: type, left: Value, right: Value, *, in_place: bool = False) -> Value:
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return _traced(run, kind, left, right, _on_constants(kind, left, right))
    left, right = mappings.plain_key(flow.resolve(run, left)), mappings.plain_key(flow.resolve(run, right))
    if type(left) is Choice:
        return flow.each(run, left, lambda one: binary(run, kind, one, right, in_place=in_place))
    if type(right) is Choice:
        return flow.each(run, right, lambda one: binary(run, kind, left, one, in_place=in_place))
    if kind is ast.BitOr and isinstance(left, Dict) and (in_place or not isinstance(right, Instance)):
        merged = left if in_place else mappings.copy(run, left)
        mappings.update(run, merged, right)
        return merged
    name = _OPERATORS[kind][0]
    if isinstance(left, Instance) or isinstance(right, Instance):
        return _on_instances(run, name, left, right, in_place)
    if type(left) is Tensor or type(right) is Tensor:
        return tensor_calls.binary(run, name, left, right, in_place)
    if is_number(left) and is_number(right):
        return _traced(run, kind, left, right, _on_numbers(run, kind, left, right))
    if kind is ast.BitOr and (type_values.is_type(left) or type_values.is_type(right)):
        return type_values.union(left, right)
    if isinstance(left, (Cond, bool)) and isinstance(right, (Cond, bool)) and kind in (ast.BitAnd, ast.BitOr):
        return (all_of if kind is ast.BitAnd else any_of)(left, right)
    if isinstance(left, str) or (isinstance(right, str) and not sequences.is_sequence(left)):
        return _on_strings(kind, left, right)
    if sequences.is_sequence(left) or sequences.is_sequence(right):
        return _on_sequences(run, kind, left, right, in_place)
    if isinstance(left, Collection) and not in_place and (members := _on_sets(kind, left, right)) is not None:
        return sequences.new_set(run, members, is_frozen=sequences.CLASS in left.store)
    if in_place and isinstance(left, Collection):
        havoc.reachable(run, left)
        return left
    return _on_unknowns(run, kind, left, right)


def _not_followed(run: Run) -> Unknown:
    return run.unknown(Cause.NOT_FOLLOWED, "an operator that is not followed")


def _on_sets(kind: type, left: Collection, right: Value) -> tuple[Value, ...] | None:
    if kind not in (ast.BitOr, ast.BitAnd, ast.BitXor, ast.Sub) or not isinstance(right, Collection):
        return None
    both = left.items + right.items
    if left.kind != "set" or right.kind != "set" or not all(map(mappings.is_key, both)):
        return None
    members = cast("set[Value]", _OPERATORS[kind][1](set(left.items), set(right.items)))
    return tuple([one for one in dict.fromkeys(both) if one in members])


def _traced(run: Run, kind: type, left: Value, right: Value, result: Value) -> Value:
    """A size that arithmetic gives remembers where that happened, and from what."""
    frame = run.frame
    if not is_size(result) or frame.module.stub:
        return result
    measured = kind is ast.Mod or is_measured(left) or is_measured(right)
    formula = (
        (kind, left, right) if kind in (ast.Mult, ast.FloorDiv) and is_size(left) and is_size(right) else None
    )
    return with_origin(result, Origin(frame.module.path, frame.node, None, measured, "", (), formula))


def _on_constants(kind: type, left: float, right: float) -> Value:
    grows = kind is ast.LShift or (kind is ast.Pow and abs(left) > 1)
    if grows and isinstance(right, int) and isinstance(left, int) and right > limits.INTEGER_BITS:
        return unknown_size(axis=False)
    try:
        result = _OPERATORS[kind][1](left, right)
    except (ArithmeticError, TypeError, ValueError):
        return Unknown(Reason(Cause.RAISES, "arithmetic that fails"))
    if isinstance(result, int) and result.bit_length() > limits.INTEGER_BITS:
        return unknown_size(axis=False)
    return Unknown(Reason(Cause.NOT_FOLLOWED, "a complex number")) if isinstance(result, complex) else result


def _on_numbers(run: Run, kind: type, left: Value, right: Value) -> Value:
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return _on_constants(kind, left, right)
    if isinstance(left, (int, Expr)) and isinstance(right, (int, Expr)) and kind is not ast.Div:
        left, right = (int(size) if isinstance(size, bool) else size for size in (left, right))
        return _on_sizes(run, kind, left, right)
    first, second = as_ratio(left), as_ratio(right)
    if first is None or second is None:
        return free_values.float_formula(run, _SIGNS.get(kind, kind.__name__), left, right)
    (a, b), (c, d) = first, second
    if kind is ast.Mult:
        return Ratio(a * c, b * d)
    if kind is ast.Div and c != 0:
        return Ratio(a * d, b * c)
    if kind in (ast.Add, ast.Sub):
        return Ratio(a * d + c * b if kind is ast.Add else a * d - c * b, b * d)
    return Ratio((a * d) // (b * c), 1) if kind is ast.FloorDiv and c != 0 else UnknownFloat()


def _on_sizes(run: Run, kind: type, left: Dim, right: Dim) -> Value:
    if kind in (ast.LShift, ast.RShift):
        return _on_sizes(run, ast.Mult if kind is ast.LShift else ast.FloorDiv, left, power(2, right))
    if kind not in _ON_SIZES:
        return unknown_size(axis=False)
    if kind is ast.Pow:
        return UnknownFloat() if isinstance(right, int) and right < 0 else power(left, right)
    if kind in (ast.FloorDiv, ast.Mod):
        if right == 0:
            return run.unknown(Cause.RAISES, "a division by zero")
        return run.judge.simplify(left // right if kind is ast.FloorDiv else left % right)
    return _OPERATORS[kind][1](left, right)


def as_ratio(number: Value) -> tuple[Dim, Dim] | None:
    if isinstance(number, Ratio):
        return number.numerator, number.denominator
    if isinstance(number, Expr):
        return number, 1
    if isinstance(number, (int, float)) and math.isfinite(number):
        numerator, denominator = number.as_integer_ratio()
        return (numerator, denominator) if denominator <= _LARGEST_DENOMINATOR else None
    return None


def _on_unknowns(run: Run, kind: type, left: Value, right: Value) -> Value:
    """An unknown may be a tensor or a list, so it stays unknown. Should it be a size, the formula is kept."""
    unknown = next((operand for operand in (left, right) if isinstance(operand, Unknown)), None)
    if unknown is None:
        return _not_followed(run)
    if not (isinstance(left, _Operand) and isinstance(right, _Operand)):
        return Unknown(unknown.reason)
    sign = _SIGNS.get(kind, kind.__name__)
    free = free_values.derived(sign, left, right)
    fractional = kind is ast.Div or any(
        isinstance(operand, (float, UnknownFloat)) for operand in (left, right)
    )
    if fractional or kind not in _ON_SIZES:
        scalar = fractional and all(is_number(one) or _is_setting(size_of(one)) for one in (left, right))
        return (
            free_values.float_formula(run, sign, left, right)
            if scalar
            else Unknown(unknown.reason, free=free)
        )
    size = _on_sizes(
        run, kind, *(int(one) if isinstance(one, int) else size_of(one) for one in (left, right))
    )
    return Unknown(unknown.reason, size, free=free) if is_size(size) else Unknown(unknown.reason)


def _is_setting(size: Dim) -> bool:
    """Whether this is a constructor's argument, or arithmetic on those: a number, in a formula."""
    return isinstance(size, int) or all(symbol.role is Role.CONSTRUCTOR for symbol in size.symbols)


def _on_instances(run: Run, name: str, left: Value, right: Value, in_place: bool) -> Value:
    attempts = [(left, f"__i{name}__", right)] * in_place + [
        (left, f"__{name}__", right),
        (right, f"__r{name}__", left),
    ]
    for receiver, method, operand in attempts:
        if isinstance(receiver, Instance) and receiver.cls.find(method) is not MISSING:
            return calls.call_method(run, receiver, method, operand)
    if in_place and isinstance(left, Collection) and name == "add":
        return _on_sequences(run, ast.Add, left, right, in_place)
    return _not_followed(run)


def _on_strings(kind: type, first: Value, second: Value) -> Value:
    left, right = strings.constant(first), strings.constant(second)
    if left is MISSING or right is MISSING:
        return strings.unknown_text()
    if kind is ast.Mult and any(
        isinstance(count, int) and count > limits.SEQUENCE_LENGTH for count in (left, right)
    ):
        return strings.unknown_text()
    if kind is ast.Mod and not (isinstance(left, str) and strings.is_modest(left)):
        return strings.unknown_text()
    try:
        text = _OPERATORS[kind][1](left, right)
    except (TypeError, ValueError, KeyError, OverflowError):
        return strings.unknown_text()
    return text if isinstance(text, str) and len(text) <= limits.STRING_LENGTH else strings.unknown_text()


def _on_sequences(run: Run, kind: type, left: Value, right: Value, in_place: bool) -> Value:
    extends = in_place and isinstance(left, Collection)
    model, other = (left, right) if extends or sequences.is_sequence(left) else (right, left)
    if kind is ast.Add and (extends or sequences.is_sequence(other) or type(other) is Unknown):
        items = sequences.items_of(run, left) + sequences.consume(run, right)
    elif kind is ast.Mult and (isinstance(other, (int, Expr)) or type(other) in (Unknown, Member)):
        count = other if isinstance(other, int) else size_of(other)
        items = _repeated(run, sequences.items_of(run, model), count)
    else:
        havoc.reachable(run, left if extends else None)
        return _not_followed(run)
    items = sequences.bounded(items)
    if isinstance(model, Collection) and (extends or sequences.MOST_KEPT in model.store):
        target = model if extends else sequences.copy(run, model)
        sequences.refill(run, target, items)
        return target
    return sequences.rebuilt(run, model, items)


def _repeated(run: Run, items: tuple[Value, ...], count: Dim) -> tuple[Value, ...]:
    if not items:
        return ()
    if isinstance(count, int) and count * len(items) <= limits.SEQUENCE_LENGTH:
        return items * count
    return (Many(any_item(items), sequences.length(items) * run.judge.simplify(maximum(count, 0))),)


def unary(run: Run, kind: type, operand: Value) -> Value:
    operand = flow.collapse(run, operand)
    name = _UNARY[kind]
    if isinstance(operand, (Tensor, Instance)):
        return calls.call_method(run, operand, name)
    if kind is ast.Invert:
        return binary(run, ast.Sub, -1, operand)
    if kind is ast.UAdd:
        return operand
    return -operand if isinstance(operand, (int, float)) else binary(run, ast.Mult, -1, operand)
