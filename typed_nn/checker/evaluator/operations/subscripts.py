"""`value[index]`, read, written and deleted."""

from __future__ import annotations

import ast
from typing import NamedTuple

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations import hints
from typed_nn.checker.evaluator.calls import calls, havoc, side_effects, tensor_calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import attributes, free_values, mappings, sequences, strings
from typed_nn.checker.evaluator.syntax import expressions
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import all_are, any_item, any_of_values, fresh_like, is_size
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    OPEN,
    Choice,
    Class,
    Collection,
    Dict,
    Instance,
    Marker,
    Module,
    Value,
)
from typed_nn.checker.values.tuples import Size, as_shape, has_many, is_tuple, tuple_like
from typed_nn.checker.values.unknowns import Member, OneOf
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Drawn, Many, Tensor, Unknown
from typed_nn.shapes.sizes import Dim, minimum, origin_of, unknown_size, with_origin

_NAMESPACE = Marker("NAMESPACE")


class Sweep(NamedTuple):
    """The origin of an integer that takes each value of `range(stop)`: a loader's index, or a label.

    What is computed from it, joined with it or picked out of a list has no origin, and so no range.
    """

    stop: Dim


def sweeping(stop: Dim) -> Dim:
    some = minimum(unknown_size(), stop - 1) if isinstance(stop, int) and stop > 0 else unknown_size()
    return with_origin(some, Sweep(stop))


def swept_range(value: Value) -> Dim | None:
    origin = origin_of(value) if is_size(value) else None
    return origin.stop if isinstance(origin, Sweep) else None


def namespace_of(run: Run, module: Module) -> Unknown:
    """`module.__dict__`. Its names are resolved one at a time, so it can be looked into but not listed."""
    reason = run.reason(Cause.NOT_FOLLOWED, f"`{module.name}.__dict__` is not followed")
    return Unknown(reason, known={_NAMESPACE: module})


def get(run: Run, owner: Value, index: Value) -> Value:
    if type(owner) is Tensor:
        part = tensor_calls.call_method(run, owner, "__getitem__", [index], {})
        if type(getattr(run.frame.node, "ctx", None)) is ast.Store:
            run.versions.replace(owner, owner)  # `x[i] += 1` changes the elements of x.
        return _still_drawn(run, owner, index, part) if type(owner.peak) is Drawn else part
    owner = flow.resolve(run, owner)
    if type(owner) is Choice:
        return flow.each(run, owner, lambda one: get(run, one, index))
    if isinstance(owner, Dict):
        return _from_dict(run, owner, index)
    index = flow.collapse(run, index)
    if type(owner) is OneOf and (model := mappings.covering(run, owner.dicts)):
        found = mappings.lookup(run, model, index)
        return (
            fresh_like(found) if isinstance(found, Tensor) or is_size(found) else OneOf((found, *owner.dicts))
        )
    if sequences.is_sequence(owner):
        return _from_sequence(run, owner, index)
    if isinstance(owner, str):
        characters = _from_sequence(run, tuple(owner), index)
        if isinstance(characters, str):
            return characters
        return (
            "".join(characters)
            if is_tuple(characters) and all_are(characters, str)
            else strings.unknown_text()
        )
    if isinstance(owner, Instance):
        return calls.call_method(run, owner, "__getitem__", index)
    if isinstance(owner, Class) and owner.form == "enum":
        return (
            owner.store.get(index, Unknown())
            if isinstance(index, str)
            else run.unknown(Cause.NOT_FOLLOWED, "an unknown member")
        )
    if (applied := hints.subscript(run, owner, index)) is not None:
        return applied
    if owner is None:
        raising.throw(run, TypeError)
    if isinstance(owner, Unknown):
        return _from_unknown(run, owner, index)
    return run.unknown(Cause.NOT_FOLLOWED, "a subscript that is not followed")


def _from_unknown(run: Run, owner: Unknown, index: Value) -> Value:
    if not isinstance(index, (int, str)):
        hooks.unknown_indexed(run, owner, index)
        return Unknown(owner.reason)
    if isinstance(index, str) and isinstance(module := run.versions.known_part(owner, _NAMESPACE), Module):
        return attributes.get(run, module, index)
    known = run.versions.known_part(owner, ("item", index))
    return free_values.part(run, owner, ("item", index)) if known is MISSING else known


def _still_drawn(run: Run, whole: Tensor, index: Value, part: Value) -> Value:
    """A part of random integers that is picked by position has their range.

    A single one may be tested before it is used, so it keeps the range only if each is picked in turn.
    """
    by_position = all(
        is_size(one) or isinstance(one, slice) for one in (index if type(index) is tuple else (index,))
    )
    is_item = bool(whole.shape) and swept_range(index) == whole.shape[0]
    if not (by_position and isinstance(part, Tensor) and (part.shape or is_item)):
        return part
    peak = run.versions.current(whole).peak
    return Tensor(part.shape, part.dtype, part.device, part.library, content=part.content, peak=peak)


