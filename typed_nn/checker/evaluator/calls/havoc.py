"""Havoc: what code that is not followed may have changed becomes unknown.

A call that is not followed can change whatever it can reach from its arguments. `reachable` walks them:
a list loses its items, a dict and an instance their entries, a tensor its known elements. A function that
is handed over may be called, so what its body assigns to becomes unknown too.

    sizes = [2, 3]
    mystery(sizes)
    torch.ones(sizes[0])  # Tensor[?]

A library can declare that its functions do less, with `registry.declare_effect`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import assert_never

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.registry import Effect
from typed_nn.checker.source.mutations import Change, outer_changes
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
    ClassBody,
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
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.sizes import Traced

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
        for value in given if effect is Effect.ELEMENTS else ():
            for item in value.items if isinstance(value, Collection) else (value,):
                run.versions.havoc_elements(item)
        if effect is Effect.ANY:
            _arguments(run, args, given, reason or result.reason)
        return result
    reason = reason or reason_of(function, run.reason(Cause.NOT_FOLLOWED, "a call that is not followed"))
    if isinstance(function, Member):
        owner = function.owner
        run.versions.havoc_parts(owner)
        if isinstance(owner, OneOf):
            reachable(run, tuple([one for one in owner.objects if not isinstance(one, Instance)]), reason)
    elif isinstance(function, Function | Deferred):
        reachable(run, function, reason)
    _arguments(run, args, given, reason)
    return Unknown(reason)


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
    pending, seen = [root], set[Obj]()
    while pending:
        value = pending.pop()
        if type(value) in _PLAIN:
            continue
        if isinstance(value, Obj):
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
    elif isinstance(value, Tensor):
        run.versions.havoc_elements(value)
    elif isinstance(value, Collection | Dict | Instance):
        is_constant = isinstance(value, Instance) and value.cls.is_immutable
        return () if is_constant else _wipe(run, value.holder if isinstance(value, Dict) else value, reason)
    elif isinstance(value, Atom):
        pass
    elif isinstance(value, tuple):
        return as_items(value)
    elif isinstance(value, OpenTuple | Choice):
        return value.items if isinstance(value, OpenTuple) else value.values
    elif isinstance(value, Many):
        return (value.item,)
    elif isinstance(value, Bound):
        return _of_method(run, value, reason)
    elif isinstance(value, Function):
        return _of_closure(run, value, reason)
    else:
        assert_never(value)
    return ()


def _of_method(run: Run, method: Bound, reason: Reason) -> Iterable[Value]:
    function, receiver = method.function, method.receiver
    if isinstance(receiver, Collection | Dict):
        return (receiver,)
    if not isinstance(function, Function):
        return ()
    return function, *_rebind(run, receiver, function.code.changes_to_receiver, reason)


def changed_elsewhere(run: Run, root: Value | Scope, changes: Iterable[Change]) -> None:
    """Make unknown what other code may have changed before an entry point runs. Definitions stay."""
    for change in changes:
        reason = Reason(Cause.HAVOC, f"`{'.'.join(change.path)}` is changed elsewhere")
        owner = _owner(root, change)
        if not (
            change.rebinds
            and isinstance(owner, Obj)
            and isinstance(owner.store.get(change.path[-1]), Function | Class)
        ):
            reachable(run, tuple(_rebind(run, root, [change], reason)), reason)


def changed_value(root: Value, change: Change) -> Value:
    """What the change would replace or alter."""
    return _entry(_owner(root, change), change.path[-1])


def is_filled_elsewhere(value: Value) -> bool:
    """Whether a list was lost to code that is not followed. A hook may fill it again once it is emptied."""
    first = value.items[0] if type(value) is Collection and len(value.items) == 1 else None
    return isinstance(first, Many) and type(first.item) is Unknown


def _rebind(run: Run, root: Value | Scope, changes: Iterable[Change], reason: Reason) -> list[Value]:
    """Make unknown the entries that changes below `root` bind anew, and give the objects that they alter."""
    altered = []
    for change in changes:
        owner = _owner(root, change)
        if not change.rebinds:
            altered.append(_entry(owner, change.path[-1]))
        elif isinstance(owner, Obj):
            run.heap.write(owner, change.path[-1], Unknown(reason))
    return altered


def _owner(root: Value | Scope, change: Change) -> Value | Scope:
    return reduce(_entry, change.path[:-1], root)


def _entry(owner: Value | Scope, name: str) -> Value:
    found = owner.store.get(name, MISSING) if isinstance(owner, Obj) else None
    return owner.cls.find(name) if found is MISSING and isinstance(owner, Instance) else found


def _of_closure(run: Run, function: Function, reason: Reason) -> list[Value]:
    """What a function does to the variables that it closes over."""
    altered = []
    for change in () if function.module.stub else outer_changes(function.code.node):
        scope: Scope | None = function.scope
        while scope and (type(scope) is ClassBody or change.path[0] not in scope.store):
            scope = scope.parent
        altered += _rebind(run, scope, [change], reason)
    return altered


def _wipe(run: Run, target: Obj, reason: Reason) -> list[Value]:
    if STALE in target.store:
        return []
    held = list(target.store.values())
    run.budget.spend(len(held) >> 3)
    if isinstance(target, Collection):
        run.heap.write(target, ITEMS, unknown_items(reason))
    elif isinstance(target, Dict):
        for marker in (OPEN, STALE):
            run.heap.write(target, marker, Unknown(reason))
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
