"""Dicts. One with the key OPEN may hold more than is known."""

from __future__ import annotations

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import attributes, sequences
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.heap import REORDERED
from typed_nn.checker.values.joining import any_of_values
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    STALE,
    Choice,
    Dict,
    Instance,
    Keywords,
    Marker,
    Module,
    Native,
    Obj,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import Pair, Pairs, column, is_tuple, one_of
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Many, Unknown
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import unknown_size

_UNKNOWN_KEYS = Reason(Cause.RUN_TIME, "a dict whose keys are not all known")


def is_key(value: Value) -> bool:
    """Whether a value certainly differs from every other key."""
    if value is None or isinstance(value, (str, int, float, bytes, type, Obj, Native)):
        return True
    return (is_tuple(value) and all(map(is_key, value))) or (isinstance(value, DType) and bool(value.exact))


def plain_key(value: Value) -> Value:
    """A member of an enum of ints or strings is equal to its value."""
    if type(value) is Instance and value.cls.form == "enum" and value.cls.builtins:
        return value.store.get("value", value)
    return value


def _stored_as(mapping: Dict, key: Value) -> Value:
    """The key that is there, where one of the two is an enum's member and the other its value."""
    store = mapping.holder.store
    if key in store or len(store) > limits.TRACKED_ENTRIES:
        return key
    return next(
        (one for one in store if Instance in (type(one), type(key)) and plain_key(one) == plain_key(key)), key
    )


def entries(mapping: Dict) -> dict[Value, Value]:
    store = mapping.holder.store
    if mapping.holder is mapping:
        return {OPEN: Unknown(_UNKNOWN_KEYS)} if STALE in store else store
    return {
        key: value
        for key, value in store.items()
        if key is OPEN or (isinstance(key, str) and (mapping.shows is None or mapping.shows(value)))
    }


def _is_open(run: Run, mapping: Dict) -> bool:
    # An empty dict at a module's top level is a registry, filled by imports that may not have been followed.
    is_empty_registry = (
        not mapping.store and mapping.holder is mapping and mapping.owner is not run.heap.identity
    )
    return is_empty_registry or OPEN in mapping.holder.store or isinstance(mapping.holder, Module)


def _is_optional(value: Value) -> bool:
    return type(value) is Choice and any(leaf is MISSING for leaf in leaves(value))


def pairs(run: Run, mapping: Dict) -> Pairs:
    found: list[Pair | Many[Pair]] = []
    run.budget.spend(len(mapping.holder.store) >> 2)
    for key, value in entries(mapping).items():
        value = flow.resolve(run, value)
        if _is_optional(value):
            found.append(Many((key, flow.present(value)), unknown_size()))
        elif not isinstance(key, Marker) and value is not MISSING:
            found.append((key, value))
    if _is_open(run, mapping):
        found.append(Many((Unknown(_UNKNOWN_KEYS), _other_value(mapping)), unknown_size()))
    return tuple(found)


def _other_value(mapping: Dict) -> Value:
    value = flow.present(mapping.store.get(OPEN, MISSING))
    return Unknown(_UNKNOWN_KEYS) if value is MISSING or isinstance(value, Unknown) else value


def keys(run: Run, mapping: Dict) -> tuple[Value, ...]:
    return column(pairs(run, mapping), 0)


def lookup(run: Run, mapping: Dict, key: Value, default: Value = MISSING) -> Value:
    """The value for a key, else `default`. Without one, a key that may be there is taken to be."""
    key = flow.resolve(run, key)
    if type(key) is Choice:
        return flow.present(flow.map_choice(key, lambda one: lookup(run, mapping, one, default)))
    if not is_key(key):
        if len(entries(mapping)) > limits.TRACKED_ENTRIES:
            return Unknown(_UNKNOWN_KEYS)
        known = [value for value in entries(mapping).values() if value is not MISSING]
        if not known and not _is_open(run, mapping):
            return default
        if _is_open(run, mapping) and not mapping.store:
            return Unknown(_UNKNOWN_KEYS)
        return flow.present(any_of_values([*known, default]))
    value = flow.resolve(run, entries(mapping).get(_stored_as(mapping, key), MISSING))
    if (value is MISSING or _is_optional(value)) and _is_open(run, mapping):
        other = _other_value(mapping)
        default = other if default is MISSING else any_of_values([other, default])
    return default if value is MISSING else flow.present(value, default)


