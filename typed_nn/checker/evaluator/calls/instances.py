"""Calling a class."""

from __future__ import annotations

import ast

from typed_nn.checker.evaluator.calls import calls, havoc, records
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.state.path import OPAQUE
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, OPEN, Class, Dict, Instance, Keywords, Value, keyed
from typed_nn.checker.values.operators import Operator
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown


class Built(dict[Instance, ast.AST]):
    """The models that were not called on known shapes yet, each with the file's call that built it."""

    is_incidental = True


def _note_built(run: Run, model: Instance) -> None:
    is_part = any(isinstance(frame.receiver, Instance) and frame.receiver.cls.is_layer for frame in run.stack)
    site = next((frame.node for frame in reversed(run.stack) if frame.recorder), None)
    if site and not is_part and run.path.doubt != OPAQUE:
        run.state(Built)[model] = site


def construct(run: Run, cls: Class, args: list[Value], kwargs: Keywords) -> Value:
    if cls.form == "enum":
        return records.enum_member(run, cls, args)
    if cls.form == "namedtuple":
        return records.named_tuple(run, cls, args, kwargs)
    if cls.form == "typeddict" and not args:
        return Dict(run.heap, keyed(kwargs))
    if cls.form in ("opaque", "typeddict"):
        return _unfollowed_instance(run, cls, args, kwargs)
    allocate = cls.find("__new__")
    if type(allocate) is Operator:
        return calls.call(run, allocate, args, kwargs)
    instance: Value
    if allocate is MISSING:
        instance = Instance(run.heap, cls)
    else:
        instance = calls.call(run, attributes.bind(run, allocate, MISSING, cls), [cls, *args], kwargs)
        if not isinstance(instance, Instance) or cls not in instance.cls.mro:
            return instance
    initialise = instance.cls.find("__init__")
    inherits_unknown = cls.open and not any(
        "__init__" in base.store and not base.module.stub for base in cls.mro
    )
    if inherits_unknown or (initialise is MISSING and (args or kwargs) and allocate is MISSING):
        return _unfollowed_instance(run, cls, args, kwargs)
    if isinstance(initialise, Unknown):
        havoc.reachable(run, instance, initialise.reason)
    elif initialise is not MISSING:
        faults = run.diagnostics.faults
        calls.call(run, initialise, [instance, *args], kwargs)
        if cls.is_layer and not cls.module.installed and faults == run.diagnostics.faults:
            _note_built(run, instance)
    return instance


def _unfollowed_instance(run: Run, cls: Class, args: list[Value], kwargs: Keywords) -> Instance:
    instance = Instance(run.heap, cls)
    instance.store[OPEN] = havoc.call(
        run,
        cls,
        args,
        kwargs,
        run.reason(Cause.NOT_FOLLOWED, f"the constructor of `{cls.name}` is not followed"),
    )
    return instance
