"""`assert_shape`: the way in for data whose shape no annotation vouches for."""

from __future__ import annotations

import inspect
import sys
from functools import lru_cache
from types import FrameType
from typing import Any, TypeVar

import jaxtyping
from torch.compiler import is_dynamo_compiling

from typed_nn.guards.calls import Call, Guard
from typed_nn.guards.errors import shape_error
from typed_nn.guards.formulas import braced_part, no_number
from typed_nn.guards.reading import Reader
from typed_nn.guards.scopes import Scope
from typed_nn.guards.specs import ShapedArray, Spec, enforce
from typed_nn.guards.wrappers import FILENAME
from typed_nn.rules.matching import Bindings
from typed_nn.rules.needs import Fault
from typed_nn.shapes.patterns import Pattern, PatternError, parse_axes

_Value = TypeVar("_Value")

# How many frames of other decorators may lie between a function and its guard.
_MOST_FRAMES_BETWEEN = 8


def assert_shape(x: _Value, shape: object) -> _Value:
    """Return `x` if it has this shape, given as "b 3" or as an annotation, and raise ShapeError if not.

    In a `@checked` function, the signature's names have their sizes. `{...}` reads the caller's variables.
    It runs under `python -O` and while guards are off, because the checker relies on it.
    """
    if is_dynamo_compiling():
        return x
    caller = sys._getframe(1)
    spec = _spec_of_text(shape) if isinstance(shape, str) else _spec_of_type(shape, caller)

    def braced(text: str) -> Any:
        try:
            return braced_part(eval(text, caller.f_globals, caller.f_locals))
        except Exception as error:
            raise PatternError(no_number(f"{{{text}}}", error)) from None

    starts = _bindings_of(caller)
    ways, _ = enforce("assert_shape", [("x", spec, spec.digest(x))], starts, braced)
    earlier = [item for start in starts for item, _, _ in start.waiting]
    for item, axis, _ in ways[0].waiting:
        if item not in earlier:
            name = min(axis.names - ways[0].sizes.keys())
            text = f"cannot work out {axis}: no axis binds {name}; a variable's value is written {{{name}}}"
            raise shape_error("assert_shape", Fault(text))
    return x


@lru_cache(maxsize=1024)
def _spec_of_text(text: str) -> Spec:
    shaped: Any = jaxtyping.Shaped
    return ShapedArray(Pattern(parse_axes(text)), Any, shaped[Any, "..."])


def _spec_of_type(annotation: object, caller: FrameType) -> Spec:
    spec = Reader(Scope(caller.f_globals, {}, strict=True)).read_at("assert_shape", annotation)
    if spec is None:
        raise TypeError(f'assert_shape takes a shape such as "b 3" or Tensor[B, 3], but gets {annotation!r}')
    return spec


def _bindings_of(caller: FrameType) -> list[Bindings]:
    """What the caller's own guard bound. Looking for its frame here keeps this off the path of every call."""
    frame = caller.f_back
    for _ in range(_MOST_FRAMES_BETWEEN):
        if frame is None:
            break
        if frame.f_code.co_filename == FILENAME:
            guard, call = frame.f_locals.get("_guard_watcher"), frame.f_locals.get("_guard_call")
            if isinstance(guard, Guard) and isinstance(call, Call):
                own = inspect.unwrap(guard.function).__code__ is caller.f_code
                return call.ways if own else [Bindings()]
        frame = frame.f_back
    return [Bindings()]
