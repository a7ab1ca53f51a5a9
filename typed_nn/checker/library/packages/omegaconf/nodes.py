"""Configs on the heap: building, merging and updating them.

A config is a tree of plain dicts and lists, its *nodes*, in which interpolations are still text. The program
holds *views*: instances of the stub's classes, each with a node and the nodes above it. A list of plain
values needs no view and is handed out itself, so that it passes for a shape.
"""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from typing import NamedTuple

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls, havoc, records
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import mappings, sequences
from typed_nn.checker.library.outside.config_values import TooLarge
from typed_nn.checker.source.parsing import last_name
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    CONTENTS,
    ITEMS,
    MISSING,
    OPEN,
    Choice,
    Class,
    Collection,
    Descriptor,
    Dict,
    Instance,
    Marker,
    Scope,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import has_many, one_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Unknown

MANDATORY = "???"
SCHEMA = Marker("SCHEMA")  # In a node: the dataclass that it was made from.
_ABOVE = Marker("ABOVE")


class Place(NamedTuple):
    """A node or a value, and the nodes above it from the root down."""

    node: Value
    above: tuple[Value, ...] = ()

    def below(self, node: Value) -> Place:
        return Place(node, (*self.above, self.node))


def lost(run: Run) -> Unknown:
    return run.unknown(Cause.RUN_TIME, "an entry of a config that is not known")


def is_interpolation(value: Value) -> bool:
    return isinstance(value, str) and "${" in value


def is_mandatory(value: Value) -> bool:
    return isinstance(value, str) and value == MANDATORY


def place_of(run: Run, config: Value) -> Place:
    config = flow.collapse(run, config)
    if not isinstance(config, Instance) or _ABOVE not in config.store:
        return Place(config)
    held = config.store[_ABOVE]
    above = sequences.items_of(run, held.function) if isinstance(held, Descriptor) else (lost(run),)
    return Place(flow.collapse(run, config.store[CONTENTS]), above)


def view(run: Run, place: Place) -> Value:
    node = place.node
    if not isinstance(node, Dict | Collection):
        return node
    if isinstance(node, Collection):
        items = [leaf for item in node.items for leaf in leaves(one_of(item))]
        if not any(isinstance(item, Dict | Collection) or is_interpolation(item) for item in items):
            return node
    cls = imports.named(run, "omegaconf", "DictConfig" if isinstance(node, Dict) else "ListConfig")
    assert isinstance(cls, Class)
    config = Instance(run.heap, cls)
    # Neither havoc nor a deep copy looks into a descriptor, so both stay below the node.
    config.store.update({CONTENTS: node, _ABOVE: Descriptor("above", place.above)})
    return config


def new_list(run: Run, items: tuple[Value, ...]) -> Collection:
    node = run.new_list(items)
    node.store[sequences.CLASS] = imports.named(run, "omegaconf", "ListConfig")
    return node


def adopt(run: Run, value: Value) -> Value:
    """A copy of a config, a container or a dataclass, as nodes."""
    room = limits.CONFIG_ENTRIES

    def copied(value: Value, depth: int) -> Value:
        nonlocal room
        room -= 1
        if room < 0 or depth > limits.CONFIG_DEPTH:
            raise TooLarge
        if isinstance(value, Choice):
            return flow.map_choice(flow.resolve(run, value), lambda one: copied(one, depth))
        if isinstance(value, Many):
            return Many(copied(value.item, depth), value.count)
        value = place_of(run, value).node
        if sequences.is_sequence(value):
            return new_list(run, tuple([copied(one, depth + 1) for one in sequences.items_of(run, value)]))
        entries = mappings.entries(value) if isinstance(value, Dict) else _fields(run, value)
        if entries is None:
            return value
        run.budget.spend(1 + (len(entries) >> 3))
        return Dict(
            run.heap, {key: one if key is SCHEMA else copied(one, depth + 1) for key, one in entries.items()}
        )

    try:
        return copied(value, 0)
    except TooLarge:
        return run.unknown(Cause.LIMIT, "a config that is too large or too deeply nested to follow")


def _fields(run: Run, value: Value) -> dict[Value, Value] | None:
    """The entries that a dataclass or one of its instances stands for."""
    cls = value.cls if isinstance(value, Instance) else value
    if not isinstance(cls, Class) or cls.is_layer or not any(base.form == "dataclass" for base in cls.mro):
        return None
    entries: dict[Value, Value] = {SCHEMA: cls, **({OPEN: lost(run)} if cls.open else {})}
    for name, field in records.fields_of(cls).items():
        if isinstance(value, Instance):
            found = value.store.get(name, field.default)
        else:
            found = field.default if field.factory is MISSING else calls.call(run, field.factory, [], {})
        entries[name] = MANDATORY if found is MISSING else found
    return entries


