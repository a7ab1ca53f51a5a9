"""The formulas inside a shape annotation, such as `(h + 1) // 2` or `2 * {self.dim}`.

jaxtyping fills the braces in as those of an f-string, and hands the text to `eval` with the axes' sizes and
the built-ins. Only arithmetic is worked out here. Any other formula is an unknown size, and is never run.
"""

from __future__ import annotations

import ast
import builtins
import operator
import re
from collections.abc import Callable, Mapping, Sequence, Set
from functools import reduce
from typing import Any, TypeAlias

from typed_nn.shapes.sizes import Dim, Expr, exact_quotient, maximum, minimum, unknown_size

_Number: TypeAlias = Dim | float

# A `{...}` part, here a NUL, that makes one word with its neighbour, as in `d{i}`.
_GLUED = re.compile(r"[\w.\0]\0|\0\.?\d|\0\w")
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

_NO_NUMBERS = (
    *(ast.Constant, ast.JoinedStr, ast.Lambda, ast.Tuple, ast.List, ast.Set, ast.Dict),
    *(ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp),
)
_WITHOUT_RESULT = ("breakpoint", "exec", "exit", "help", "input", "open", "print", "quit")
_OVER_ITEMS = ("all", "any", "len", "list", "max", "min", "set", "sorted", "sum", "tuple")
_OPERAND_COUNTS = {"abs": (1, 1), "divmod": (2, 2), "int": (0, 1), "pow": (2, 3), "round": (1, 2)}
_READS = "reads from a value; that goes in braces, like {self.dim}"


class PatternError(ValueError):
    """A malformed shape annotation."""


class Formula:
    """`names` are the bare names in it, and `braces` the expressions of its `{...}` parts."""

    __slots__ = ("_between", "_tree", "braces", "is_arithmetic", "names", "text")

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST_TEXT:
            raise PatternError(f'"{text[:20]}..." is longer than {_LONGEST_TEXT} characters')
        self.text = text
        self._between, self.braces = self._split()
        self.is_arithmetic = False
        self.names: frozenset[str] = frozenset()
        if _GLUED.search(self.filled(["\0"] * len(self.braces))):
            return
        placeholders = [f"{_PLACEHOLDER}{index}" for index in range(len(self.braces))]
        self._tree = self._parse(self.filled(placeholders))
        self.is_arithmetic = _is_arithmetic(self._tree)
        names = _free_names(self._tree) - {*placeholders}
        if not self.is_arithmetic:
            names -= vars(builtins).keys()
            if cause := _never_a_size(self._tree, names):
                raise PatternError(f'"{text}" {cause}')
        self.names = frozenset(names)

    def _parse(self, source: str) -> ast.expr:
        try:
            return ast.parse(source.strip(), mode="eval").body
        except (SyntaxError, ValueError, MemoryError):
            raise PatternError(f'"{self.text}" is not a name, a number or an expression') from None

    def _split(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The texts around the `{...}` parts, and those parts."""
        template = self._parse(f"f'''{self.text} '''") if "{" in self.text else None
        if not isinstance(template, ast.JoinedStr):
            return (self.text,), ()
        between, braces = [""], []
        for part in template.values:
            if isinstance(part, ast.FormattedValue):
                is_plain = part.conversion < 0 and part.format_spec is None
                braces.append(ast.unparse(part.value if is_plain else ast.JoinedStr([part])))
                between.append("")
            elif isinstance(part, ast.Constant):
                between[-1] += str(part.value)
        return tuple(between), tuple(braces)

    def filled(self, parts: Sequence[object]) -> str:
        """The text with these in place of its `{...}` parts."""
        return "".join(f"{text}{part}" for text, part in zip(self._between, (*parts, ""), strict=True))

    def evaluate(self, size_of: Callable[[str], Dim], braced: Callable[[str], Dim]) -> Dim:
        if not self.is_arithmetic:
            return unknown_size(axis=False)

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
        return whole_number(self.text, value)


def whole_number(text: str, value: object) -> Dim:
    if isinstance(value, Expr):
        return value
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise PatternError(f"{text} is {value}, not a whole number")


def _is_arithmetic(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return type(value) in (int, float)
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            return _is_arithmetic(operand)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _is_arithmetic(left) and _is_arithmetic(right)
        case ast.Call(ast.Name("min" | "max"), [_, _, *_] as operands, []):
            return all(map(_is_arithmetic, operands))
        case ast.Call(ast.Name(function), [operand], []) if function in _UNARY_FUNCTIONS:
            return _is_arithmetic(operand)
    return isinstance(node, ast.Name)


def _free_names(tree: ast.expr) -> set[str]:
    """Without the built-in functions that it calls, and what its lambdas and comprehensions bind."""
    nodes = list(ast.walk(tree))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {name.id for name in names if not (name in called and hasattr(builtins, name.id))} - bound


def _never_a_size(tree: ast.expr, sizes: Set[str]) -> str | None:
    """Why Python could get no number from this, whatever the named sizes are."""

    def is_number(node: ast.expr) -> bool:
        return _is_arithmetic(node) and _free_names(node) <= sizes

    if isinstance(tree, _NO_NUMBERS):
        return "gives no number"
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(name) as owner, attribute) if not hasattr(int, attribute):
                is_known = is_number(owner) or hasattr(builtins, name) or name.startswith(_PLACEHOLDER)
                if is_known and not hasattr(getattr(builtins, name, 0), attribute):
                    return _READS
            case ast.Subscript(owner) if is_number(owner):
                return _READS
            case ast.Call(callee) if is_number(callee):
                return f"calls {ast.unparse(callee)}, which is none of Python's built-in functions"
            case ast.Call(ast.Name(name)) if name in _WITHOUT_RESULT:
                return f"calls {name}, which gives no number"
            case ast.Call(ast.Name(name), [first, *rest]) if name in _OVER_ITEMS and is_number(first):
                if not (rest and name in ("min", "max")):
                    return f"calls {name} on a number, not on a tuple of them"
            case ast.Call(ast.Name(name), operands, []) if name in _OPERAND_COUNTS:
                least, most = _OPERAND_COUNTS[name]
                if all(map(is_number, operands)) and not least <= len(operands) <= most:
                    return f"gives {name} the wrong number of arguments"
            case ast.BinOp(op=ast.MatMult()) | ast.Await() | ast.Yield() | ast.YieldFrom():
                return "gives no number"
    return None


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
