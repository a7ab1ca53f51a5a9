"""What class a value has."""

from __future__ import annotations

import types
from collections import abc
from functools import partial

from typed_nn.checker import flow, imports, sequences, truth, type_values
from typed_nn.checker.flow import Test
from typed_nn.checker.heap import MISSING, Value
from typed_nn.checker.joining import is_tuple
from typed_nn.checker.objects import (
    Bound,
    Choice,
    Class,
    Collection,
    Dict,
    External,
    Function,
    Instance,
    Module,
    OpenTuple,
    Record,
    Size,
)
from typed_nn.checker.run import Run
from typed_nn.rules.values import Device, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Expr

_UNDECIDED = "a class that is not known"
_COLLECTIONS = {"list": list, "set": set}
_BUILTIN_CLASSES: tuple[tuple[Value, type], ...] = (
    (bool | Cond, bool),
    (int | Expr, int),
    (float | UnknownFloat, float),
    (str, str),
    (bytes, bytes),
    (OpenTuple, tuple),
    (Dict, dict),
    (slice, slice),
    (types.NoneType, types.NoneType),
    (Function, types.FunctionType),
    (Bound, types.MethodType),
    (Module, types.ModuleType),
    (Class | type, type),
)
# An abstract class, the built-in classes that it covers, and the method that makes any class fit it.
_ABSTRACT: dict[str, tuple[tuple[type, ...], str | None]] = {
    "Iterable": ((abc.Iterable,), "__iter__"),
    "Sized": ((abc.Sized,), "__len__"),
    "Sequence": ((abc.Sequence,), None),
    "Mapping": ((dict,), None),
    "MutableMapping": ((dict,), None),
    "Callable": ((types.FunctionType, types.MethodType, type), "__call__"),
    "List": ((list,), None),
    "Tuple": ((tuple,), None),
    "Dict": ((dict,), None),
    "Number": ((int, float), None),
    "Real": ((int, float), None),
    "Integral": ((int,), None),
    "FunctionType": ((types.FunctionType,), None),
}


def class_of(run: Run, value: Value) -> Value:
    if isinstance(value, Instance | Record):
        return value.cls
    if isinstance(value, Tensor):
        if value.role == "parameter":
            return imports.named(run, "torch.nn", "Parameter")
        return tensor_class(run, value)
    if isinstance(value, Collection):
        return value.store.get(sequences.CLASS) or _COLLECTIONS.get(value.kind) or Unknown(_UNDECIDED)
    if is_tuple(value):
        return tuple
    return next((cls for kind, cls in _BUILTIN_CLASSES if isinstance(value, kind)), Unknown(_UNDECIDED))


def tensor_class(run: Run, tensor: Tensor) -> Value:
    return imports.named(run, *(("torch", "Tensor") if tensor.library == "torch" else ("numpy", "ndarray")))


def is_instance(run: Run, value: Value, wanted: Value) -> Test:
    if type(value) is Choice:
        test: Test = flow.map_choice(flow.resolve(run, value), lambda one: is_instance(run, one, wanted))
        return test
    if members := (wanted if is_tuple(wanted) else type_values.members_of_union(wanted)):
        tests = [partial(is_instance, run, value, member) for member in members]
        return truth.connect(run, tests, conjunction=False)
    if type(value) is not UnknownFloat and isinstance(value, Unknown) and not isinstance(value, UnknownFloat):
        return truth.of(run, value.part(("isinstance", id(wanted))))
    if isinstance(wanted, Class) and wanted.module.stub:
        tagged = {"Size": Size, "device": Device, "dtype": DType}.get(wanted.name)
        if tagged is not None:
            return isinstance(value, tagged) or (tagged is Size and type(value) is OpenTuple and Unknown())
        if wanted.name == "Parameter" and isinstance(value, Tensor):
            return value.role == "parameter" or (value.rank is None and Unknown(_UNDECIDED))
    if isinstance(value, DType | Device) and isinstance(wanted, type | Class):
        return wanted is object
    cls = tensor_class(run, value) if isinstance(value, Tensor) else class_of(run, value)
    if isinstance(value, Collection) and isinstance(cls, Unknown) and isinstance(wanted, type | Class):
        return wanted is object
    return is_subclass(run, cls, types.NoneType if wanted is None else wanted)


def is_subclass(run: Run, cls: Value, wanted: Value) -> Test:
    if is_tuple(wanted):
        return truth.connect(run, [partial(is_subclass, run, cls, one) for one in wanted], conjunction=False)
    if not isinstance(cls, Class | type):
        return Unknown(_UNDECIDED)
    builtins = cls.builtins if isinstance(cls, Class) else (cls,)
    undecided = isinstance(cls, Class) and cls.open and Unknown(_UNDECIDED)
    if isinstance(wanted, Class):
        if wanted.form == "protocol":
            return Unknown(_UNDECIDED)
        # A typed layer's class counts torch's layer of that name as its own.
        is_twin = (
            wanted.module.name == "typed_nn.nn" and isinstance(cls, Class) and cls.extends_stub(wanted.name)
        )
        return isinstance(cls, Class) and (wanted in cls.mro or is_twin or undecided)
    if isinstance(wanted, type):
        return wanted is object or any(issubclass(base, wanted) for base in builtins) or undecided
    if not isinstance(wanted, External):
        return Unknown(_UNDECIDED)
    package, _, name = wanted.path.rpartition(".")
    if name in _ABSTRACT and package in ("collections.abc", "collections", "typing", "numbers", "types"):
        covered, method = _ABSTRACT[name]
        has_method = bool(method) and isinstance(cls, Class) and cls.find(method) is not MISSING
        if isinstance(cls, Class) and cls.module.stub and cls.name in ("Tensor", "ndarray"):
            return name in ("Iterable", "Sized")
        return has_method or any(issubclass(base, covered) for base in builtins) or undecided
    # No library's own class covers Python's lists and tuples, or a class whose bases are all in sight.
    closed = cls in (list, tuple, str, types.NoneType) or (
        isinstance(cls, Class) and not (cls.open or cls.form)
    )
    foreign = not wanted.path.startswith(
        ("collections", "typing", "os.", "abc.", "torch.Float", "torch.Long")
    )
    in_stub = (
        isinstance(cls, Class) and wanted.path.startswith("torch.") and any(c.module.stub for c in cls.mro)
    )
    return False if closed and foreign and not in_stub else Unknown(_UNDECIDED)
