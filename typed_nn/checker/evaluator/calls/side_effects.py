"""What a function may change outside its own variables, found without running it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from typed_nn.checker.source import mutations
from typed_nn.checker.source.mutations import ANY_ITEM, Change
from typed_nn.checker.values.objects import (
    CONTENTS,
    MISSING,
    Bound,
    ClassBody,
    Collection,
    Dict,
    Function,
    Instance,
    Module,
    Obj,
    Scope,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import is_tuple, one_of


def entry(owner: Value | Scope, name: str) -> Value:
    found = owner.store.get(name, MISSING) if isinstance(owner, Obj) else None
    return owner.cls.find(name) if found is MISSING and isinstance(owner, Instance) else found


def reached(root: Value | Scope, path: tuple[str, ...]) -> list[Value | Scope]:
    """The objects that a path may lead to."""
    found = [root]
    for name in path:
        entries = (
            one for owner in found for one in (_items(owner) if name == ANY_ITEM else [entry(owner, name)])
        )
        found = list({id(leaf): leaf for one in entries for leaf in leaves(one_of(one))}.values())
    return found


def _items(container: Value | Scope) -> Iterable[Value]:
    if isinstance(container, Instance):
        held = _items(container.store.get(CONTENTS))
        return [one[-1] if is_tuple(one) and one else one for one in map(one_of, held)]  # Each has a name.
    if isinstance(container, (Collection, Dict)):
        return container.items if isinstance(container, Collection) else container.holder.store.values()
    return () if isinstance(container, Scope) or not is_tuple(container) else container


def of(routine: Value) -> Iterator[tuple[Value | Scope, Change]]:
    """Each change of a function or method, or of the user's code that it calls, with the object changed."""
    pending = [_with_receiver(routine)]
    for function, receiver in pending:
        if not isinstance(function, Function):
            continue
        code = function.code
        for change in code.changes_to_receiver if receiver is not None else ():
            yield from ((owner, change) for owner in reached(receiver, change.path[:-1]))
        for change in () if function.module.stub else mutations.outer_changes(code.node):
            scope = _scope_with(function, change.path[0])
            yield from ((owner, change) for owner in reached(scope, change.path[:-1]))
        for path in () if function.module.installed else mutations.callees(code.node):
            is_on_self = path[0] in code.parameters.positional[:1] and len(path) > 1
            root = receiver if is_on_self else _scope_with(function, path[0])
            for owner in reached(root, path[is_on_self:-1]):
                call = entry(owner, path[-1]), owner if isinstance(owner, Instance) else None
                if isinstance(call[0], Function) and not call[0].module.stub and call not in pending:
                    pending.append(call)


def is_kept_by_long_decorator(module: Module, registry: Dict) -> bool:
    """Such a decorator is not run, so no import fills the registry."""
    functions = (one for one in module.store.values() if isinstance(one, Function))
    changes = (change for one in functions if one.code.is_long_bookkeeping for change in of(one))
    return any(entry(owner, change.path[-1]) is registry for owner, change in changes)


def _with_receiver(routine: Value) -> tuple[Value, Value]:
    """The function that a call runs, and its first argument if that is fixed."""
    if isinstance(routine, Instance) and routine.cls.extends_stub("partial"):
        function, receiver = _with_receiver(routine.store.get("func"))
        return function, receiver or next(iter(_items(routine.store.get("args"))), None)
    if isinstance(routine, Instance):
        return routine.cls.find("__call__"), routine
    return (routine.function, routine.receiver) if isinstance(routine, Bound) else (routine, None)


def _scope_with(function: Function, name: str) -> Scope:
    """A global that is not bound yet belongs to the module."""
    scope = function.scope
    while scope.parent and (type(scope) is ClassBody or name not in scope.store):
        scope = scope.parent
    return scope