def contains(run: Run, mapping: Dict, key: Value) -> Value:
    if not is_key(key):
        return bool(entries(mapping) or _is_open(run, mapping)) and Unknown(_UNKNOWN_KEYS)
    absent = _is_open(run, mapping) and Unknown(_UNKNOWN_KEYS)
    found = entries(mapping).get(_stored_as(mapping, key), MISSING)
    return flow.map_choice(found, lambda value: value is not MISSING or absent)


def put(run: Run, mapping: Dict, key: Value, value: Value) -> None:
    """Set a key, or with MISSING delete it. A key that is not known may be any of those there."""
    holder, key = mapping.holder, flow.collapse(run, key)
    if holder.store.get(STALE, MISSING) is not MISSING:
        return
    if is_key(key):
        if not holder.store and _is_open(run, mapping):
            run.heap.write(holder, OPEN, Unknown(_UNKNOWN_KEYS))
        if holder is mapping and value is not MISSING and _may_move_last(run, mapping, key):
            run.heap.forget_entries(holder, REORDERED)
        else:
            run.heap.write(holder, key, value)
        return
    if holder is not mapping:
        attributes.put_unknown(run, holder, value)
        return
    if len(holder.store) > limits.TRACKED_ENTRIES:
        run.heap.forget_entries(holder, _UNKNOWN_KEYS)
        return
    for known, old in list(holder.store.items()):
        run.heap.write(holder, known, any_of_values([old, value]))
    if value is not MISSING and OPEN not in holder.store:
        run.heap.write(holder, OPEN, value)


def _may_move_last(run: Run, mapping: Dict, key: Value) -> bool:
    """A key that only some paths have keeps its place on those, and comes last on the others."""
    old = flow.resolve(run, mapping.store.get(key))
    return _is_optional(old) and key != next(one for one in reversed(mapping.store) if one is not OPEN)


def pairs_in(run: Run, source: Value) -> tuple[Value, ...]:
    """The pairs that `dict(source)` would take."""
    source = flow.collapse(run, source)
    if isinstance(source, Dict):
        return pairs(run, source)
    if isinstance(source, Instance) and source.cls.find("items") is not MISSING:
        source = calls.call_method(run, source, "items")
    return sequences.consume(run, source)


def update(run: Run, mapping: Dict, source: Value) -> None:
    for pair in pairs_in(run, source):
        inner = one_of(pair)
        parts = sequences.items_of(run, inner)
        key, value = parts if len(parts) == 2 else (Unknown(), Unknown(_UNKNOWN_KEYS))
        if isinstance(key, Many) or isinstance(value, Many):
            key, value = Unknown(), Unknown(_UNKNOWN_KEYS)
        if isinstance(pair, Many) and is_key(key):
            value = any_of_values([value, entries(mapping).get(key, MISSING)])
        put(run, mapping, key, value)


def covering(run: Run, dicts: tuple[Dict, ...]) -> Dict | None:
    """A new dict that reads as any of these would, if they have the same keys."""
    stores = [entries(one) for one in dicts]
    if not stores or any(OPEN in store or list(store) != list(stores[0]) for store in stores):
        return None
    run.budget.spend(len(stores) * len(stores[0]) >> 3)
    return Dict(run.heap, {key: any_of_values([store[key] for store in stores]) for key in stores[0]})


def copy(run: Run, mapping: Dict) -> Dict:
    duplicate = Dict(run.heap, dict(entries(mapping)))
    if _is_open(run, mapping):
        duplicate.store.setdefault(OPEN, Unknown(_UNKNOWN_KEYS))
    duplicate.cls, duplicate.default_factory = mapping.cls, mapping.default_factory
    return duplicate


def as_keywords(run: Run, source: Value) -> Keywords:
    """What `**source` passes. The key OPEN says that there may be more."""
    source = flow.resolve(run, source)
    if type(source) is Choice:
        each = [as_keywords(run, one) for one in leaves(source)]
        lost = run.unknown(Cause.JOIN, "a keyword that may not be passed")
        return {
            name: any_of_values([one.get(name, lost) for one in each])
            for name in dict.fromkeys(name for one in each for name in one)
        }
    keywords: Keywords = {}
    for pair in pairs_in(run, source):
        inner: Value = one_of(pair)
        if is_tuple(inner) and len(inner) == 2 and isinstance(inner[0], str):
            keywords[inner[0]] = (
                run.unknown(Cause.JOIN, "a keyword that may not be passed") if inner is not pair else inner[1]
            )
        else:
            keywords[OPEN] = run.unknown(Cause.RUN_TIME, "keywords that are not known")
    return keywords
