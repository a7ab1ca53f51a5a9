"""A module's children, parameters and buffers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeGuard

from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    CONTENTS,
    MISSING,
    OPEN,
    Choice,
    Collection,
    Dict,
    Instance,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import Pair, Pairs, is_tuple
from typed_nn.checker.values.unknowns import OneOf, reason_of
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Many, Tensor, Unknown, UnknownFloat, is_anything
from typed_nn.shapes.sizes import unknown_size

_WEIGHTS = ("weight", "bias")


def is_module(value: Value) -> TypeGuard[Instance]:
    return type(value) is Instance and value.cls.is_layer


def _pair(item: Value) -> Pair:
    """Where paths differ in what a container holds, a pair may have been joined to something vaguer."""
    return (item[0], item[1]) if is_tuple(item) and len(item) == 2 else (Unknown(), Unknown(reason_of(item)))


def contents(run: Run, container: Instance) -> Pairs:
    """The (name, layer) pairs of a container, with `Many` for runs of them."""
    held = flow.collapse(run, flow.present(container.store.get(CONTENTS, MISSING)))
    if isinstance(held, Dict):
        return mappings.pairs(run, held)
    items = (
        held.items
        if isinstance(held, Collection)
        else ()
        if held is MISSING
        else (Many(held, unknown_size()),)
    )
    return tuple(
        [Many(_pair(item.item), item.count) if isinstance(item, Many) else _pair(item) for item in items]
    )


def members(run: Run, module: Instance) -> Iterator[tuple[Value, Value, bool]]:
    """Each entry that may be a child or a tensor: its name, its value, and whether it is certain."""
    is_container = CONTENTS in module.store
    for name, value in module.store.items():
        if type(value) is Tensor:
            yield name, run.versions.current(value), value.role != "unsure"
        elif name is OPEN:
            yield Unknown(), Unknown(), False
        elif is_anything(value) and _may_name_part(module, name):
            yield from ((name, one, False) for one in _now(run, value))
        elif type(value) is Choice and isinstance(name, str):
            value = flow.resolve(run, value)
            # A container's layers are listed below, in its own order.
            own = (leaf for leaf in _now(run, value) if not (is_container and is_module(leaf)))
            yield from ((name, leaf, type(value) is not Choice) for leaf in own)
        elif type(value) is Instance and not is_container:
            yield name, value, True
    for item in contents(run, module) if is_container else ():
        name, value = item.item if isinstance(item, Many) else item
        yield from (
            (name, leaf, not isinstance(item, Many) and type(value) not in (Choice, OneOf))
            for leaf in _now(run, value)
        )


def _now(run: Run, value: Value) -> Iterator[Value]:
    """All that a value may be, with each tensor in its current version."""
    for leaf in leaves(value):
        for one in leaf.objects if type(leaf) is OneOf else (leaf,):
            yield run.versions.current(one) if type(one) is Tensor else one


def is_built_in(module: Instance) -> bool:
    """Whether it is one of a library's own layers, whose attributes are weights and settings."""
    return bool(module.cls.module.stub) and len(module.cls.mro) > 1


def _may_name_part(module: Instance, name: Value) -> bool:
    return isinstance(name, str) and (name in _WEIGHTS or not (name == "training" or is_built_in(module)))


def _is_lost_weight(name: Value, value: Value) -> bool:
    return isinstance(value, Unknown) and isinstance(name, str) and name.endswith(_WEIGHTS)


def _joined(prefix: Value, name: Value) -> Value:
    if not isinstance(prefix, str) or not isinstance(name, str):
        return Unknown(Reason(Cause.RUN_TIME, "a name that is not known"))
    return f"{prefix}.{name}" if prefix else name


def walk(
    run: Run, root: Instance, depth: int = -1, *, mirrored: bool = False
) -> Iterator[tuple[Value, Value, bool]]:
    """The root and all below it, each once, as `members` gives them. A child comes before its own members."""
    seen: set[int] = set()
    pending: list[tuple[Value, Value, bool, int]] = [("", root, True, depth)]
    while pending:
        name, value, certain, room = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        yield name, value, certain
        if room and is_module(value):
            run.budget.spend()
            inner = [
                (_joined(name, key), one, certain and sure, room - 1)
                for key, one, sure in members(run, value)
            ]
            inner.sort(key=lambda entry: type(entry[1]) is not Tensor and not _is_lost_weight(*entry[:2]))
            pending += inner if mirrored else reversed(inner)


def modules(run: Run, root: Instance) -> list[Instance]:
    """The root and the modules below it, in no particular order."""
    found, seen = [root], {root}
    for module in found:
        for _, value, _ in members(run, module):
            if is_module(value) and value not in seen:
                seen.add(value)
                found.append(value)
    run.budget.spend(len(found))
    return found


def named_modules(run: Run, root: Instance) -> Iterator[tuple[Value, Instance]]:
    return ((name, value) for name, value, _ in walk(run, root) if is_module(value))


def named_tensors(run: Run, root: Instance, role: str) -> Iterator[tuple[Value, Tensor]]:
    return (
        (name, value) for name, value, _ in walk(run, root) if type(value) is Tensor and value.role == role
    )


def is_complete(run: Run, root: Instance) -> bool:
    """Whether every layer and parameter below is known to be there."""
    for _, value, certain in walk(run, root):
        if isinstance(value, Unknown) or (not certain and (is_module(value) or isinstance(value, Tensor))):
            return False
        attributes = value.store.values() if is_module(value) else ()
        if any(isinstance(one, Unknown) and not isinstance(one, UnknownFloat) for one in attributes):
            return False
    return True
