"""`copy.copy` and `copy.deepcopy`."""

from __future__ import annotations

from typed_nn.checker import expressions, mappings
from typed_nn.checker.heap import MISSING, Obj, Value
from typed_nn.checker.joining import is_tuple, like
from typed_nn.checker.library.module_tree import CONTENTS
from typed_nn.checker.objects import Bound, Choice, Collection, Dict, Instance, OpenTuple
from typed_nn.checker.registry import native
from typed_nn.checker.run import Run
from typed_nn.rules.values import Many, Tensor, Unknown


def _has_own_way(value: Value, method: str) -> bool:
    return isinstance(value, Instance) and value.cls.find(method) is not MISSING


@native("copy.copy")
def shallow_copy(run: Run, value: Value) -> Value:
    if _has_own_way(value, "__copy__"):
        return Unknown("a copy that is not followed")
    if isinstance(value, Instance) and value.cls.form != "enum":
        duplicate = Instance(run.heap, value.cls)
        duplicate.store.update(value.store)
        if dict in value.cls.builtins and CONTENTS in value.store:
            duplicate.store[CONTENTS] = shallow_copy(run, value.store[CONTENTS])
        return duplicate
    if isinstance(value, Tensor):
        now = expressions.current(run, value)
        return Tensor(now.shape, now.dtype, now.device, now.library, role=now.role)
    if isinstance(value, Collection):
        collection = run.new_list((), value.kind)
        collection.store.update(value.store)
        return collection
    return mappings.copy(run, value) if isinstance(value, Dict) else value


@native("copy.deepcopy")
def deep_copy(run: Run, value: Value, memo: Value = None) -> Value:
    copies: dict[int, Value] = {}

    def copied(value: Value) -> Value:
        if is_tuple(value):
            return like(value, [copied(item) for item in value])
        if isinstance(value, OpenTuple):
            return OpenTuple(copied(value.items))
        if type(value) is Many:
            return Many(copied(value.item), value.count)
        if isinstance(value, Choice):
            return Choice(value.fork, copied(value.values))
        if isinstance(value, Bound):
            return Bound(value.function, copied(value.receiver))
        if not isinstance(value, Instance | Collection | Dict | Tensor):
            return value
        if id(value) not in copies:
            run.budget.spend()
            own_way = _has_own_way(value, "__deepcopy__")
            duplicate = copies[id(value)] = (
                Unknown("a copy that is not followed") if own_way else shallow_copy(run, value)
            )
            if isinstance(duplicate, Obj) and duplicate is not value:
                duplicate.store.update({key: copied(item) for key, item in duplicate.store.items()})
        return copies[id(value)]

    return copied(value)