def _from_dict(run: Run, mapping: Dict, key: Value) -> Value:
    if mapping.default_factory is not None and mappings.contains(run, mapping, key) is not True:
        value = mappings.lookup(run, mapping, key, calls.call(run, mapping.default_factory, [], {}))
        mappings.put(run, mapping, key, value)
        return value
    is_registry = mapping.owner is not run.heap.identity and (OPEN in mapping.store or not mapping.store)
    lacks_entry = is_registry and isinstance(key, str) and key not in mapping.store
    # Each deferred module becomes a dependency of the checked file, so they are not run in vain.
    if lacks_entry and run.recorder and not side_effects.is_kept_by_long_decorator(run.frame.module, mapping):
        imports.run_deferred(run)
    value = mappings.lookup(run, mapping, key)
    return raising.throw(run, KeyError) if value is MISSING else value


def _from_sequence(run: Run, sequence: Value, index: Value) -> Value:
    items = sequences.items_of(run, sequence)
    if type(index) is tuple and items and type(items[0]) is Tensor:
        kind = "list" if isinstance(sequence, Collection) else "tuple"
        text = f"indexes several axes, but of a {kind}, whose first item is {items[0]}"
        return findings.fail(run, Violation(Fault(text)))
    index = mappings.plain_key(index)
    if isinstance(index, slice):
        return sequences.rebuilt(run, sequence, sequences.slice_items(run, items, index))
    if not isinstance(index, (int, Tensor)) and not is_size(index) and type(index) not in (Unknown, Member):
        return run.unknown(Cause.NOT_FOLLOWED, "an index that is not followed")
    item = sequences.item_at(run, items, index)
    if len(items) == 1 and isinstance(only := items[0], Many) and isinstance(only.count, int):
        item = _with_ranges(item, only.item) if swept_range(index) == only.count else item
    if item is not MISSING:
        return flow.resolve(run, item)
    if isinstance(sequence, Size) and isinstance(index, int):
        return findings.fail(run, Violation(Fault(f"asks for axis {index} of {Tensor(as_shape(items))}")))
    return raising.throw(run, IndexError)


def _with_ranges(item: Value, model: Value) -> Value:
    """An item of a run, with the ranges of the labels that the run's items have."""
    if is_tuple(item) and is_tuple(model):
        return tuple_like(item, [_with_ranges(*pair) for pair in zip(item, model, strict=True)])
    stop = swept_range(model)
    return item if stop is None else sweeping(stop)


def put(run: Run, owner: Value, index: Value, value: Value) -> None:
    """Set an item, or with MISSING delete it."""
    owner = flow.resolve(run, owner)
    if type(owner) is Choice:
        flow.each(run, owner, lambda one: put(run, one, index, value))
    elif isinstance(owner, Tensor):
        if value is not MISSING:
            tensor_calls.call_method(run, owner, "__setitem__", [index, value], {})
            _havoc_outer_tensor(run)
    elif isinstance(owner, Dict):
        mappings.put(run, owner, index, value)
    elif isinstance(owner, Collection):
        run.heap.write(owner, ITEMS, _with_item(run, owner.items, flow.collapse(run, index), value))
    elif isinstance(owner, Instance):
        calls.call_method(
            run, owner, *(("__delitem__", index) if value is MISSING else ("__setitem__", index, value))
        )
    elif isinstance(owner, Unknown):
        havoc.note_change(run, owner)
    else:
        havoc.reachable(run, owner)


def _havoc_outer_tensor(run: Run) -> None:
    """`x[i][j] = v` changes the elements of x."""
    target = run.frame.node
    whole = target.value if isinstance(target, ast.Subscript) else None
    if isinstance(whole, ast.Subscript) and isinstance(whole.value, ast.Name):
        run.versions.havoc_elements(expressions.load(run, whole.value))


def _with_item(run: Run, items: tuple[Value, ...], index: Value, value: Value) -> tuple[Value, ...]:
    is_slice = isinstance(index, slice)
    added = () if value is MISSING else sequences.consume(run, value) if is_slice else (value,)
    parts = (index.start, index.stop, index.step) if isinstance(index, slice) else (index,)
    if not has_many(items) and all(part is None or isinstance(part, int) for part in parts):
        if not isinstance(index, (int, slice)):
            raising.throw(run, TypeError)
        changed = list(items)
        try:
            if value is MISSING:
                del changed[index]
            elif isinstance(index, slice):
                changed[index] = added
            else:
                changed[index] = value
        except (IndexError, ValueError) as error:
            raising.throw(run, type(error))
        return tuple(changed)
    if is_slice or value is MISSING:
        return (Many(any_item(items + added), unknown_size()),) if items or added else ()
    return tuple(
        Many(any_of_values([item.item, value]), item.count)
        if isinstance(item, Many)
        else any_of_values([item, value])
        for item in items
    )
