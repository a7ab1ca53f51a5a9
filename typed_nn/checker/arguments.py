"""How a call's arguments meet a function's parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from typed_nn.checker.heap import MISSING, OPEN, Value
from typed_nn.checker.joining import another, any_item
from typed_nn.checker.objects import Dict, Function, has_many, make_tuple
from typed_nn.checker.run import Run
from typed_nn.rules.values import Many, Unknown
from typed_nn.shapes.sizes import unknown_size

if TYPE_CHECKING:
    pass


def bind(
    run: Run, function: Function, args: list[Value], kwargs: dict[Any, Value]
) -> dict[Any, Value] | None:
    """The function's variables at its start, or None if Python would refuse the call."""
    code = function.code
    names = code.positional
    if has_many(args):
        args = _spread(args, [name for name in names if name not in kwargs], bool(code.vararg))
    variables: dict[Any, Value] = dict(zip(names, args, strict=False))
    if code.vararg:
        variables[code.vararg] = make_tuple(tuple(args[len(names) :]))
    elif len(args) > len(names):
        return None
    others: dict[Any, Value] = {}
    for name, value in kwargs.items():
        if name in code.by_keyword:
            variables[name] = value
        elif code.kwarg or name is OPEN:
            others[name] = value
        else:
            return None
    if len(variables) - bool(code.vararg) < len(code.parameters):
        for name in code.parameters:
            if name not in variables:
                value = (
                    Unknown(kwargs[OPEN].reason) if OPEN in kwargs else function.defaults.get(name, MISSING)
                )
                if value is MISSING:
                    return None
                variables[name] = value
    if code.kwarg:
        variables[code.kwarg] = Dict(run.heap, others)
    return variables


def _spread(args: list[Value], names: list[str], takes_more: bool) -> list[Value]:
    """Give each positional parameter a value, though the number of arguments is not known."""
    first = next(position for position, value in enumerate(args) if isinstance(value, Many))
    if first >= len(names):
        return args if takes_more else args[:first]
    rest = any_item(args[first:])
    filled = [*args[:first], *(Unknown("arguments of unknown number") for _ in names[first:])]
    return [*filled, Many(another(rest), unknown_size())] if takes_more else filled