def _conformed(run: Run, scope: Scope, hint: ast.expr, value: Value) -> Value:
    """A value as a field with this annotation stores it."""
    if value is None or is_interpolation(value) or is_mandatory(value):
        return value
    match hint:
        case ast.BinOp(inner, _, ast.Constant(None)):
            return _conformed(run, scope, inner, value)
        case ast.Subscript(outer, inner) if last_name(outer) == "Optional":
            return _conformed(run, scope, inner, value)
        case ast.Subscript(outer, inner) if last_name(outer).lower() == "list" and type(value) is Collection:
            return new_list(run, tuple([_conformed(run, scope, inner, item) for item in value.items]))
        case ast.Subscript(outer, ast.Tuple([_, inner])) if type(value) is Dict:
            entries = mappings.entries(value).items()
            return Dict(run.heap, {key: _conformed(run, scope, inner, item) for key, item in entries})
        case ast.Name("bool") if isinstance(value, str):
            return value.lower() in ("yes", "y", "on", "true", "1")
        case ast.Name("int" | "float" | "str" as name) if isinstance(value, str | int | float):
            kind = {"int": int, "float": float, "str": str}[name]
            with suppress(ValueError, OverflowError):
                converted: Value = value if isinstance(value, kind) else kind(value)
                return converted
            return lost(run)
    cls = imports.static_value(run, scope, hint)
    if isinstance(cls, Class) and cls.form == "enum" and isinstance(value, str | int):
        return cls.store.get(str(value).rpartition(".")[2], lost(run))
    if (
        isinstance(cls, Class)
        and cls.form == "dataclass"
        and type(value) is Dict
        and SCHEMA not in value.store
    ):
        return merged(run, adopt(run, cls), value)
    return value


def as_index(node: Collection, key: Value) -> int | None:
    if isinstance(key, str) and re.fullmatch(r"-?\d{1,9}", key):
        key = int(key)
    is_there = isinstance(key, int) and not has_many(node.items) and -len(node.items) <= key < len(node.items)
    return key if is_there and isinstance(key, int) else None


def child(run: Run, node: Value, key: Value) -> Value:
    """What a node holds under a key, as it is written, or MISSING."""
    if isinstance(node, Dict):
        if mappings.contains(run, node, key) is False:
            return MISSING
        return flow.collapse(run, mappings.lookup(run, node, key, lost(run)))
    if isinstance(node, Collection) and not has_many(node.items):
        index = as_index(node, key)
        return MISSING if index is None else flow.collapse(run, node.items[index])
    return lost(run) if isinstance(node, Unknown | Collection) else MISSING


def put(run: Run, node: Value, key: Value, value: Value) -> None:
    """Store a value that is adopted already, or with MISSING drop one."""
    if isinstance(node, Dict):
        schema = node.store.get(SCHEMA)
        for base in schema.mro if isinstance(schema, Class) and value is not MISSING else ():
            if isinstance(key, str) and key in base.annotations:
                value = _conformed(run, base.scope, base.annotations[key], value)
                break
        mappings.put(run, node, key, value)
    elif isinstance(node, Collection) and (index := as_index(node, key)) is not None:
        items = list(node.items)
        items[index] = value
        run.heap.write(node, ITEMS, tuple([item for item in items if item is not MISSING]))
    else:
        havoc.reachable(run, node)


def merged(run: Run, old: Value, new: Value) -> Value:
    """`new` laid over `old`. A dict is changed in place, and takes over the nodes of `new`."""
    new = flow.collapse(run, new)
    if is_mandatory(new) and old is not MISSING:
        return old
    if isinstance(new, Unknown) and isinstance(old, Dict):
        havoc.reachable(run, old, new.reason)
    if not isinstance(new, Dict):
        return new
    if isinstance(old, Unknown) or is_interpolation(old):
        old = Dict(run.heap, {OPEN: lost(run)})
    if not isinstance(old, Dict):
        return new
    entries = mappings.entries(new)
    if OPEN in entries:
        havoc.reachable(run, old)
    for key, value in list(entries.items()):
        if key is SCHEMA:
            run.heap.write(old, SCHEMA, value)
        elif not isinstance(key, Marker):
            is_sure = all(leaf is not MISSING for leaf in leaves(flow.resolve(run, value)))
            put(run, old, key, merged(run, child(run, old, key), value if is_sure else lost(run)))
    return old


def split_key(key: str) -> list[str]:
    """`a.b[0]` as its three steps."""
    return re.findall(r"[^.\[\]]+", key)[: limits.CONFIG_DEPTH]


def find(run: Run, node: Value, steps: list[str]) -> Value:
    for step in steps:
        node = child(run, lost(run) if is_interpolation(node) else node, step)
    return node


def update(run: Run, node: Value, key: Value, value: Value, *, merges: bool = True) -> None:
    """Set the entry at a dotted key, and make the nodes on the way."""
    steps = split_key(key) if isinstance(key, str) else []
    if not steps:
        havoc.reachable(run, node)
        return
    for step in steps[:-1]:
        inner = child(run, node, step)
        if not isinstance(inner, Dict | Collection):
            put(run, node, step, merged(run, inner, Dict(run.heap, {})))
        node = child(run, node, step)
    is_merged = merges and isinstance(value, Dict)
    put(run, node, steps[-1], merged(run, child(run, node, steps[-1]), value) if is_merged else value)
