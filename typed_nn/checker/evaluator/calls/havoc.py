"""Havoc: what code that is not followed may have changed becomes unknown.

A call that is not followed can change whatever it can reach from its arguments. `reachable` walks them:
a list loses its items, a dict and an instance their entries, a tensor its known elements. A function that
is handed over may be called at any time, so what its body assigns to is unknown from then on.

    sizes = [2, 3]
    mystery(sizes)
    torch.ones(sizes[0])  # Tensor[?]

A library can declare that its functions do less, with `registry.declare_effect`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import assert_never

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.calls import side_effects
from typed_nn.checker.evaluator.registry import Effect
from typed_nn.checker.source.mutations import Change
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    OPEN,
    STALE,
    Atom,
    Bound,
    Choice,
    Class,
    Collection,
    Dict,
    Function,
    Instance,
    Keywords,
    Marker,
    Module,
    Native,
    Obj,
    OpenTuple,
    Scope,
    Value,
)
from typed_nn.checker.values.tuples import as_items, unknown_items
from typed_nn.checker.values.unknowns import Deferred, External, Member, OneOf, reason_of
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Many, Tensor, Unknown, unknown_tensor
from typed_nn.shapes.sizes import Traced

_VOLATILE = Marker("VOLATILE")  # With a name, the key of whether a hook binds that anew, or only alters it.
_WITH_ATTRIBUTES = (Instance, Class, Function, Scope)
_PLAIN = frozenset({int, Traced, bool, float, str, type(None)})  # Most values, so they are passed at once.


def note_change(run: Run, changed: Unknown) -> None:
    """An attribute or item of an unknown is set."""
    run.versions.havoc_parts(changed)
    while isinstance(changed, Member):
        changed = changed.owner
    if isinstance(changed, OneOf):
        reachable(run, changed.objects, run.reason(Cause.HAVOC, "one of several objects is changed"))


def call(
    run: Run, function: Value, args: Sequence[Value], kwargs: Keywords, reason: Reason | None = None
) -> Unknown:
    """The result of a call that is not followed."""
    run.diagnostics.gaps += 1
    given = (*args, *kwargs.values())
    if isinstance(function, External):
        result = External(f"{function.path}()", run.reason(Cause.NO_RULE, ""))
        effect = registry.effect_of(function.path)
        hooks.external_call(run, function.path, args, kwargs)
        for value in given if effect is Effect.ELEMENTS else ():
            for item in value.items if isinstance(value, Collection) else (value,):
                run.versions.havoc_elements(item)
        if effect is Effect.ANY:
            _arguments(run, args, given, reason or result.reason)
        else:
            reachable(run, tuple([one for one in given if isinstance(one, (Function, Bound))]), result.reason)
        return result
    reason = reason or reason_of(function, run.reason(Cause.NOT_FOLLOWED, "a call that is not followed"))
    if isinstance(function, Member):
        owner = function.owner
        run.versions.havoc_parts(owner)
        for receiver in owner.objects if isinstance(owner, OneOf) else ():
            _method_of(run, receiver, function.name, reason)
    elif isinstance(function, (Function, Deferred)):
        called(run, function.function if isinstance(function, Deferred) else function, reason)
    _arguments(run, args, given, reason)
    return Unknown(reason)


def _method_of(run: Run, receiver: Value, name: str, reason: Reason) -> None:
    """Only source shows what a method changes. A part that is called, such as a layer, changes nothing."""
    method = receiver.cls.find(name) if isinstance(receiver, Instance) else None
    if isinstance(method, Function) and not method.module.stub:
        called(run, Bound(method, receiver), reason)
    elif name not in registry.PURE_METHODS and not (
        isinstance(receiver, Instance) and name in receiver.store
    ):
        _arguments(run, [receiver], (receiver,), reason)


def _arguments(run: Run, args: Sequence[Value], given: tuple[Value, ...], reason: Reason) -> None:
    hooks.unfollowed_call(run, args, reason)
    reachable(run, given, reason)


def statement(run: Run, node: ast.stmt) -> None:
    """After a top-level statement was left halfway, what it binds or may change is unknown."""
    module = run.frame.module
    reason = Reason(Cause.LIMIT, "a statement that was given up", module.path, node)
    names = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
    reachable(run, tuple([module.store.get(name.id) for name in names]), reason)
    for name in names:
        if not isinstance(name.ctx, ast.Load):
            run.heap.write(module, name.id, Unknown(reason))


def reachable(run: Run, root: Value, reason: Reason | None = None) -> None:
    """Make unknown all that code which is handed the value could change."""
    reason = reason or run.reason(Cause.HAVOC, "it may have been changed")
    pending, seen = [root], set[Obj | Bound]()
    while pending:
        value = pending.pop()
        if type(value) in _PLAIN:
            continue
        if isinstance(value, (Obj, Bound)):
            if value in seen:
                continue
            seen.add(value)
        pending += _step(run, value, reason)


def _step(run: Run, value: Value, reason: Reason) -> Iterable[Value]:
    """Havoc the value itself, and give what can be reached from it."""
    if isinstance(value, Unknown):
        if isinstance(value, Deferred):
            return (value.function,)
        run.versions.havoc_parts(value)
        return value.objects if isinstance(value, OneOf) else ()
    elif isinstance(value, Tensor):
        run.versions.havoc_elements(value)
    elif isinstance(value, (Collection, Dict, Instance)):
        is_constant = isinstance(value, Instance) and value.cls.is_immutable
        if is_constant:
            return ()
        altered = _called_later(run, value, reason) if isinstance(value, Instance) else []
        return altered + _wipe(run, value.holder if isinstance(value, Dict) else value, reason)
    elif isinstance(value, Atom):
        pass
    elif isinstance(value, tuple):
        return as_items(value)
    elif isinstance(value, (OpenTuple, Choice)):
        return value.items if isinstance(value, OpenTuple) else value.values
    elif isinstance(value, Many):
        return (value.item,)
    elif isinstance(value, Bound) and isinstance(value.receiver, (Collection, Dict)):
        return _kept_unknown(run, value.receiver, reason)
    elif isinstance(value, (Bound, Function)):
        return _called_later(run, value, reason)
    else:
        assert_never(value)
    return ()


def called(run: Run, function: Value, reason: Reason) -> None:
    """Make unknown what one call of a function or method may change, beside its arguments."""
    reachable(run, tuple([_apply(run, *effect, reason) for effect in side_effects.of(function)]), reason)


def _called_later(run: Run, function: Value, reason: Reason) -> list[Value]:
    """The same for one that other code may keep and call at any time, as it does a hook."""
    altered = []
    for owner, change in side_effects.of(function):
        altered += _kept_unknown(run, _apply(run, owner, change, reason), reason)
        if isinstance(owner, (Instance, Scope)) and (
            change.rebinds or (_VOLATILE, change.path[-1]) not in owner.store
        ):
            run.heap.write(owner, (_VOLATILE, change.path[-1]), change.rebinds)
    return altered


def as_stored(run: Run, owner: Obj, name: str, value: Value) -> Value:
    """What an assignment leaves in a variable or an attribute, which a hook may set or fill later."""
    rebinds = owner.store.get((_VOLATILE, name), MISSING)
    if rebinds is MISSING or value is MISSING:
        return value
    reason = run.reason(Cause.HAVOC, f"a hook may change `{name}`")
    if rebinds is not False:
        return Unknown(reason)
    reachable(run, tuple(_kept_unknown(run, value, reason)), reason)
    return value


def changed_elsewhere(run: Run, root: Value | Scope, changes: Iterable[Change]) -> None:
    """Make unknown what other code may have changed before an entry point runs. Definitions stay."""
    for change in changes:
        reason = Reason(Cause.HAVOC, f"`{'.'.join(change.path)}` is changed elsewhere")
        for owner in side_effects.reached(root, change.path[:-1]):
            old = owner.store.get(change.path[-1]) if isinstance(owner, Obj) else None
            if not (change.rebinds and isinstance(old, (Function, Class))):
                reachable(run, _apply(run, owner, change, reason), reason)


def _kept_unknown(run: Run, value: Value, reason: Reason) -> list[Value]:
    """A list that a hook fills stays unknown, whatever else is done to it. Gives what is left to havoc."""
    if not isinstance(value, Collection):
        return [value]
    held = _wipe(run, value, reason)
    run.heap.write(value, STALE, Unknown(reason))
    return held


def _apply(run: Run, owner: Value | Scope, change: Change, reason: Reason) -> Value:
    """Make unknown the entry of `owner` that a change binds anew, or give the object that it alters."""
    name = change.path[-1]
    if not change.rebinds:
        return side_effects.entry(owner, name)
    if isinstance(owner, _WITH_ATTRIBUTES):
        run.heap.write(owner, name, Unknown(reason))
    elif isinstance(owner, Tensor) and not change.augments and f"{owner.library}:{name}" in registry.SETTERS:
        run.versions.replace(owner, unknown_tensor(owner.library, reason))
    return None


def _wipe(run: Run, target: Obj, reason: Reason) -> list[Value]:
    if STALE in target.store:
        return []
    held = list(target.store.values())
    run.budget.spend(len(held) >> 3)
    if isinstance(target, Collection):
        run.heap.write(target, ITEMS, unknown_items(reason))
    elif isinstance(target, Dict):
        run.heap.forget_entries(target, reason)
    elif not isinstance(target, Module):
        for key in [key for key in target.store if not isinstance(key, Marker)]:
            run.heap.write(target, key, Unknown(reason))
        run.heap.write(target, OPEN, Unknown(reason))
    return held


def _unknown_init(run: Run, args: list[Value], kwargs: Keywords) -> None:
    """The constructor of a base that is not followed may set any attribute, and does set its keywords'."""
    instance = args[0]
    if isinstance(instance, Instance):
        for key in (
            list(instance.store) if OPEN in kwargs else [key for key in kwargs if key in instance.store]
        ):
            run.heap.write(instance, key, run.unknown(Cause.HAVOC, "a base class that is not followed"))
        run.heap.write(instance, OPEN, run.unknown(Cause.HAVOC, "a base class that is not followed"))


UNKNOWN_INIT = Native("__init__", _unknown_init, raw=True)
