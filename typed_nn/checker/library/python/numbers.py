"""Numbers: `int`, `float`, `min`, `max`, `sum`, `round`, `math` and `random`."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any

from typed_nn.checker import limits
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import arithmetic, free_values, sequences, strings
from typed_nn.checker.evaluator.registry import constructor, native
from typed_nn.checker.library.python.containers import ordered
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_item, are_sizes, is_size
from typed_nn.checker.values.objects import MISSING, Instance, Keywords, Native, Value
from typed_nn.checker.values.tuples import ManyAxes, has_many
from typed_nn.checker.values.unknowns import RandomFloat, Ratio, size_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.sizes import Dim, Expr, ceil_div, maximum, minimum, unknown_size

_FLOAT_FUNCTIONS = (
    *("sqrt", "log", "log2", "log10", "log1p", "exp", "expm1", "pow"),
    *("sin", "cos", "tan", "tanh", "atan", "atan2"),
    *("asin", "acos", "erf", "fabs", "hypot", "radians", "degrees", "fmod", "lgamma", "copysign"),
)
_OTHER_FUNCTIONS = ("gcd", "lcm", "isqrt", "isnan", "isinf", "isfinite", "isclose")


def _scalar(run: Run, value: Value) -> Value:
    """The number in a one-element tensor or an enum member, or the value itself."""
    if isinstance(value, Tensor):
        return calls.call_method(run, value, "item")
    return (
        value.store.get("value", value) if isinstance(value, Instance) and value.cls.form == "enum" else value
    )


def _whole(
    exact: Callable[[Any], int], symbolic: Callable[[Dim, Dim], Dim] | None, run: Run, value: Value
) -> Value:
    """A number made whole: by `exact` if it is a constant, by `symbolic` if it is a quotient of sizes."""
    value = _scalar(run, value)
    if is_size(value):
        return value
    if isinstance(value, Ratio) and symbolic:
        return run.judge.simplify(symbolic(value.numerator, value.denominator))
    if isinstance(value, Unknown):
        size = free_values.rounded(run, exact.__name__, value)
        return run.versions.part(value, exact).size if size is None else size
    try:
        return exact(value) if isinstance(value, (int, float, str)) else unknown_size(axis=False)
    except (ValueError, OverflowError, TypeError):
        return unknown_size(axis=False)


@constructor(int)
@native("math.trunc")
def _int(run: Run, value: Value = 0) -> Value:
    # Cutting off is rounding down, unless the quotient is known to be negative.
    is_negative = isinstance(value, Ratio) and run.judge.decide(value.numerator * value.denominator <= 0)
    return _whole(int, None if is_negative else lambda a, b: a // b, run, value)


@native("math.floor")
def _floor(run: Run, value: Value) -> Value:
    return _whole(math.floor, lambda a, b: a // b, run, value)


@native("math.ceil")
def _ceil(run: Run, value: Value) -> Value:
    return _whole(math.ceil, ceil_div, run, value)


@native("builtins.round")
def _round(run: Run, number: Value, ndigits: Value = None) -> Value:
    if ndigits is not None:
        return _rounded_to(number, ndigits)
    is_whole = isinstance(number, Ratio) and number.denominator == 1
    return _whole(round, (lambda a, b: a) if is_whole else None, run, number)


def _rounded_to(number: Value, digits: Value) -> Value:
    if isinstance(number, (int, float)) and isinstance(digits, int) and abs(digits) < limits.INTEGER_BITS:
        with suppress(OverflowError):
            return round(number, digits)
    return unknown_size(axis=False) if is_size(number) else UnknownFloat()


@constructor(float)
def _float(run: Run, value: Value = 0.0) -> Value:
    value = _scalar(run, value)
    if isinstance(value, (Expr, UnknownFloat)):
        return Ratio(value, 1) if isinstance(value, Expr) else value
    try:
        number = float(value) if isinstance(value, (int, float, str)) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    return UnknownFloat() if math.isnan(number) else number


@native("builtins.abs")
def _abs(run: Run, value: Value) -> Value:
    if isinstance(value, (Tensor, Instance)):
        return calls.call_method(run, value, "__abs__")
    if isinstance(value, Expr):
        return run.judge.simplify(maximum(value, -value))
    if isinstance(value, (int, float)):
        return abs(value)
    return UnknownFloat() if isinstance(value, UnknownFloat) else Unknown()


@native("builtins.pow")
def _pow(run: Run, base: Value, exponent: Value) -> Value:
    return arithmetic.binary(run, ast.Pow, base, exponent)


@native("builtins.divmod")
def _divmod(run: Run, left: Value, right: Value) -> Value:
    return arithmetic.binary(run, ast.FloorDiv, left, right), arithmetic.binary(run, ast.Mod, left, right)


def _extreme(
    exact: Callable[..., Value],
    symbolic: Callable[[Dim, Dim], Dim],
    run: Run,
    args: list[Value],
    kwargs: Keywords,
) -> Value:
    items = sequences.consume(run, args[0]) if len(args) == 1 and not has_many(args) else tuple(args)
    items = tuple(flow.collapse(run, item) for item in items)
    if not items:
        return kwargs.get("default", Unknown())
    if "key" in kwargs and (in_order := ordered(run, items, kwargs["key"], exact is max)):
        return in_order[0]
    if "key" in kwargs or has_many(items):
        return Unknown() if "default" in kwargs else sequences.item_at(run, items, Unknown())
    if all(isinstance(item, (int, float)) for item in items) or all(isinstance(item, str) for item in items):
        return exact(items)
    if are_sizes(items):
        return run.judge.simplify(reduce(symbolic, items))
    if all(is_size(item) or type(item) is Unknown for item in items):
        return Unknown(size=reduce(symbolic, map(size_of, items)))
    return any_item(items) if all(isinstance(item, Tensor) for item in items) else Unknown()


registry.KNOWN["builtins.min"] = Native("min", partial(_extreme, min, minimum), raw=True)
registry.KNOWN["builtins.max"] = Native("max", partial(_extreme, max, maximum), raw=True)


@native("builtins.sum")
def _sum(run: Run, iterable: Value, start: Value = 0) -> Value:
    total = start
    for item in sequences.consume(run, iterable):
        if isinstance(item, Many):
            if is_size(item.item):
                item = unknown_size(axis=False)
            elif isinstance(item.item, (Tensor, float, UnknownFloat)):
                item = item.item if isinstance(item.item, Tensor) else UnknownFloat()
            else:
                return run.unknown(Cause.RUN_TIME, "a sum of unknown length")
        total = arithmetic.binary(run, ast.Add, total, item)
    return total


@native("math.prod")
def product(run: Run, iterable: Value, start: Value = 1) -> Value:
    total = start
    for item in sequences.consume(run, iterable):
        if isinstance(item, Many):
            item = (
                item.axes.numel
                if isinstance(item, ManyAxes)
                else run.unknown(Cause.RUN_TIME, "a product of unknown length")
            )
        total = arithmetic.binary(run, ast.Mult, total, item)
    return total


def _math(name: str, run: Run, args: list[Value], kwargs: Keywords) -> Value:
    numbers = [strings.constant(_scalar(run, value)) for value in args]
    if not kwargs and all(number is not MISSING for number in numbers):
        with suppress(ArithmeticError, TypeError, ValueError):
            result: float = getattr(math, name)(*numbers)
            return result
    if name in _FLOAT_FUNCTIONS:
        return UnknownFloat()
    return unknown_size() if name in ("gcd", "lcm", "isqrt") else Unknown()


for _name in (*_FLOAT_FUNCTIONS, *_OTHER_FUNCTIONS):
    registry.KNOWN[f"math.{_name}"] = Native(_name, partial(_math, _name), raw=True)
for _name in ("pi", "e", "tau", "inf"):
    registry.KNOWN[f"math.{_name}"] = getattr(math, _name)


@native("random.random")
def _random(run: Run) -> Value:
    return RandomFloat()


@native("random.uniform", "random.gauss", "time.time", "time.perf_counter", raw=True)
def _some_float(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    return UnknownFloat()


@native("_checker.some_integer")
def _some_integer(run: Run, start: Value, stop: Value) -> Value:
    """Any of `range(start, stop)`. Its bounds settle how long `x[i : i + n]` is."""
    if isinstance(start, int) and isinstance(stop, int) and start < stop:
        return start + minimum(unknown_size(), stop - start - 1)
    return unknown_size(axis=isinstance(start, int) and start >= 0)


@native("random.randint")
def _randint(run: Run, a: Value, b: Value) -> Value:
    return _some_integer(run, a, b + 1 if isinstance(b, int) else None)


@native("random.randrange")
def _randrange(run: Run, start: Value, stop: Value = None, step: Value = 1) -> Value:
    if stop is None:
        return _some_integer(run, 0, start)
    return _some_integer(run, start if step == 1 else None, stop)


@native("random.sample", "random.choices")
def _some_items(run: Run, population: Value, k: Value = 1, **weights: Value) -> Value:
    items = sequences.items_of(run, population)
    if not items or not is_size(k):
        return run.unknown(Cause.RUN_TIME, "a random sample")
    return run.new_list((Many(any_item(items), k),))


@native("random.choice")
def _some_item(run: Run, options: Value) -> Value:
    item = sequences.item_at(run, sequences.items_of(run, options), Unknown())
    return Unknown() if item is MISSING else item


@native("number.item")
def _item(run: Run, number: Value) -> Value:
    """numpy's scalars of known value stand as plain numbers."""
    return number


@native("number.bit_length")
def _bit_length(run: Run, number: Value) -> Value:
    return number.bit_length() if isinstance(number, int) else unknown_size()


@native("number.is_integer")
def _is_integer(run: Run, number: Value) -> Value:
    return number.is_integer() if isinstance(number, float) else Unknown()
