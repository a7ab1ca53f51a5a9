"""`value.name`, read, written and deleted."""

from __future__ import annotations

from functools import partial

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.annotations import declarations
from typed_nn.checker.evaluator.calls import calls, havoc, tensor_calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import builtin_members, classes, free_values, mappings, subscripts
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_of_values, fresh_like
from typed_nn.checker.values.objects import (
    CONTENTS,
    MISSING,
    OPEN,
    Applied,
    Bound,
    Choice,
    Class,
    Collection,
    Descriptor,
    Dict,
    Function,
    Instance,
    Keywords,
    LazyImport,
    Marker,
    Module,
    Native,
    Obj,
    Super,
    TypeForm,
    Value,
    leaves,
)
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.tuples import Record
from typed_nn.checker.values.unknowns import Deferred, External, Member, OneOf
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Fields, Many, Tensor, Unknown

_BINDING = (Function, Operator)


def get(run: Run, owner: Value, name: str) -> Value:
    value = find(run, owner, name)
    if value is MISSING:
        if owner is None:
            raising.throw(run, AttributeError)
        run.diagnostics.gaps += 1
        lost = _not_known(run, name)
        # The real class has more methods than we describe, and those may change the object.
        is_described = isinstance(owner, (Collection, Dict)) or (
            type(owner) is Instance and owner.cls.module.stub
        )
        return Member(OneOf((owner,), lost.reason), name) if is_described else lost
    if type(value) in (Choice, External):
        run.diagnostics.risks += 1  # It may be lacking.
    return flow.present(value) if type(value) is Choice else value


def _not_known(run: Run, name: str) -> Unknown:
    return run.unknown(Cause.UNRESOLVED, f"the attribute `{name}` is not known")


def find(run: Run, owner: Value, name: str) -> Value:
    """The attribute, or MISSING (perhaps within a choice) where the owner certainly lacks it."""
    if type(owner) is Instance:
        return _of_instance(run, owner, name)
    if type(owner) is Module:
        if name == "__dict__":
            return subscripts.namespace_of(run, owner)
        return imports.member(run, owner, name)
    if type(owner) is Tensor:
        return tensor_calls.attribute(run, owner, name)
    if type(owner) is Class:
        return _of_class(run, owner, name)
    if type(owner) is Super:
        return _of_super(run, owner, name)
    if type(owner) is External:
        return imports.external(run, f"{owner.path}.{name}")
    if type(owner) is OneOf and name == "keys" and (model := mappings.covering(run, owner.dicts)):
        return find(run, model, name)
    if type(owner) is OneOf and (field := _shared_field(run, owner, name)) is not MISSING:
        return field
    if type(owner) is Choice:
        return flow.each(
            run, owner, lambda one: find(run, one, name) if one is not None else get(run, one, name)
        )
    if name == "__class__":
        return classes.class_of(run, owner)
    if isinstance(owner, Fields) and name in owner.names:
        return owner[owner.names.index(name)]
    if type(owner) is Record and (found := owner.cls.find(name)) is not MISSING:
        return bind(run, found, owner, owner.cls)
    if isinstance(owner, Unknown) and not builtin_members.has_member(owner, name):
        return _of_unknown(run, owner, name)
    if type(owner) is Function:
        return _of_function(run, owner, name)
    if type(owner) is Native and (found := registry.KNOWN.get(f"{owner.name}.{name}")) is not None:
        return found
    if isinstance(owner, Applied) and isinstance(owner.origin, Class):
        return find(run, owner.origin, name)
    return builtin_members.member(run, owner, name)


def _shared_field(run: Run, some: OneOf, name: str) -> Value:
    """A tensor that each of a list's records holds. A write to one of them makes all unknown."""
    records = [one for one in some.objects if isinstance(one, Instance) and one.cls.form == "dataclass"]
    fields = [field for one in records if isinstance(field := one.store.get(name), Tensor)]
    if len(fields) < len(some.objects):
        return MISSING
    return fresh_like(any_of_values(list(map(run.versions.current, fields))))


def _of_unknown(run: Run, owner: Unknown, name: str) -> Value:
    known = run.versions.known_part(owner, name)
    if known is not MISSING:
        return known
    run.diagnostics.risks += 1
    hooks.attribute_of_unknown(run, owner, name)
    return free_values.part(run, owner, name, lambda: Member(owner, name))


