"""The function that stands in for a guarded one.

Each is compiled for the one function that it wraps. That lets Python bind the arguments, which is the fastest
way; shows fx and export the real signature; and gives dynamo, which counts recompiles by code object, a code
object for each.
"""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable
from types import CellType, CodeType, FunctionType
from typing import Any, Protocol

from typing_extensions import Format

FILENAME = "<typed_nn guard>"

_ENTER = """
    _guard_values = {values}
    _guard_watcher = _guard_get_watcher()
    _guard_call = _guard_watcher.enter(_guard_values)"""

_FUNCTION = f"""
def guarded({{parameters}}):
    if _guard_resting():
        return {{call}}{_ENTER}
    return _guard_watcher.leave(_guard_call, _guard_values, {{call}})
"""
_GENERATOR = f"""
def guarded({{parameters}}):
    if _guard_resting():
        return (yield from {{call}}){_ENTER}
    return (yield from _guard_watcher.leave(_guard_call, _guard_values, {{call}}))
"""
_COROUTINE = f"""
async def guarded({{parameters}}):
    if _guard_resting():
        return await {{call}}{_ENTER}
    return _guard_watcher.leave(_guard_call, _guard_values, await {{call}})
"""
# An asynchronous generator has no `yield from`, so this passes sends and throws on itself.
_ASYNC_GENERATOR = """
async def guarded({parameters}):
    _guard_values = {values}
    _guard_watcher = _guard_get_watcher()
    _guard_call = None if _guard_resting() else _guard_watcher.enter(_guard_values)
    _guard_inner = {call}
    _guard_step = _guard_inner.asend(None)
    try:
        while True:
            try:
                _guard_item = await _guard_step
            except StopAsyncIteration:
                return
            if _guard_call is not None:
                _guard_watcher.yielded(_guard_call, _guard_values, _guard_item)
            try:
                _guard_step = _guard_inner.asend((yield _guard_item))
            except GeneratorExit:
                raise
            except BaseException as _guard_error:
                _guard_step = _guard_inner.athrow(_guard_error)
    finally:
        await _guard_inner.aclose()
"""


class Watcher(Protocol):
    """Sees a call begin and end. `values` holds one value for each parameter of the signature."""

    def enter(self, values: tuple[Any, ...]) -> Any: ...
    def leave(self, call: Any, values: tuple[Any, ...], result: Any) -> Any: ...


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def module_of(function: Callable[..., Any]) -> dict[str, Any]:
    namespace: dict[str, Any] = getattr(inspect.unwrap(function), "__globals__", {})
    return namespace


def wrap(function: Callable[..., Any], watcher: Watcher, resting: Callable[[], bool]) -> Any:
    signature = signature_of(function)
    direct = (
        isinstance(function, FunctionType) and not {"__wrapped__", "__signature__"} & vars(function).keys()
    )
    if direct:
        parameters, arguments = _spell(signature)
        values = f"({''.join(f'{name}, ' for name in signature.parameters)})"
    else:
        parameters = arguments = "*args, **kwargs"
        values = "_guard_bind(args, kwargs)"
    source = _template(function).format(
        parameters=parameters, values=values, call=f"_guard_function({arguments})"
    )
    inner = inspect.unwrap(function).__code__
    code = _compile(source, inner, id(inner), type(watcher))
    # Where dynamo cannot trace a function back to a name, its closure may hold only functions.
    free = {
        "_guard_function": function,
        "_guard_get_watcher": lambda: watcher,
        "_guard_resting": resting,
        "_guard_bind": lambda args, kwargs: _bind(function, signature, args, kwargs),
    }
    closure = tuple(CellType(free[name]) for name in code.co_freevars)
    wrapper = FunctionType(code, module_of(function), closure=closure)
    if direct:
        wrapper.__defaults__, wrapper.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
    return functools.wraps(function)(wrapper)


def _template(function: Callable[..., Any]) -> str:
    if inspect.isasyncgenfunction(function):
        return _ASYNC_GENERATOR
    if inspect.iscoroutinefunction(function):
        return _COROUTINE
    return _GENERATOR if inspect.isgeneratorfunction(function) else _FUNCTION


def _spell(signature: inspect.Signature) -> tuple[str, str]:
    """The parameters as a `def` lists them, and as a call passes them on."""
    bare = [one.replace(annotation=one.empty, default=one.empty) for one in signature.parameters.values()]
    passed = (f"{one.name}={one.name}" if one.kind is one.KEYWORD_ONLY else str(one) for one in bare)
    return str(inspect.Signature(bare))[1:-1], ", ".join(passed)


@functools.lru_cache(maxsize=512)
def _compile(source: str, inner: CodeType, identity: int, purpose: type) -> CodeType:
    """A nested function is decorated on every run of its `def`, and must get the same code each time.

    Code objects compare by content, so `identity` tells apart the equal ones of different functions.
    """
    body = source.replace("\n", "\n    ")
    maker = f"def make(_guard_function, _guard_get_watcher, _guard_resting, _guard_bind):{body}"
    code = compile(maker, FILENAME, "exec", dont_inherit=True)
    for _ in ("make", "guarded"):
        code = next(constant for constant in code.co_consts if isinstance(constant, CodeType))
    return code.replace(co_name=inner.co_name, co_qualname=inner.co_qualname)


def _bind(
    function: Callable[..., Any], signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError as error:
        hint = "if a decorator changes the arguments, put @checked below it"
        raise TypeError(f"{function.__qualname__}(): {error}; {hint}") from None
    bound.apply_defaults()
    return tuple(bound.arguments.values())
