"""What sizes alone do not say of `Upsample[None, 1.5]`: which argument is None, and fractions."""

from __future__ import annotations

from typed_nn.checker.evaluator.annotations import hints
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import Applied, Value, Variable
from typed_nn.checker.values.tuples import is_tuple


def spelling(argument: Value) -> str:
    if isinstance(argument, Applied) and argument.origin is tuple:
        return " x ".join(map(spelling, argument.args))
    return str(argument if isinstance(argument, float | None) else hints.axis_pattern(argument))


def whole_as_int(setting: Value) -> Value:
    if is_tuple(setting):
        return tuple(map(whole_as_int, setting))
    return int(setting) if isinstance(setting, float) and setting.is_integer() else setting


def contradicts(argument: Value, setting: Value) -> bool:
    """Whether a type's argument surely differs from the layer's own setting."""
    settings = tuple(setting) if is_tuple(setting) else (setting,)
    if argument is None:
        return all(is_size(one) or isinstance(one, float) for one in settings)
    factor = hints.scale_factor(argument)
    if setting is None:
        return factor is not None or (isinstance(argument, Variable) and argument.is_size)
    if factor is None:
        return False
    factors = factor if isinstance(factor, tuple) else (factor,) * len(settings)
    pairs = zip(factors, settings * len(factors) if len(settings) == 1 else settings, strict=False)
    return any(isinstance(actual, (int, float)) and actual != wanted for wanted, actual in pairs)
