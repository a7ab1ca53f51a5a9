"""Lists, deques, tuples, sets and dicts. A deque is held as a list, so its methods are registered there."""

from __future__ import annotations

from collections import OrderedDict, defaultdict, deque
from typing import Any

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import comparisons, mappings, sequences, strings, subscripts, truth
from typed_nn.checker.evaluator.registry import constructor, native, reading
from typed_nn.checker.library.python.builtin_functions import new_dict
from typed_nn.checker.state import raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_item
from typed_nn.checker.values.objects import ITEMS, MISSING, OPEN, Collection, Dict, Keywords, Value
from typed_nn.checker.values.tuples import column, has_many, in_any_order, make_tuple
from typed_nn.rules.values import Many
from typed_nn.shapes.sizes import unknown_size


@constructor(list)
def _list(run: Run, iterable: Value = ()) -> Value:
    return run.new_list(sequences.consume(run, iterable))


@constructor(tuple)
def _tuple(run: Run, iterable: Value = ()) -> Value:
    return make_tuple(sequences.consume(run, iterable))


@constructor(set)
def _set(run: Run, iterable: Value = ()) -> Value:
    return sequences.new_set(run, sequences.consume(run, iterable))


@constructor(frozenset)
def _frozenset(run: Run, iterable: Value = ()) -> Value:
    return sequences.new_set(run, sequences.consume(run, iterable), is_frozen=True)


@native("list.append")
def _append(run: Run, target: Collection, item: Value) -> None:
    sequences.extend(run, target, (item,))


@native("list.extend")
def _extend(run: Run, target: Collection, iterable: Value) -> None:
    sequences.extend(run, target, sequences.consume(run, iterable))


@native("list.insert")
def _insert(run: Run, target: Collection, index: Value, item: Value) -> None:
    if index == 0:
        sequences.refill(run, target, sequences.bounded((item, *target.items)))
    else:
        subscripts.put(run, target, slice(index, index), (item,))


@native("list.pop")
def _pop(run: Run, target: Collection, index: Value = -1) -> Value:
    item, items = subscripts.get(run, target, index), target.items
    if isinstance(index, int) and index in (0, -1) and items and not isinstance(items[index], Many):
        run.heap.write(target, ITEMS, items[1:] if index == 0 else items[:-1])
    else:
        subscripts.put(run, target, index, MISSING)
    return item


@native("list.appendleft")
def _append_left(run: Run, target: Collection, item: Value) -> None:
    _reverse(run, target)
    _append(run, target, item)
    _reverse(run, target)


@native("list.popleft")
def _pop_left(run: Run, target: Collection) -> Value:
    return _pop(run, target, 0)


@reading("list.maxlen")
def _maxlen(run: Run, queue: Collection) -> Value:
    return queue.store.get(sequences.MOST_KEPT)


@native("list.__getitem__", "tuple.__getitem__", "dict.__getitem__")
def _get_item(run: Run, container: Value, index: Value) -> Value:
    return subscripts.get(run, container, index)


@native("list.index", "tuple.index")
def _index(run: Run, sequence: Value, wanted: Value) -> Value:
    for position, item in enumerate(sequences.items_of(run, sequence)):
        found = not isinstance(item, Many) and truth.of(run, comparisons.equal(run, item, wanted))
        if found is not False or isinstance(item, Many):
            return position if found is True else unknown_size()
    raising.throw(run, ValueError)


@native("list.remove")
def _remove(run: Run, target: Collection, item: Value) -> None:
    subscripts.put(run, target, _index(run, target, item), MISSING)


@native("list.count", "tuple.count")
def _count(run: Run, sequence: Value, wanted: Value) -> Value:
    items, item = strings.constant(sequence), strings.constant(wanted)
    return items.count(item) if isinstance(items, (list, tuple)) and item is not MISSING else unknown_size()


@native("list.reverse")
def _reverse(run: Run, target: Collection) -> None:
    run.heap.write(target, ITEMS, target.items[::-1])


@native("list.clear", "set.clear")
def _clear(run: Run, target: Collection) -> None:
    sequences.refill(run, target, ())


@native("list.copy", "set.copy")
def _copy(run: Run, source: Collection) -> Value:
    return sequences.copy(run, source)


@native("builtins.sorted")
def _sorted(run: Run, iterable: Value, *, key: Value = None, reverse: Value = False) -> Collection:
    items = in_any_order(sequences.consume(run, iterable))
    if (in_order := ordered(run, items, key, reverse)) is not None:
        return run.new_list(in_order)
    return run.new_list(items if len(items) < 2 else (Many(any_item(items), sequences.length(items)),))


