"""What class a value has."""

from __future__ import annotations

import types
from collections import abc
from functools import partial
from typing import assert_never

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import sequences, truth
from typed_nn.checker.state import flow
from typed_nn.checker.state.flow import Test
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.objects import (
    MISSING,
    Bookkeeping,
    Bound,
    Choice,
    Class,
    Collection,
    Constant,
    Descriptor,
    Dict,
    Function,
    Instance,
    Module,
    Native,
    OpenTuple,
    Super,
    TypeForm,
    Value,
)
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.tuples import Record, is_tuple
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import ACCELERATOR, Device, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Expr

_COLLECTIONS = {"list": list, "set": set}
_STANDS_FOR: dict[type, type] = {
    Function: types.FunctionType,
    Bound: types.MethodType,
    Module: types.ModuleType,
}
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
    "Number": ((int, float, complex), None),
    "Real": ((int, float), None),
    "Integral": ((int,), None),
    "FunctionType": ((types.FunctionType,), None),
    "NoneType": ((types.NoneType,), None),
}


def undecided(run: Run) -> Unknown:
    return run.unknown(Cause.NOT_FOLLOWED, "a class that is not known")


def class_of(run: Run, value: Value) -> Value:
    if isinstance(value, (Instance, Record)):
        return value.cls
    if isinstance(value, Tensor):
        return hooks.class_of_tensor(run, value) or tensor_class(run, value)
    if isinstance(value, Collection):
        return value.store.get(sequences.CLASS) or _COLLECTIONS.get(value.kind) or undecided(run)
    return _builtin_class(value) or undecided(run)


def _builtin_class(value: Value) -> type | None:
    if isinstance(value, (DType, Device, Instance, Tensor, Collection)):
        return None
    if isinstance(value, (bool, Cond)):
        return bool
    if isinstance(value, (int, Expr)):
        return int
    if isinstance(value, Unknown):
        return float if isinstance(value, UnknownFloat) else None
    if isinstance(value, (tuple, OpenTuple)):
        return tuple
    if isinstance(value, str):
        return str
    if isinstance(value, (Constant, slice)):
        return type(value)
    if isinstance(value, Dict):
        return value.cls
    if isinstance(value, (Function, Bound, Module, Class, type)):
        return _STANDS_FOR.get(type(value), type)
    if not isinstance(value, (Native, Operator, Descriptor, Super, TypeForm, Choice, Many, Bookkeeping)):
        assert_never(value)
    return None


def tensor_class(run: Run, tensor: Tensor) -> Value:
    return imports.named(run, tensor.library, registry.ARRAYS[tensor.library].class_name)


def is_instance(run: Run, value: Value, wanted: Value) -> Test:
    if type(value) is Choice:
        return flow.as_test(
            flow.map_choice(flow.resolve(run, value), lambda one: is_instance(run, one, wanted))
        )
    if members := (wanted if is_tuple(wanted) else type_values.members_of_union(wanted)):
        tests = [partial(is_instance, run, value, member) for member in members]
        return truth.connect(run, tests, conjunction=False)
    if isinstance(value, Unknown) and not isinstance(value, UnknownFloat):
        return truth.of(run, run.versions.part(value, ("isinstance", id(wanted))))
    if isinstance(wanted, Class) and (answer := hooks.is_instance(run, value, wanted)) is not None:
        return answer
    if isinstance(value, (DType, Device)) and isinstance(wanted, (type, Class)):
        return wanted is object or (wanted is str and value == ACCELERATOR and undecided(run))
    cls = tensor_class(run, value) if isinstance(value, Tensor) else class_of(run, value)
    if isinstance(value, Collection) and isinstance(cls, Unknown) and isinstance(wanted, (type, Class)):
        # Which built-in made an iterator is not kept.
        may_be = isinstance(wanted, type) and issubclass(wanted, abc.Iterator)
        return wanted is object or (may_be and undecided(run))
    return is_subclass(run, cls, types.NoneType if wanted is None else wanted)


def is_subclass(run: Run, cls: Value, wanted: Value) -> Test:
    if is_tuple(wanted):
        return truth.connect(run, [partial(is_subclass, run, cls, one) for one in wanted], conjunction=False)
    if not isinstance(cls, (Class, type)):
        return undecided(run)
    if (answer := hooks.is_subclass(run, cls, wanted)) is not None:
        return answer
    builtins = cls.builtins if isinstance(cls, Class) else (cls,)
    may_be = isinstance(cls, Class) and cls.open and undecided(run)
    if isinstance(wanted, Class):
        if wanted.form == "protocol":
            return undecided(run)
        return isinstance(cls, Class) and (wanted in cls.mro or may_be)
    if isinstance(wanted, type):
        return wanted is object or any(issubclass(base, wanted) for base in builtins) or may_be
    if not isinstance(wanted, External):
        return undecided(run)
    package, _, name = wanted.path.rpartition(".")
    if name in _ABSTRACT and package in ("collections.abc", "collections", "typing", "numbers", "types"):
        covered, method = _ABSTRACT[name]
        has_method = bool(method) and isinstance(cls, Class) and cls.find(method) is not MISSING
        if isinstance(cls, Class) and cls.array:
            return name in ("Iterable", "Sized")
        # A stub lists the abstract classes that its class extends or is registered with.
        if isinstance(cls, Class) and is_tuple(listed := cls.find("__abstract_bases__")) and name in listed:
            return True
        return has_method or any(issubclass(base, covered) for base in builtins) or may_be
    # No library's own class covers Python's lists and tuples, or a class whose bases are all in sight.
    closed = cls in (list, tuple, str, types.NoneType) or (
        isinstance(cls, Class) and not (cls.open or cls.form)
    )
    foreign = not wanted.path.startswith(("collections", "typing", "os.", "abc."))
    return False if closed and foreign else undecided(run)
