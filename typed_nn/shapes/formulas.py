"""The arithmetic inside a shape annotation, such as `(h + 1) // 2` or `2 * {self.dim}`."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, TypeAlias

from typed_nn.shapes.sizes import Dim, Expr, exact_quotient, maximum, minimum, unknown_size

_Number: TypeAlias = Dim | float

_BRACED = re.compile(r"\{([^{}]*)\}")
_BRACED_OR_NAME = re.compile(r"\{[^{}]*\}|(?<![\w.])[^\W\d]\w*\b(?!\s*\()")
_PLACEHOLDER = "__braced"
# Both keep a hostile annotation from exhausting the stack or the memory.
_LONGEST_TEXT = 400
_MOST_POWER_BITS = 1024

_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], _Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_UNARY_FUNCTIONS: dict[str, Callable[[Any], _Number]] = {"abs": abs, "int": int, "round": round}


class PatternError(ValueError):
    """A malformed shape annotation."""


class Formula:
    """`names` are the bare names in it, and `braces` the texts of its `{...}` parts."""

    __slots__ = ("_tree", "braces", "names", "text")

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST_TEXT:
            raise PatternError(f'"{text[:20]}..." is longer than {_LONGEST_TEXT} characters')
        self.text = text
        self.braces: tuple[str, ...] = tuple(part.strip() for part in _BRACED.findall(text))
        for part in self.braces:
            self._parse(part)
        count = iter(range(len(self.braces)))
        self._tree = self._parse(_BRACED.sub(lambda _: f" {_PLACEHOLDER}{next(count)} ", text))
        placeholders = {f"{_PLACEHOLDER}{index}" for index in range(len(self.braces))}
        self.names = frozenset(self._names_in(self._tree) - placeholders)

    def _parse(self, source: str) -> ast.expr:
        try:
            return ast.parse(source.strip(), mode="eval").body
        except (SyntaxError, ValueError, MemoryError):
            raise PatternError(f'"{self.text}" is not a name, a number or an expression') from None

    def _names_in(self, node: ast.expr) -> set[str]:
        """Also rejects whatever is not arithmetic."""
        match node:
            case ast.Name(name):
                return {name}
            case ast.Constant(value) if type(value) in (int, float):
                return set()
            case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
                return self._names_in(operand)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return self._names_in(left) | self._names_in(right)
            case ast.Call(ast.Name("min" | "max"), [_, _, *_] as operands, []):
                return set().union(*map(self._names_in, operands))
            case ast.Call(ast.Name(function), [operand], []) if function in _UNARY_FUNCTIONS:
                return self._names_in(operand)
            case ast.Attribute() | ast.Subscript():
                raise PatternError(
                    f'"{self.text}" reads from a value; that goes in braces, like {{self.dim}}'
                )
        raise PatternError(f'"{self.text}" may use only + - * / // % ** min max abs int round')

    def evaluate(self, size_of: Callable[[str], Dim], braced: Callable[[str], Dim]) -> Dim:
        def lookup(name: str) -> _Number:
            if name in self.names:
                return size_of(name)
            return braced(self.braces[int(name.removeprefix(_PLACEHOLDER))])

        try:
            value = _evaluate(self._tree, lookup)
        except ZeroDivisionError:
            raise PatternError(f"{self.text} divides by zero") from None
        except OverflowError:
            raise PatternError(f"{self.text} is too large") from None
        if isinstance(value, int | Expr):
            return value
        if isinstance(value, float) and value.is_integer():
            return int(value)
        raise PatternError(f"{self.text} is {value}, not a whole number")


def rename_in(text: str, mapping: Mapping[str, str]) -> str:
    """The formula with its bare names replaced, all at once."""

    def replace(found: re.Match[str]) -> str:
        new = mapping.get(found[0], found[0])
        return new if new == found[0] or new.isidentifier() or new.isdigit() else f"({new})"

    return _BRACED_OR_NAME.sub(replace, text)


def _evaluate(node: ast.expr, lookup: Callable[[str], _Number]) -> _Number:
    match node:
        case ast.Name(name):
            return lookup(name)
        case ast.Constant(int() | float() as value):
            return value
        case ast.BinOp(left, op, right):
            return _combine(type(op), _evaluate(left, lookup), _evaluate(right, lookup))
        case ast.UnaryOp(op, operand):
            inner = _evaluate(operand, lookup)
            return -inner if isinstance(op, ast.USub) else inner
        case ast.Call(ast.Name(function), operands):
            return _call(function, [_evaluate(operand, lookup) for operand in operands])
    raise AssertionError(f"not arithmetic: {ast.dump(node)}")


def _combine(op: type[ast.operator], left: _Number, right: _Number) -> _Number:
    if isinstance(left, Expr) or isinstance(right, Expr):
        if isinstance(left, float) or isinstance(right, float):
            return unknown_size(axis=False)
        if op is ast.Div:
            quotient = exact_quotient(left, right)
            return unknown_size(axis=False) if quotient is None else quotient
    elif op is ast.Pow:
        if isinstance(left, int) and (left.bit_length() - 1) * right > _MOST_POWER_BITS:
            raise OverflowError
        if left < 0 and isinstance(right, float):
            raise PatternError(f"{left} ** {right} is not a whole number")
    return _OPERATORS[op](left, right)


def _call(function: str, operands: list[Any]) -> _Number:
    if not any(isinstance(operand, Expr) for operand in operands):
        if function in _UNARY_FUNCTIONS:
            return _UNARY_FUNCTIONS[function](operands[0])
        extreme: _Number = min(operands) if function == "min" else max(operands)
        return extreme
    if any(isinstance(operand, float) for operand in operands):
        return unknown_size(axis=False)
    size: Dim = operands[0]
    if function in _UNARY_FUNCTIONS:
        return maximum(size, -size) if function == "abs" else size
    return reduce(minimum if function == "min" else maximum, operands[1:], size)
