"""Code that is not followed may have changed whatever it was handed."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from typed_nn.checker import expressions, tensor_calls
from typed_nn.checker.heap import MISSING, OPEN, Marker, Obj, Value
from typed_nn.checker.joining import is_tuple
from typed_nn.checker.mutations import Change, outer_changes
from typed_nn.checker.objects import (
    ITEMS,
    STALE,
    Bound,
    Choice,
    Class,
    Collection,
    Deferred,
    Dict,
    External,
    Function,
    Instance,
    Module,
    Native,
    OpenTuple,
    Scope,
    unknown_items,
)
from typed_nn.checker.run import Run
from typed_nn.rules.values import Many, Tensor, Unknown

# Libraries that leave their arguments as they are, and the parts of them that do not.
_HARMLESS = (
    *("builtins.", "logging.", "warnings.", "os.", "sys.", "time.", "json.", "pickle.", "pprint.", "re."),
    *("inspect.", "typing.", "random.", "statistics.", "math.", "itertools.", "pathlib.", "collections."),
    *("yaml.", "numpy.", "scipy.", "pandas.", "sklearn.", "matplotlib.", "wandb."),
    *("torch.optim.", "torch.nn.init.", "torch._C.", "torch.onnx.", "torch.jit.", "torch.nn.utils.clip_"),
    *("torch.utils.tensorboard.", "torch.utils.data.", "torch.distributed.", "torch.autograd.", "torch.save"),
    *("torch.cuda.", "torch.amp.", "torch.testing.", "torch.profiler.", "torch.fx.wrap", "torch.export."),
)
_HARMFUL = ("random.shuffle", "numpy.random.shuffle", "torch.distributed.tensor", "torch.distributed.fsdp")
_RECEIVING = "torch.distributed."  # These fill the tensors that they are given, or with "object", the lists.


class OneOf(Unknown):
    """One of these objects. A change to it may be a change to any of them."""

    __slots__ = ("objects",)

    def __init__(self, objects: tuple[Value, ...]) -> None:
        super().__init__("one of any number of objects")
        self.objects = objects

    @property
    def dicts(self) -> tuple[Dict, ...]:
        """The objects, if all are dicts. They may be read through this, but not written."""
        return tuple(dict.fromkeys(self.objects)) if all(type(one) is Dict for one in self.objects) else ()


class Snapshot(Unknown):
    """A dict, of which some entries are known until anything may have changed it."""

    __slots__ = ("entries",)

    def __init__(self, reason: str, entries: dict[str, Value]) -> None:
        super().__init__(reason)
        self.entries = entries

    def forget_parts(self) -> None:
        super().forget_parts()
        self.entries = {}


class _Member(Unknown):
    """An attribute of an unknown. Calling it may change its owner."""

    __slots__ = ("owner",)

    def __init__(self, owner: Unknown) -> None:
        super().__init__(owner.reason)
        self.owner = owner


def member(owner: Unknown, name: str) -> Unknown:
    return owner.part(name, _Member)


def note_change(run: Run, changed: Unknown) -> None:
    """An attribute or item of an unknown is set."""
    changed.forget_parts()
    while isinstance(changed, _Member):
        changed = changed.owner
    if isinstance(changed, OneOf):
        forget(run, changed.objects, "one of several objects is changed")


def call(
    run: Run, function: Value, args: Sequence[Value], kwargs: dict[Any, Value], reason: str = ""
) -> Unknown:
    run.gaps += 1
    if isinstance(function, External):
        path = function.path
        receives = path.startswith(_RECEIVING)
        if (
            path.startswith(_HARMLESS)
            and not path.startswith(_HARMFUL)
            and not (receives and "object" in path)
        ):
            for value in (*args, *kwargs.values()) if receives else ():
                for item in value.items if isinstance(value, Collection) else (value,):
                    forget_elements(run, item)
            return External(f"{path}()")
    reason = reason or getattr(function, "reason", "") or "a call that is not followed"
    if isinstance(function, _Member):
        owner = function.owner
        owner.forget_parts()
        if isinstance(owner, OneOf):
            forget(run, tuple([one for one in owner.objects if not isinstance(one, Instance)]), reason)
    elif isinstance(function, Function | Deferred):
        forget(run, function, reason)
    if len(args) > 1 and isinstance(args[0], Class | Module) and isinstance(args[1], str):
        # The way of `mock.patch.object` and `monkeypatch.setattr`.
        run.heap.write(args[0], args[1], Unknown(reason))
    seen: set[int] = set()
    for value in (*args, *kwargs.values()):
        forget(run, value, reason, seen)
    return External(f"{function.path}()") if isinstance(function, External) else Unknown(reason)


def statement(run: Run, node: ast.stmt) -> None:
    """After a top-level statement was left halfway, what it binds or may change is unknown."""
    module, reason, seen = run.frame.module, "a statement that was given up", set[int]()
    for name in (one for one in ast.walk(node) if isinstance(one, ast.Name)):
        forget(run, module.store.get(name.id), reason, seen)
        if not isinstance(name.ctx, ast.Load):
            run.heap.write(module, name.id, Unknown(reason))


def forget(
    run: Run, value: Value, reason: str = "it may have been changed", seen: set[int] | None = None
) -> None:
    seen = set() if seen is None else seen
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, Collection | Dict | Instance):
            if id(value) not in seen and not (isinstance(value, Instance) and value.cls.form == "enum"):
                seen.add(id(value))
                pending += _wipe(run, value.holder if isinstance(value, Dict) else value, reason)
        elif is_tuple(value):
            pending += value
        elif isinstance(value, OpenTuple | Choice):
            pending += value.items if isinstance(value, OpenTuple) else value.values
        elif isinstance(value, Many):
            pending.append(value.item)
        elif isinstance(value, Bound) and isinstance(value.receiver, Collection | Dict):
            pending.append(value.receiver)
        elif isinstance(value, Bound) and isinstance(value.function, Function):
            pending += [
                value.function,
                *undo(run, value.receiver, value.function.code.changes_to_receiver, reason),
            ]
        elif isinstance(value, Function) and id(value) not in seen:
            seen.add(id(value))
            pending += _undo_outer_changes(run, value, reason)
        elif isinstance(value, Deferred):
            pending.append(value.function)
        elif isinstance(value, Unknown):
            value.forget_parts()
        else:
            forget_elements(run, value)


def is_filled_elsewhere(value: Value) -> bool:
    """Whether a list was lost to code that is not followed. A hook may fill it again once it is emptied."""
    first = value.items[0] if type(value) is Collection and len(value.items) == 1 else None
    return isinstance(first, Many) and type(first.item) is Unknown


def forget_elements(run: Run, value: Value) -> None:
    if type(value) is Tensor and (value.content is not None or value.peak is not None):
        tensor_calls.replace(run, value, expressions.current(run, value))


def undo(run: Run, root: Value, changes: Iterable[Change], reason: str) -> list[Value]:
    """Make unknown the entries that changes below `root` bind anew, and give the objects that they alter."""
    altered = []
    for path, rebinds in changes:
        owner = root
        for name in path[:-1] if rebinds else path:
            owner = _entry(owner, name)
        if not rebinds:
            altered.append(owner)
        elif isinstance(owner, Obj):
            run.heap.write(owner, path[-1], Unknown(reason))
    return altered


def _entry(owner: Value, name: str) -> Value:
    found = owner.store.get(name, MISSING) if isinstance(owner, Obj) else None
    return owner.cls.find(name) if found is MISSING and isinstance(owner, Instance) else found


def _undo_outer_changes(run: Run, function: Function, reason: str) -> list[Value]:
    """What a function does to the variables that it closes over."""
    altered = []
    for change in () if function.module.stub else outer_changes(function.code.node):
        scope: Scope | None = function.scope
        while scope and (scope.is_class_body or change.path[0] not in scope.store):
            scope = scope.parent
        altered += undo(run, scope, [change], reason)
    return altered


def _wipe(run: Run, target: Value, reason: str) -> list[Value]:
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


def _unknown_init(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> None:
    """The constructor of a base that is not followed may set any attribute, and does set its keywords'."""
    instance = args[0]
    if isinstance(instance, Instance):
        for key in (
            list(instance.store) if OPEN in kwargs else [key for key in kwargs if key in instance.store]
        ):
            run.heap.write(instance, key, Unknown("a base class that is not followed"))
        run.heap.write(instance, OPEN, Unknown("a base class that is not followed"))


UNKNOWN_INIT = Native("__init__", _unknown_init, raw=True)
