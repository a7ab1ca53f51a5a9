"""`copy.copy` and `copy.deepcopy`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import assert_never

from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import mappings, sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    CONTENTS,
    MISSING,
    Atom,
    Bound,
    Choice,
    Collection,
    Dict,
    Function,
    Instance,
    Obj,
    OpenTuple,
    Value,
)
from typed_nn.checker.values.tuples import ManyAxes, as_items, tuple_like
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown


def _has_method(value: Value, method: str) -> bool:
    return isinstance(value, Instance) and value.cls.find(method) is not MISSING


def _unknown_copy(run: Run) -> Unknown:
    return run.unknown(Cause.NOT_FOLLOWED, "a copy that is not followed")


@native("copy.copy")
def shallow_copy(run: Run, value: Value) -> Value:
    method = value.cls.find("__copy__") if isinstance(value, Instance) else None
    if isinstance(method, Function) and method.module.stub:
        return calls.call(run, method, [value], {})
    if _has_method(value, "__copy__"):
        return _unknown_copy(run)
    if isinstance(value, Instance) and value.cls.form != "enum":
        duplicate = Instance(run.heap, value.cls)
        duplicate.store.update(value.store)
        if dict in value.cls.builtins and CONTENTS in value.store:
            duplicate.store[CONTENTS] = shallow_copy(run, value.store[CONTENTS])
        return duplicate
    if isinstance(value, Tensor):
        now = run.versions.current(value)
        return Tensor(now.shape, now.dtype, now.device, now.library, role=now.role)
    if isinstance(value, Collection):
        return sequences.copy(run, value)
    return mappings.copy(run, value) if isinstance(value, Dict) else value


@native("copy.deepcopy")
def deep_copy(run: Run, value: Value, memo: Value = None) -> Value:
    return duplicated(run, value, ("__deepcopy__",))


def duplicated(
    run: Run, value: Value, own_ways: Sequence[str], change: Callable[[Tensor], Tensor] | None = None
) -> Value:
    """A deep copy, with each tensor changed. An object that has one of the methods `own_ways` is unknown."""
    copies: dict[int, Value] = {}

    def copied(value: Value) -> Value:
        if isinstance(value, (Atom, Function, Unknown)):
            return value
        if isinstance(value, tuple):
            return tuple_like(as_items(value), [copied(item) for item in as_items(value)])
        if isinstance(value, OpenTuple):
            return OpenTuple(tuple(map(copied, value.items)))
        if isinstance(value, Many):
            return value if isinstance(value, ManyAxes) else Many(copied(value.item), value.count)
        if isinstance(value, Choice):
            return Choice(value.fork, tuple(map(copied, value.values)))
        if isinstance(value, Bound):
            return Bound(value.function, copied(value.receiver))
        if not isinstance(value, (Instance, Collection, Dict, Tensor)):
            assert_never(value)
        if id(value) not in copies:
            run.budget.spend()
            copies_itself = any(_has_method(value, method) for method in own_ways)
            duplicate = copies[id(value)] = _unknown_copy(run) if copies_itself else shallow_copy(run, value)
            if change and isinstance(duplicate, Tensor):
                copies[id(value)] = change(duplicate)
            if isinstance(duplicate, Obj) and duplicate is not value:
                duplicate.store.update({key: copied(item) for key, item in duplicate.store.items()})
        return copies[id(value)]

    return copied(value)
