"""Strings, which matter as the names of layers and the keys of configs."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from typed_nn.checker import limits
from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.syntax import expressions
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Collection, Dict, Function, Instance, Value
from typed_nn.checker.values.tuples import as_items, is_tuple
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.sizes import Expr

_HUGE_WIDTH = re.compile(r"\d{5}")
_CONVERSIONS: dict[int, Callable[[object], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}


def unknown_text() -> Unknown:
    return Unknown(Reason(Cause.RUN_TIME, "a string that is not known"))


def constant(value: Value) -> object:
    """The Python value, if it is constant through and through and not huge; else MISSING."""
    if value is None or isinstance(value, (int, float, str, bytes)):
        return value
    room = 4 * limits.SEQUENCE_LENGTH

    def convert(value: Value, depth: int) -> object:
        nonlocal room
        room -= 1
        if value is None or isinstance(value, (int, float, str, bytes)):
            return value
        if depth and isinstance(value, Dict) and value.holder is value:
            pairs = convert(tuple(value.store.items()), depth - 1)
            return dict(pairs) if isinstance(pairs, tuple) else MISSING
        is_list = isinstance(value, Collection) and value.kind != "set"
        if not depth or room < 0 or not (is_list or is_tuple(value)):
            return MISSING
        items = []
        for item in value.items if isinstance(value, Collection) else as_items(value):
            items.append(convert(item, depth - 1))
            if items[-1] is MISSING:
                return MISSING
        return items if is_list else tuple(items)

    return convert(value, 4)


def as_text(run: Run, value: Value) -> Value:
    """An object whose stub says how it reads, such as a path, as that text. Any other value as it is."""
    method = value.cls.find("__str__") if type(value) is Instance else None
    return (
        calls.call(run, method, [value], {}) if isinstance(method, Function) and method.module.stub else value
    )


def is_modest(template: str) -> bool:
    """Whether formatting with this template stays small."""
    return not _HUGE_WIDTH.search(template) and "*" not in template


def joined(run: Run, node: ast.JoinedStr) -> Value:
    parts = [_part(run, part) for part in node.values]
    if any(part is None for part in parts):
        return unknown_text()
    text = "".join(filter(None, parts))
    return text if len(text) <= limits.STRING_LENGTH else unknown_text()


def _part(run: Run, node: ast.expr) -> str | None:
    if not isinstance(node, ast.FormattedValue):
        return str(expressions.evaluate(run, node))
    value = expressions.evaluate(run, node.value)
    spec = expressions.evaluate(run, node.format_spec) if node.format_spec else ""
    convert = _CONVERSIONS.get(node.conversion)
    if type(value) is Tensor and spec and not convert and value.rank:
        run.frame.node = node.value
        findings.fail(run, Violation(Fault(f"is formatted as one number, but is {value}")))
    plain = constant(as_text(run, value) if convert in (None, str) else value)
    if plain is MISSING or not isinstance(spec, str) or not is_modest(spec):
        # Only a stub's f-strings word findings, and there a size may stand as its formula.
        return _shown(value) if run.frame.module.stub else None
    try:
        return format(convert(plain) if convert else plain, spec)
    except (ValueError, TypeError):
        return None


def _shown(value: Value) -> str:
    if is_tuple(value):
        return f"({', '.join(map(_shown, value))})"
    if isinstance(value, Expr):
        return show_size(value)
    return str(value) if isinstance(value, (Tensor, int, float, str)) else "?"