def ordered(run: Run, items: tuple[Value, ...], key: Value, reverse: Value) -> tuple[Value, ...] | None:
    """The items as `sorted` gives them, if all their keys are constants."""
    if has_many(items) or not isinstance(reverse, bool):
        return None
    keys: list[Any] = []  # Python itself says whether they can be compared.
    for item in items:
        keys.append(strings.constant(item if key is None else calls.call(run, key, [item], {})))
        if keys[-1] is MISSING:
            return None
    try:
        return tuple([items[at] for at in sorted(range(len(items)), key=keys.__getitem__, reverse=reverse)])
    except TypeError:
        return None


@native("list.sort")
def _sort(run: Run, target: Collection, *, key: Value = None, reverse: Value = False) -> None:
    run.heap.write(target, ITEMS, _sorted(run, target, key=key, reverse=reverse).items)


@native("set.add")
def _add(run: Run, target: Collection, item: Value) -> None:
    _add_all(run, target, (item,))


@native("set.remove")
def _remove_member(run: Run, target: Collection, item: Value) -> None:
    if truth.of(run, comparisons.contains(run, target, item)) is False:
        raising.throw(run, KeyError)
    _discard(run, target, item)


@native("set.discard")
def _discard(run: Run, target: Collection, item: Value) -> None:
    if mappings.is_key(item) and all(map(mappings.is_key, target.items)):
        run.heap.write(target, ITEMS, tuple([one for one in target.items if one != item]))
    elif target.items:
        run.heap.write(target, ITEMS, (Many(any_item(target.items), unknown_size()),))


@native("set.update")
def _add_all(run: Run, target: Collection, iterable: Value) -> None:
    added = in_any_order(sequences.consume(run, iterable))
    run.heap.write(target, ITEMS, sequences.bounded(sequences.distinct((*target.items, *added))))


@native("dict.__setitem__")
def _set_key(run: Run, mapping: Dict, key: Value, value: Value) -> None:
    mappings.put(run, mapping, key, value)


@native("dict.get")
def _get(run: Run, mapping: Dict, key: Value, default: Value = None) -> Value:
    return mappings.lookup(run, mapping, key, default)


@native("dict.pop")
def _pop_key(run: Run, mapping: Dict, key: Value, default: Value = MISSING) -> Value:
    value = mappings.lookup(run, mapping, key, default)
    if value is MISSING:
        raising.throw(run, KeyError)
    mappings.put(run, mapping, key, MISSING)
    return value


@native("dict.setdefault")
def _setdefault(run: Run, mapping: Dict, key: Value, default: Value = None) -> Value:
    value = mappings.lookup(run, mapping, key, default)
    mappings.put(run, mapping, key, value)
    return value


@native("dict.update", "dict.__init__", raw=True)
def _update(run: Run, args: list[Value], kwargs: Keywords) -> None:
    if args and isinstance(args[0], Dict):
        mappings.update(run, args[0], new_dict(run, args[1:], kwargs))


@native("dict.items")
def _items(run: Run, mapping: Dict) -> Value:
    return sequences.list_like(run, type({}.items()), mappings.pairs(run, mapping))


@native("dict.keys")
def _keys(run: Run, mapping: Dict) -> Value:
    return sequences.list_like(run, type({}.keys()), mappings.keys(run, mapping))


@native("dict.values")
def _values(run: Run, mapping: Dict) -> Value:
    return sequences.list_like(run, type({}.values()), column(mappings.pairs(run, mapping), 1))


@native("dict.copy")
def _copy_dict(run: Run, mapping: Dict) -> Value:
    return mappings.copy(run, mapping)


@native("dict.clear")
def _clear_dict(run: Run, mapping: Dict) -> None:
    for key in list(mappings.entries(mapping)):
        run.heap.write(mapping.holder, key, MISSING)


@native("dict.fromkeys")
def _fromkeys(run: Run, keys: Value, value: Value = None) -> Value:
    items = sequences.consume(run, keys)
    is_known = not has_many(items) and all(map(mappings.is_key, items))
    return Dict(run.heap, dict.fromkeys(items, value) if is_known else {OPEN: value})


@constructor(OrderedDict, raw=True)
def _ordered_dict(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    mapping = new_dict(run, args, kwargs)
    mapping.cls = OrderedDict
    return mapping


@constructor(defaultdict)
def _defaultdict(run: Run, factory: Value = None, source: Value = ()) -> Value:
    mapping = new_dict(run, [source], {})
    mapping.cls, mapping.default_factory = defaultdict, factory
    return mapping


@constructor(deque)
def _deque(run: Run, iterable: Value = (), maxlen: Value = None) -> Value:
    queue = sequences.list_like(run, deque, ())
    queue.store[sequences.MOST_KEPT] = maxlen
    _extend(run, queue, iterable)
    return queue


registry.KNOWN.update({f"collections.{cls.__name__}": cls for cls in (OrderedDict, defaultdict, deque)})