def bind(run: Run, value: Value, receiver: Value, cls: Class) -> Value:
    """What a class's entry gives when read through `receiver`, which is MISSING for the class itself."""
    if type(value) in _BINDING or (type(value) is Native and value.binds):
        return value if receiver is MISSING else Bound(value, receiver)
    if type(value) is Descriptor:
        if value.kind == "staticmethod":
            return value.function
        if value.kind == "classmethod":
            return Bound(value.function, cls)
        return value if receiver is MISSING else calls.call(run, value.function, [receiver], {})
    if type(value) is LazyImport:
        return bind(run, imports.resolved(run, value), receiver, cls)
    if type(value) is Instance and value.cls.find("__get__") is not MISSING:
        return calls.call_method(run, value, "__get__", None if receiver is MISSING else receiver, cls)
    if type(value) is Choice:
        return flow.each(run, value, lambda one: bind(run, one, receiver, cls))
    if type(value) is Deferred and receiver is not MISSING:
        havoc.called(run, Bound(value.function, receiver), value.reason)
    return value


def _of_instance(run: Run, instance: Instance, name: str) -> Value:
    value = instance.store.get(name, MISSING)
    if instance.cls.intercepts and (hook := instance.cls.find("__getattribute__")) is not MISSING:
        return calls.call(run, hook, [instance, name], {})
    if value is MISSING or type(value) is Choice or type(value) is Unknown:
        return plain_attribute(run, instance, name)
    return value


def plain_attribute(run: Run, instance: Instance, name: str) -> Value:
    """`object.__getattribute__`, then `__getattr__`."""
    value = flow.resolve(run, instance.store.get(name, MISSING))
    if type(value) is Unknown:
        return declarations.declared_attribute(run, instance, name) or value
    if value is MISSING:
        return _inherited(run, instance, name)
    if type(value) is Choice and any(leaf is MISSING for leaf in leaves(value)):
        return (
            flow.present(value, _inherited(run, instance, name))
            if instance.cls.find(name) is not MISSING
            else value
        )
    return value


def _inherited(run: Run, instance: Instance, name: str) -> Value:
    cls = instance.cls
    value = cls.find(name)
    if value is not MISSING and (OPEN not in instance.store or _is_behaviour(value)):
        bound = bind(run, value, instance, cls)
        if type(value) is Descriptor and value.kind == "cached_property":
            run.heap.write(instance, name, bound)
        return bound
    if name == "__class__":
        return cls
    if name == "__dict__":
        return Dict(run.heap, {}, instance)
    if OPEN in instance.store or cls.open:
        unknown = flow.collapse(run, flow.present(instance.store.get(OPEN, MISSING)))
        found = run.versions.part(unknown, name) if isinstance(unknown, Unknown) else _not_known(run, name)
        return declarations.declared_attribute(run, instance, name) or found
    if (fallback := cls.find("__getattr__")) is not MISSING and not name.startswith("__"):
        return calls.call(run, fallback, [instance, name], {})
    return declarations.declared_attribute(run, instance, name) or builtin_members.member(run, instance, name)


def _is_behaviour(value: Value) -> bool:
    return isinstance(value, (Function, Operator, Native, Descriptor))


def _of_class(run: Run, cls: Class, name: str) -> Value:
    value = cls.find(name)
    if value is not MISSING and not (cls.array and registry.ARRAYS[cls.array].works_in_place(name)):
        return bind(run, value, MISSING, cls)
    if name in ("__name__", "__qualname__"):
        return cls.name
    if cls.array and cls.name == registry.ARRAYS[cls.array].class_name:
        return Native(name, partial(_through_receiver, cls, name), raw=True)
    if name in ("__init__", "__setattr__", "__getattribute__", "__new__") and not cls.open:
        return builtin_members.member(run, object, name)
    return _not_known(run, name) if cls.open or name.startswith("_") else MISSING


