"""`@checked`."""

from __future__ import annotations

import functools
import inspect
import sys
from typing import Any, TypeVar, cast

from torch.compiler import is_dynamo_compiling

from typed_nn.guards.calls import Guard
from typed_nn.guards.classes import METHODS, FieldGuard, Methods, note_sizes
from typed_nn.guards.records import has_fields, own_annotations
from typed_nn.guards.scopes import Unresolved, class_body
from typed_nn.guards.switch import AVAILABLE, resting
from typed_nn.guards.wrappers import wrap

_Target = TypeVar("_Target")

_GUARD = "__typed_nn_guard__"
_FIELD_GUARD = "__typed_nn_fields__"


def checked(function_or_class: _Target) -> _Target:
    """Check the shapes of arguments and results on each call, and raise ShapeError for a wrong one.

    On a class it guards every method, and the fields of a dataclass or a NamedTuple.
    """
    if not AVAILABLE or is_dynamo_compiling():
        return function_or_class
    if isinstance(function_or_class, type):
        _guard_class(function_or_class, sys._getframe(1).f_globals)
        return function_or_class
    guarded = _guard_member(function_or_class, None)
    if guarded is None:
        kind = type(function_or_class).__name__
        raise TypeError(f"checked takes a function, a method or a class, but gets an object of type {kind}")
    return cast(_Target, guarded)


def checked_if_shaped(target: Any) -> Any:
    """What the import hook puts on each function and class. Whatever plainly has no shape stays as it is."""
    if not AVAILABLE or is_dynamo_compiling():
        return target
    if inspect.isfunction(target):
        guard = Guard(target, strict=False)
        try:
            plan = guard.read_plan(early=True)
        except Unresolved:
            return _install(guard)
        return _install(guard) if plan.arguments or plan.result else target
    if isinstance(target, type) and has_fields(target) and _FIELD_GUARD not in vars(target):
        fields = FieldGuard(target, sys._getframe(1).f_globals, strict=False)
        try:
            shaped = bool(fields.read_fields(target, early=True).specs)
        except Unresolved:
            shaped = True
        if shaped:
            _install_fields(fields)
    return target


def _guard_member(member: Any, owner: type | None) -> Any:
    """The guarded form of a function or of a descriptor made of functions; None for anything else."""
    if isinstance(member, staticmethod | classmethod):
        return type(member)(_guard_member(member.__func__, owner) or member.__func__)
    if isinstance(member, property):
        for accessor, replace in (("fget", "getter"), ("fset", "setter"), ("fdel", "deleter")):
            if guarded := _guard_member(getattr(member, accessor), owner):
                member = getattr(member, replace)(guarded)
        return member
    if isinstance(member, functools.cached_property):
        member.func = _guard_member(member.func, owner) or member.func
        return member
    # A class's other callables, such as an `lru_cache`, would lose their own attributes if wrapped.
    if owner and not (inspect.isfunction(member) and member.__module__ == owner.__module__):
        return None
    if not callable(member) or not hasattr(inspect.unwrap(member), "__code__"):
        return None
    guard = getattr(member, _GUARD, None)
    if guard is None and not getattr(member, "__no_type_check__", False):
        guard = Guard(member, strict=True)
        member = _install(guard) if guard.annotations else member
    if guard is not None:
        guard.strict = True
        guard.owner = guard.owner or owner
    return member


def _install(guard: Guard) -> Any:
    wrapper = wrap(guard.function, guard, resting)
    setattr(wrapper, _GUARD, guard)
    wrapper.__prepare_scriptable__ = functools.partial(_itself, guard.function)
    if (body := class_body(guard.function.__qualname__)) is not None:
        if METHODS not in body:
            body[METHODS] = Methods()
        body[METHODS].guards.append(guard)
    return wrapper


def _itself(function: object) -> object:
    return function


def _install_fields(fields: FieldGuard) -> None:
    setattr(fields.cls, _FIELD_GUARD, fields)
    if has_fields(fields.cls):
        fields.install()
    else:
        fields.install_ahead()


def _guard_class(cls: Any, caller: dict[str, Any]) -> None:
    generated = {"__new__"} if has_fields(cls) else set()
    if hasattr(cls, "__dataclass_params__") and cls.__dataclass_params__.init:
        generated = {"__init__"}
    for name, member in list(vars(cls).items()):
        guarded = None if name in generated else _guard_member(member, cls)
        if guarded is not None and guarded is not member:
            setattr(cls, name, guarded)
    if getattr(cls, "_is_protocol", False):
        return
    note_sizes(cls)
    may_get_fields = own_annotations(cls) and "__init__" not in vars(cls)
    if (has_fields(cls) or may_get_fields) and _FIELD_GUARD not in vars(cls):
        module = caller if caller.get("__name__") == cls.__module__ else vars(sys.modules[cls.__module__])
        _install_fields(FieldGuard(cls, module, strict=True))
