"""Built-ins about objects and classes: `getattr`, `isinstance`, `super`, `property` and their kin."""

from __future__ import annotations

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls, havoc
from typed_nn.checker.evaluator.operations import attributes, classes
from typed_nn.checker.evaluator.registry import constructor, native, reading
from typed_nn.checker.evaluator.syntax import exceptions, import_statements, with_statement
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_of_values
from typed_nn.checker.values.objects import (
    MISSING,
    Bound,
    Class,
    Descriptor,
    Dict,
    Function,
    Instance,
    Keywords,
    Module,
    Native,
    Obj,
    Super,
    Value,
    keyed,
)
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.unknowns import External, reason_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Tensor, Unknown


def _unknown_attribute(run: Run) -> Unknown:
    return run.unknown(Cause.RUN_TIME, "an attribute whose name is not known")


def _probe(run: Run, owner: Value, name: str) -> Value:
    """An attribute, or MISSING where it is lacking or the object's own `__getattr__` raises."""
    has_fallback = (
        type(owner) is Instance and name not in owner.store and owner.cls.find("__getattr__") is not MISSING
    )
    if not has_fallback:
        return attributes.find(run, owner, name)
    found = Dict(run.heap, {})

    def read() -> bool:
        run.heap.write(found, name, attributes.find(run, owner, name))
        return True

    exceptions.attempt(run, read, [((AttributeError, KeyError), False, lambda: True)])
    return found.store.get(name, MISSING)


@native("builtins.getattr")
def _getattr(run: Run, owner: Value, name: Value, default: Value = MISSING) -> Value:
    name = flow.collapse(run, name)
    if not isinstance(name, str):
        return _unknown_attribute(run)
    if default is MISSING:
        return attributes.get(run, owner, name)
    value = _probe(run, owner, name)
    if isinstance(value, External):
        return any_of_values([value, default])
    return default if value is MISSING else flow.present(value, default)


@native("builtins.hasattr")
def _hasattr(run: Run, owner: Value, name: Value) -> Value:
    if not isinstance(name, str):
        return _unknown_attribute(run)
    if isinstance(owner, Instance) and name in owner.store and isinstance(owner.store[name], Unknown):
        return True

    def exists(value: Value) -> Value:
        vague = value.function if isinstance(value, Bound) else value
        return run.versions.part(vague, "exists") if isinstance(vague, Unknown) else value is not MISSING

    return flow.map_choice(_probe(run, owner, name), exists)


@native("builtins.setattr")
def _setattr(run: Run, owner: Value, name: Value, value: Value) -> None:
    name = flow.collapse(run, name)
    if isinstance(name, str):
        attributes.put(run, owner, name, value)
    elif isinstance(owner, Instance) and owner.cls.extends_stub("_Ordered"):
        method = ("__delattr__", name) if value is MISSING else ("__setattr__", name, value)
        calls.call_method(run, owner, *method)
    else:
        attributes.put_unknown(run, owner, value)


@native("builtins.delattr")
def _delattr(run: Run, owner: Value, name: Value) -> None:
    _setattr(run, owner, name, MISSING)


@native("object.__setattr__")
def _set_plainly(run: Run, owner: Value, name: Value, value: Value) -> None:
    if isinstance(owner, Instance) and isinstance(name, str):
        attributes.put_plainly(run, owner, name, value)
    else:
        attributes.put_unknown(run, owner, value)


@native("object.__getattribute__", "object.__getattr__")
def _get_plainly(run: Run, owner: Value, name: Value) -> Value:
    if not isinstance(owner, Instance) or not isinstance(name, str):
        return _unknown_attribute(run)
    is_fallback = run.frame.function and run.frame.function.code.name == "__getattr__"
    value = owner.store.get(name, MISSING) if is_fallback else attributes.plain_attribute(run, owner, name)
    if value is MISSING and raising.handler_for(run, AttributeError):
        raising.throw(run, AttributeError)
    return (
        run.unknown(Cause.UNRESOLVED, f"the attribute `{name}` is not known") if value is MISSING else value
    )


@native("object.__init__", "object.__init_subclass__", raw=True)
def _nothing(run: Run, args: list[Value], kwargs: Keywords) -> None:
    return None


