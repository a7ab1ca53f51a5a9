"""The attributes of Python's own values and classes, such as a list's methods."""

from __future__ import annotations

from types import GetSetDescriptorType, MemberDescriptorType, UnionType

from typed_nn.checker.evaluator.calls import calls, havoc
from typed_nn.checker.evaluator.operations import classes
from typed_nn.checker.evaluator.registry import GETTERS, KNOWN
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import (
    MISSING,
    Bound,
    Collection,
    Descriptor,
    Dict,
    Instance,
    Keywords,
    Native,
    OpenTuple,
    Value,
)
from typed_nn.checker.values.tuples import Record, is_tuple
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Device, Unknown, UnknownFloat
from typed_nn.shapes.dtypes import DType

_KIND_NAMES: tuple[tuple[type | UnionType, str], ...] = (
    (Dict, "dict"),
    (str, "str"),
    (OpenTuple, "tuple"),
    (float | UnknownFloat, "number"),
    (Descriptor, "property"),
    (Device, "device"),
    (DType, "dtype"),
    (slice, "slice"),
    (Instance, "object"),
)
_DATA_ATTRIBUTES = (GetSetDescriptorType, MemberDescriptorType)  # Such as `range.stop`; the rest are methods.
_CLASSES = {"str": str, "tuple": tuple, "number": int}


def _kind_name(owner: Value) -> str:
    """What the value's methods are registered under. Several classes share one: a deque's are a list's."""
    if isinstance(owner, Collection):
        return "set" if owner.kind == "set" else "list"
    if is_size(owner):
        return "number"
    if is_tuple(owner):
        return "tuple"
    return next((name for kind, name in _KIND_NAMES if isinstance(owner, kind)), "")


def has_member(owner: Value, name: str) -> bool:
    return isinstance(owner, UnknownFloat) and f"number.{name}" in KNOWN


def member(run: Run, owner: Value, name: str) -> Value:
    """An attribute of a built-in value or class."""
    if isinstance(owner, type):
        return owner.__name__ if name == "__name__" else _unbound(owner, name)
    kind = _kind_name(owner)
    is_container = isinstance(owner, (Collection, Dict))
    cls = classes.class_of(run, owner) if is_container else _CLASSES.get(kind)
    is_lacking = isinstance(cls, type) and not hasattr(cls, name)
    if is_lacking and is_container:  # A tuple may be a `Size`, and a number one of numpy's.
        return MISSING
    if isinstance(owner, Record) and f"namedtuple.{name}" in KNOWN:
        kind = "namedtuple"
    if getter := GETTERS.get(f"{kind}.{name}"):
        return getter(run, owner)
    if found := KNOWN.get(f"{kind}.{name}"):
        return Bound(found, owner)
    if is_lacking or owner is None or kind == "object":
        return MISSING
    if is_container and not (isinstance(cls, type) and isinstance(getattr(cls, name), _DATA_ATTRIBUTES)):
        return Bound(Native(name, _changes_receiver, raw=True), owner)
    return run.unknown(Cause.NO_RULE, f"no rule for `{name}`")


def _unbound(cls: type, name: str) -> Value:
    """A method read off a built-in class, as in `list.append(x, 1)`. Its receiver may be anything."""
    cls = dict if issubclass(cls, dict) else cls
    method = KNOWN.get(f"{cls.__name__}.{name}")
    if not isinstance(method, Native) or cls is object or name == "fromkeys":
        return method or Unknown()

    def checked(run: Run, args: list[Value], kwargs: Keywords) -> Value:
        receiver = args[0] if args else None
        if cls is dict and isinstance(receiver, Instance) and receiver.cls.extends_stub("DictBase"):
            receiver = calls.call(run, KNOWN["_checker.entries_of"], [receiver], {})
        if _kind_name(receiver) != cls.__name__:
            return _changes_receiver(run, args, kwargs)
        return calls.call(run, method, [receiver, *args[1:]], kwargs)

    return Native(name, checked, raw=True, binds=True)


def _changes_receiver(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    return havoc.call(run, run.unknown(Cause.NOT_FOLLOWED, "a method that is not followed"), args, kwargs)