def _through_receiver(cls: Class, name: str, run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """`Tensor.name(x, ...)`."""
    if not args or isinstance(args[0], (Many, Instance)):
        return havoc.call(
            run, run.unknown(Cause.NOT_FOLLOWED, f"`{cls.name}.{name}` is not followed"), args, kwargs
        )
    return calls.call(run, get(run, args[0], name), args[1:], kwargs)


def _of_super(run: Run, proxy: Super, name: str) -> Value:
    receiver = proxy.receiver
    cls = receiver if isinstance(receiver, Class) else classes.class_of(run, receiver)
    if not isinstance(cls, Class) or proxy.after not in cls.mro:
        return run.unknown(Cause.NOT_FOLLOWED, "a base class that is not known")
    for base in cls.mro[cls.mro.index(proxy.after) + 1 :]:
        if name in base.store and not (cls.open and name == "__init__" and base.module.stub):
            return bind(run, base.store[name], MISSING if receiver is cls else receiver, cls)
    if cls.open and name == "__init__":
        return Bound(havoc.UNKNOWN_INIT, receiver)
    method = builtin_members.member(run, object, name) if not cls.open or name == "__setattr__" else MISSING
    if not isinstance(method, Native):
        return run.unknown(Cause.NOT_FOLLOWED, "a base class that is not known")
    return method if name == "__new__" else Bound(method, receiver)


def _of_function(run: Run, function: Function, name: str) -> Value:
    if name in function.store:
        return function.store[name]
    if name == "__get__":
        return Native(name, lambda run, receiver, owner=None: Bound(function, receiver))
    if name in ("__name__", "__module__"):
        return function.code.name if name == "__name__" else function.module.name
    return _not_known(run, name) if name.startswith("__") else MISSING


def function_of(value: Value) -> Function | None:
    """The function behind a method or a descriptor."""
    while isinstance(value, (Bound, Descriptor)):
        value = value.function
    return value if isinstance(value, Function) else None


def put(run: Run, owner: Value, name: str, value: Value) -> None:
    """Set an attribute, or with MISSING delete it."""
    if type(owner) is Instance:
        cls = owner.cls
        if value is MISSING and (hook := cls.find("__delattr__")) is not MISSING:
            calls.call(run, hook, [owner, name], {})
        elif cls.intercepts and value is not MISSING and (hook := cls.find("__setattr__")) is not MISSING:
            calls.call(run, hook, [owner, name, value], {})
        else:
            put_plainly(run, owner, name, value)
    elif type(owner) is Choice:
        flow.each(run, owner, lambda one: put(run, one, name, value))
    elif isinstance(owner, (Class, Function, Module)):
        if isinstance(owner, Module) and owner is not run.frame.module:
            imports.ensure_imported(run, owner)  # Else it would run later, over what is written here.
        run.heap.write(owner, name, value)
    elif isinstance(owner, Tensor):
        if setter := registry.SETTERS.get(f"{owner.library}:{name}"):
            run.versions.replace(owner, setter(run, owner, value))
    elif isinstance(owner, External) and (setter := registry.SETTERS.get(f"{owner.path}.{name}")):
        setter(run, value)
    elif isinstance(owner, Unknown):
        havoc.note_change(run, owner)


def put_plainly(run: Run, instance: Instance, name: str, value: Value) -> None:
    if not run.frame.module.stub:
        found = instance.cls.find(name)
        if type(found) is Descriptor and found.setter is not None:
            calls.call(run, found.setter, [instance, value], {})
            return
        if type(found) is Instance and found.cls.find("__set__") is not MISSING:
            calls.call_method(run, found, "__set__", instance, value)
            return
        if name in ("__dict__", "__class__"):
            _replace_identity(run, instance, value)
            return
        if name in instance.store:
            value = hooks.attribute_replaced(run, instance, name, value) or value
        value = havoc.as_stored(run, instance, name, value)
    run.heap.write(instance, name, value)


def _replace_identity(run: Run, instance: Instance, model: Value) -> None:
    """An object is given another `__dict__` or `__class__`."""
    if model is instance and instance.cls.extends_stub("DictBase"):
        view = Dict(run.heap, {}, instance)
        mappings.update(run, view, instance)
        run.heap.write(instance, CONTENTS, view)
        return
    reason = run.reason(Cause.HAVOC, "the object was given another dict or class")
    havoc.reachable(run, instance, reason)
    for base in model.mro if isinstance(model, Class) else ():
        for name in base.store if base not in instance.cls.mro else ():
            if isinstance(name, str):
                run.heap.write(instance, name, Unknown(reason))


def put_unknown(run: Run, owner: Value | Obj, value: Value) -> None:
    """Set an attribute whose name is not known. It may be any of those there."""
    if not isinstance(owner, Obj):
        return
    holders = owner.mro[::-1] if isinstance(owner, Class) else (owner,)
    for key, old in {key: old for holder in holders for key, old in holder.store.items()}.items():
        if isinstance(owner, Module) and isinstance(old, (Module, Class, LazyImport, TypeForm)):
            continue
        if not isinstance(key, (Marker, tuple)) and not _is_behaviour(old) and _may_replace(old, value):
            run.heap.write(
                owner, key, any_of_values([old, run.unknown(Cause.HAVOC, "it may be set under another name")])
            )
    run.heap.write(owner, OPEN, run.unknown(Cause.RUN_TIME, "an attribute whose name is not known"))


def _may_replace(old: Value, new: Value) -> bool:
    """A layer added under a computed name is taken to be new: one is refused in place of a setting."""
    return not (isinstance(new, Instance) and new.cls.is_layer) or isinstance(old, Instance)