@native("object.__new__", raw=True)
def _allocate(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    return Instance(run.heap, args[0]) if args and isinstance(args[0], Class) else Unknown()


@native("builtins.vars")
def _vars(run: Run, owner: Value) -> Value:
    run.side_effects += isinstance(owner, Module)
    return Dict(run.heap, {}, owner) if isinstance(owner, Obj) else Unknown(reason_of(owner))


@native("builtins.globals")
def _globals(run: Run) -> Value:
    return _vars(run, run.frame.module)


@native("builtins.locals")
def _locals(run: Run) -> Value:
    function, scope = run.frame.function, run.frame.scope
    if function is None:
        return Dict(run.heap, {}, scope)
    if scope.parent is not function.scope:  # As in a comprehension.
        return run.unknown(Cause.NOT_FOLLOWED, "variables")
    variables = {name: value for name, value in scope.store.items() if isinstance(name, str)}
    if function.method_of and function.code.has_class_cell:
        variables["__class__"] = function.method_of
    return Dict(run.heap, keyed(variables))


@native("importlib.import_module")
def _import_module(run: Run, name: Value, package: Value = None) -> Value:
    if isinstance(name, str) and all(map(str.isidentifier, name.split("."))):
        return import_statements.by_name(run, name)
    return run.unknown(Cause.RUN_TIME, "a module that is not known")


@native("contextlib.contextmanager")
def _contextmanager(run: Run, function: Value) -> Value:
    if not isinstance(function, Function) or not function.code.is_generator:
        return run.unknown(Cause.NOT_FOLLOWED, "a context manager that is not followed")
    return Native(
        function.code.name,
        lambda run, args, kwargs: with_statement.GeneratorManager(function, list(args), kwargs),
        raw=True,
        binds=True,
    )


@native("builtins.isinstance")
def _isinstance(run: Run, value: Value, cls: Value) -> Value:
    return classes.is_instance(run, value, flow.collapse(run, cls))


@native("builtins.issubclass")
def _issubclass(run: Run, cls: Value, base: Value) -> Value:
    return classes.is_subclass(run, cls, flow.collapse(run, base))


@native("builtins.callable")
def _callable(run: Run, value: Value) -> Value:
    if isinstance(value, Instance):
        return value.cls.find("__call__") is not MISSING or (value.cls.open and Unknown())
    if isinstance(value, Unknown):
        return run.versions.part(value, "callable")
    return isinstance(value, (Function, Bound, Class, Native, Operator, type))


@constructor(type)
def _type(run: Run, value: Value) -> Value:
    is_vague = isinstance(value, Tensor) and value.rank is None
    return classes.undecided(run) if is_vague else classes.class_of(run, value)


@constructor(super)
def _super(run: Run, cls: Value = None, receiver: Value = None) -> Value:
    frame = run.frame
    if cls is None and frame.function:
        cls, receiver = frame.function.method_of, frame.receiver
    if isinstance(cls, Class):
        return Super(cls, flow.collapse(run, receiver))
    lost = run.unknown(Cause.NOT_FOLLOWED, "a base class that is not known")
    havoc.reachable(run, receiver, lost.reason)
    return lost


@constructor(property)
def _property(run: Run, fget: Value = None, fset: Value = None) -> Value:
    return Descriptor("property", fget, fset)


@native("property.setter")
def _setter(run: Run, descriptor: Descriptor, function: Value) -> Value:
    return Descriptor("property", descriptor.function, function)


@native("property.deleter")
def _deleter(run: Run, descriptor: Descriptor, function: Value) -> Value:
    return descriptor


@reading("property.fget", "property.__func__")
def _underlying(run: Run, descriptor: Descriptor) -> Value:
    return descriptor.function


@native("types.MethodType")
def _method(run: Run, function: Value, receiver: Value) -> Value:
    return Bound(function, receiver)


registry.CONSTRUCTORS[staticmethod] = Native("staticmethod", lambda run, f: Descriptor("staticmethod", f))
registry.CONSTRUCTORS[classmethod] = Native("classmethod", lambda run, f: Descriptor("classmethod", f))
registry.KNOWN["functools.cached_property"] = Native(
    "cached_property", lambda run, f: Descriptor("cached_property", f)
)
