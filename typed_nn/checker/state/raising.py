"""Where an exception goes."""

from __future__ import annotations

from itertools import takewhile
from typing import NoReturn

from typed_nn.checker.state.frames import Handler
from typed_nn.checker.state.path import PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    OPEN,
    Choice,
    Class,
    Collection,
    Dict,
    Instance,
    OpenTuple,
    Value,
)
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.values import Many, Unknown
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.sizes import Expr

# torch raises any of these for a wrong shape, depending on the operator.
SHAPE_ERRORS = (RuntimeError, ValueError, IndexError, TypeError, AssertionError)
_VAGUE = (Unknown, Expr, Cond, Choice, OpenTuple, Many)


def _catches(caught: Value, raised: Value) -> bool:
    if is_tuple(caught):
        return any(_catches(member, raised) for member in caught)
    if is_tuple(raised):
        return any(_catches(caught, member) for member in raised)
    if isinstance(raised, Instance):
        raised = raised.cls
    if isinstance(caught, Class):
        return isinstance(raised, Unknown) or (isinstance(raised, Class) and caught in raised.mro)
    if not isinstance(caught, type):
        return True
    if isinstance(raised, Class):
        return raised.open or any(issubclass(base, caught) for base in raised.builtins)
    return not isinstance(raised, type) or issubclass(raised, caught)


def may_catch_from_operator(handler: Handler) -> bool:
    return _catches(handler.catches, (*SHAPE_ERRORS, OverflowError, NotImplementedError, MemoryError))


def note_operands(run: Run, *operands: Value) -> None:
    """`int(text)` or `table[key]` may raise for what is not known of its operands."""
    if run.handlers and any(map(_is_vague, operands)):
        run.diagnostics.risks += 1


def _is_vague(value: Value) -> bool:
    if isinstance(value, Dict):
        return OPEN in value.holder.store or Choice in map(type, value.holder.store.values())
    parts = value.items if isinstance(value, Collection) else value if is_tuple(value) else (value,)
    return any(isinstance(part, _VAGUE) for part in parts)


def handler_for(run: Run, raised: Value) -> Handler | None:
    return next((h for h in reversed(run.handlers) if not h.reraises and _catches(h.catches, raised)), None)


def throw(run: Run, raised: Value) -> NoReturn:
    """End the path with an exception of this class."""
    if handler := handler_for(run, raised):
        passed = takewhile(lambda one: one is not handler, run.handlers[::-1])
        if all(one.cleanup() for one in passed if one.cleanup):
            handler.point.record(None)
    raise PathEnded
