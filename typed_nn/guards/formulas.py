"""Formulas on real values. Here Python runs those that are more than arithmetic, as it does for jaxtyping."""

from __future__ import annotations

import ast
import operator
import re
from typing import Any

from typed_nn.rules.matching import Bindings
from typed_nn.shapes.formulas import PatternError, whole_number
from typed_nn.shapes.patterns import Computed
from typed_nn.shapes.sizes import Dim, Expr, unknown_size

_NAMES_AND_OPERATORS = re.compile(r"[\w+\-*/% ]*")


def evaluate(axis: Computed, bindings: Bindings) -> Dim:
    parts = [bindings.braced(text) for text in axis.braces]
    if axis.formula.is_arithmetic and not any(isinstance(part, str) for part in parts):
        return axis.evaluate(
            bindings.sizes.__getitem__, dict(zip(axis.braces, parts, strict=True)).__getitem__
        )
    if any(isinstance(value, Expr) for value in (*parts, *bindings.sizes.values())):
        return unknown_size(axis=False)
    try:
        value = eval(axis.formula.filled(parts), dict(bindings.sizes))
    except Exception as error:
        raise PatternError(no_number(axis.text, error)) from None
    return whole_number(axis.text, value)


def braced_part(value: Any) -> int | float | str:
    """A number, or else the text that goes into the formula. That may be data, so it can call nothing."""
    if isinstance(value, float):
        return value
    try:
        return operator.index(value)
    except TypeError:
        text = format(value)
        if _NAMES_AND_OPERATORS.fullmatch(text) or _is_literal(text):
            return text
        raise


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return False
    return True


def no_number(text: str, error: Exception) -> str:
    return f"{text} gives no number: {type(error).__name__}: {error}"
