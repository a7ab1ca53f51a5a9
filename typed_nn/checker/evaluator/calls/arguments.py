"""From a call's arguments to the variables of the function that is called."""

from __future__ import annotations

from itertools import takewhile

from typed_nn.checker.source.parameters import Parameters
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_item, fresh_like
from typed_nn.checker.values.objects import OPEN, Dict, Function, Keywords, Value, keyed
from typed_nn.checker.values.tuples import has_many, make_tuple
from typed_nn.checker.values.unknowns import reason_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Unknown
from typed_nn.shapes.sizes import unknown_size


def bind(run: Run, function: Function, args: list[Value], kwargs: Keywords) -> dict[Value, Value] | None:
    """The function's variables at its start, or None if Python would refuse the call."""
    parameters = function.code.parameters
    if has_many(args):
        args = _spread(run, args, parameters, kwargs)
    unlisted = kwargs.get(OPEN)
    if unlisted is not None and not parameters.kwarg:
        kwargs = {name: value for name, value in kwargs.items() if name is not OPEN}
    bound = parameters.bind(args, kwargs)
    if bound is None:
        return None
    named, surplus, others = bound
    if len(named) < len(parameters.names):
        if unlisted is None and not parameters.are_given(named):
            return None
        for name in parameters.names:
            if name not in named:
                named[name] = function.defaults[name] if unlisted is None else Unknown(reason_of(unlisted))
    if parameters.vararg:
        named[parameters.vararg] = make_tuple(tuple(surplus))
    if parameters.kwarg:
        named[parameters.kwarg] = Dict(run.heap, keyed(others))
    return keyed(named)


def _spread(run: Run, args: list[Value], parameters: Parameters, kwargs: Keywords) -> list[Value]:
    """Give each positional parameter a value, though the number of arguments is not known."""
    names = list(takewhile(lambda name: name not in kwargs, parameters.positional))
    takes_more = parameters.vararg and len(names) == len(parameters.positional)
    first = next(position for position, value in enumerate(args) if isinstance(value, Many))
    if first >= len(names):
        return args if takes_more else args[:first]
    rest = any_item(args[first:])
    filled = [
        *args[:first],
        *(run.unknown(Cause.RUN_TIME, "arguments of unknown number") for _ in names[first:]),
    ]
    return [*filled, Many(fresh_like(rest), unknown_size())] if takes_more else filled
