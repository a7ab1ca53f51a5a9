"""Built-ins about objects and classes: `getattr`, `isinstance`, `super`, `property` and their kin."""

from __future__ import annotations

from typing import Any

from typed_nn.checker import (
    attributes,
    exceptions,
    flow,
    import_statements,
    imports,
    kinds,
    managers,
    mappings,
    registry,
    unfollowed,
)
from typed_nn.checker.heap import MISSING, Obj, Value
from typed_nn.checker.joining import any_of_values
from typed_nn.checker.objects import (
    Bound,
    Class,
    Descriptor,
    Dict,
    External,
    Function,
    Instance,
    Native,
    Super,
)
from typed_nn.checker.operators import Operator
from typed_nn.checker.registry import constructor, native, reading
from typed_nn.checker.run import Run
from typed_nn.rules.values import Tensor, Unknown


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
    name = flow.settle(run, name)
    if not isinstance(name, str):
        return Unknown("an attribute whose name is not known")
    if default is MISSING:
        return attributes.get(run, owner, name)
    value = _probe(run, owner, name)
    if isinstance(value, External):
        return any_of_values([value, default])
    return default if value is MISSING else flow.present(value, default)


@native("builtins.hasattr")
def _hasattr(run: Run, owner: Value, name: Value) -> Value:
    if not isinstance(name, str):
        return Unknown("an attribute whose name is not known")
    if isinstance(owner, Instance) and name in owner.store and isinstance(owner.store[name], Unknown):
        return True

    def exists(value: Value) -> Value:
        vague = value.function if isinstance(value, Bound) else value
        return vague.part("exists") if isinstance(vague, Unknown) else value is not MISSING

    return flow.map_choice(_probe(run, owner, name), exists)


@native("builtins.setattr")
def set_attribute(run: Run, owner: Value, name: Value, value: Value) -> None:
    name = flow.settle(run, name)
    if isinstance(name, str) or (isinstance(owner, Instance) and owner.cls.extends_stub("_Ordered")):
        attributes.put(run, owner, name, value)
    else:
        attributes.put_unknown(run, owner, value)


@native("builtins.delattr")
def _delattr(run: Run, owner: Value, name: Value) -> None:
    set_attribute(run, owner, name, MISSING)


@native("object.__setattr__")
def _set_plainly(run: Run, owner: Value, name: Value, value: Value) -> None:
    if isinstance(owner, Instance) and isinstance(name, str):
        attributes.put_plainly(run, owner, name, value)
    else:
        attributes.put_unknown(run, owner, value)


@native("object.__getattribute__", "object.__getattr__")
def _get_plainly(run: Run, owner: Value, name: Value) -> Value:
    if not isinstance(owner, Instance) or not isinstance(name, str):
        return Unknown("an attribute whose name is not known")
    is_fallback = run.frame.function and run.frame.function.code.name == "__getattr__"
    value = owner.store.get(name, MISSING) if is_fallback else attributes.plain_attribute(run, owner, name)
    if value is MISSING and exceptions.handler_for(run, AttributeError):
        exceptions.throw(run, AttributeError)
    return Unknown(f"the attribute `{name}` is not known") if value is MISSING else value


@native("object.__init__", "object.__init_subclass__", raw=True)
def _nothing(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> None:
    return None


@native("object.__new__", raw=True)
def _allocate(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    return Instance(run.heap, args[0]) if args and isinstance(args[0], Class) else Unknown()


@native("builtins.vars")
def _vars(run: Run, owner: Value) -> Value:
    return Dict(run.heap, {}, owner) if isinstance(owner, Obj) else Unknown(getattr(owner, "reason", ""))


@native("builtins.globals")
def _globals(run: Run) -> Value:
    return Dict(run.heap, {}, run.frame.module)


@native("builtins.locals")
def _locals(run: Run) -> Value:
    variables = {name: value for name, value in run.frame.scope.store.items() if isinstance(name, str)}
    if run.frame.function is None or run.frame.scope.parent is not run.frame.function.scope:
        return Dict(run.heap, {}, run.frame.scope) if run.frame.function is None else Unknown("variables")
    if run.frame.function.method_of and any("super()" in line for line in _lines_of(run.frame.function)):
        variables["__class__"] = run.frame.function.method_of
    return Dict(run.heap, variables)


def _lines_of(function: Function) -> list[str]:
    return function.module.lines[function.code.node.lineno - 1 : function.code.node.end_lineno]


@native("builtins.exec", raw=True)
def _exec(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> None:
    run.gaps += 1
    if len(args) == 1 and not kwargs and run.frame.function is None:
        attributes.put_unknown(run, run.frame.scope, Unknown())
    for namespace in (*args[1:], *kwargs.values()):
        if isinstance(namespace, Dict):
            mappings.put(run, namespace, Unknown(), Unknown("it may be set by `exec`"))


@native("importlib.import_module")
def _import_module(run: Run, name: Value, package: Value = None) -> Value:
    is_absolute = isinstance(name, str) and all(map(str.isidentifier, name.split(".")))
    return import_statements.by_name(run, name) if is_absolute else Unknown("a module that is not known")


@native("unittest.mock.patch", "mock.patch", raw=True)
def _patch(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    """What is patched is unknown from here on."""
    path, _, name = args[0].rpartition(".") if args and isinstance(args[0], str) else ("", "", "")
    if path:
        first, *rest = path.split(".")
        is_own = first in ("__main__", run.frame.module.name)
        owner = run.frame.module if is_own else imports.top_level(run, first)
        for part in rest:
            owner = attributes.get(run, owner, part)
        if isinstance(owner, Obj):
            run.heap.write(owner, name, Unknown(f"`{path}.{name}` is patched"))
    return External("unittest.mock.patch()")


@native("contextlib.contextmanager")
def _contextmanager(run: Run, function: Value) -> Value:
    if not isinstance(function, Function) or not function.code.is_generator:
        return Unknown("a context manager that is not followed")
    return Native(
        function.code.name,
        lambda run, args, kwargs: managers.GeneratorManager(function, list(args), kwargs),
        raw=True,
        binds=True,
    )


@native("builtins.isinstance")
def _isinstance(run: Run, value: Value, cls: Value) -> Value:
    return kinds.is_instance(run, value, flow.settle(run, cls))


@native("builtins.issubclass")
def _issubclass(run: Run, cls: Value, base: Value) -> Value:
    return kinds.is_subclass(run, cls, flow.settle(run, base))


@native("builtins.callable")
def _callable(run: Run, value: Value) -> Value:
    if isinstance(value, Instance):
        return value.cls.find("__call__") is not MISSING or (value.cls.open and Unknown())
    if isinstance(value, Unknown):
        return value.part("callable")
    return isinstance(value, Function | Bound | Class | Native | Operator | type)


@constructor(type)
def _type(run: Run, value: Value) -> Value:
    is_vague = isinstance(value, Tensor) and value.rank is None
    return Unknown("a class that is not known") if is_vague else kinds.class_of(run, value)


@constructor(super)
def _super(run: Run, cls: Value = None, receiver: Value = None) -> Value:
    frame = run.frame
    if cls is None and frame.function:
        cls, receiver = frame.function.method_of, frame.receiver
    if isinstance(cls, Class):
        return Super(cls, flow.settle(run, receiver))
    unfollowed.forget(run, receiver, "a base class that is not known")
    return Unknown("a base class that is not known")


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
