"""The items of whatever can be iterated.

Items are a tuple, in which `Many(item, count)` stands for a run of like ones. A loader of 100 samples in
batches of 32 is `(Many(Tensor[32, ...], 3), Tensor[4, ...])`. So lengths and ends stay known where the items
are too many, or their number is a symbol.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias, TypeGuard, cast

from typed_nn.checker import limits
from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls, havoc, tensor_calls
from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.evaluator.syntax import exceptions
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import Joiner, all_are, any_item, fresh_like, is_size, same
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    STALE,
    Bound,
    Choice,
    Class,
    Collection,
    Dict,
    Instance,
    Marker,
    OpenTuple,
    Suspension,
    TypeForm,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import (
    ManyAxes,
    Size,
    Unordered,
    as_items,
    has_many,
    in_any_order,
    is_tuple,
    make_tuple,
    one_of,
    unknown_items,
)
from typed_nn.checker.values.unknowns import OneOf
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import ANY_DTYPE
from typed_nn.shapes.sizes import Dim, unknown_size

CLASS = Marker("CLASS")  # Of a collection that acts as a list or a set but is none, such as a range.
WITH_LATE_ITEM = Marker("WITH_LATE_ITEM")  # A long range's items, with a round one near the end spelled out.
MOST_KEPT = Marker("MOST_KEPT")  # A deque's `maxlen`.
_READS = Marker("READS")  # Of an iterator: the lists that it goes along, each with its items at the start.
_ROWS_SPELLED_OUT = 16

ListsRead: TypeAlias = tuple[tuple[Collection, tuple[Value, ...]], ...]


def is_sequence(value: Value) -> bool:
    return is_tuple(value) or type(value) is OpenTuple or (type(value) is Collection and value.kind == "list")


def is_iterator(value: Value) -> TypeGuard[Collection]:
    return isinstance(value, Collection) and value.kind == "iterator"


def length(items: tuple[Value, ...]) -> Dim:
    total: Dim = 0
    for item in items:
        total = total + (item.count if isinstance(item, Many) else 1)
    return total


def free_run(items: Sequence[Value]) -> Axes | None:
    """Among the sizes of a shape, the open run of an argument whose rank is being inferred."""
    return next((one.axes for one in items if isinstance(one, ManyAxes) and one.axes.argument), None)


def counted(run: Run, items: tuple[Value, ...]) -> Dim:
    """The length, where the program asks for it."""
    if run.judge.scenario and (axes := free_run(items)):
        run.judge.scenario.ask_for_exact(axes, range(limits.RANKS_TRIED), is_guess=True)
    return length(items)


def _ask_to_reach(run: Run, items: tuple[Value, ...], *bounds: int | None) -> None:
    """Indexing a shape whose rank is being inferred shows that it has enough axes for these bounds."""
    if run.judge.scenario and (axes := free_run(items)):
        before = next(place for place, one in enumerate(items) if isinstance(one, ManyAxes))
        reached = [bound or 0 for bound in bounds]
        front, back = max(reached) - before, -min(reached) - (len(items) - before - 1)
        run.judge.scenario.ask_for_ends(axes, max(front, 0), max(back, 0))


def bounded(items: tuple[Value, ...]) -> tuple[Value, ...]:
    """The items, as one run if they are too many to keep apart."""
    if len(items) <= limits.SEQUENCE_LENGTH:
        return items
    count = length(items)
    is_vast = isinstance(count, int) and count.bit_length() > limits.INTEGER_BITS
    return (Many(any_item(items), unknown_size() if is_vast else count),)


def extend(run: Run, collection: Collection, items: tuple[Value, ...]) -> None:
    if isinstance(collection, Suspension):
        collection.resume(items[0] if len(items) == 1 else Unknown())
        return
    refill(run, collection, bounded(collection.items + items))


def copy(run: Run, source: Collection) -> Collection:
    duplicate = run.new_list((), source.kind)
    duplicate.store.update(source.store)
    duplicate.store.pop(STALE, None)
    return duplicate


def refill(run: Run, collection: Collection, items: tuple[Value, ...]) -> None:
    """Replace the items. A deque with a `maxlen` keeps the last ones."""
    most = collection.store.get(MOST_KEPT)
    if STALE not in collection.store:
        run.heap.write(collection, ITEMS, items if most is None else _latest(items, most))


def _latest(items: tuple[Value, ...], most: Value) -> tuple[Value, ...]:
    if isinstance(most, int) and not has_many(items):
        return items[max(len(items) - most, 0) :]
    return (Many(any_item(items), unknown_size()),) if items else ()


def list_like(run: Run, cls: type, items: tuple[Value, ...]) -> Collection:
    collection = run.new_list(items)
    collection.store[CLASS] = cls
    return collection


def new_set(run: Run, items: tuple[Value, ...], *, is_frozen: bool = False) -> Collection:
    made = run.new_list(distinct(in_any_order(items)), "set")
    if is_frozen:
        made.store[CLASS] = frozenset
    return made


def distinct(items: tuple[Value, ...]) -> tuple[Value, ...]:
    if all(mappings.is_key(item) for item in items):
        return tuple(dict.fromkeys(items))
    return items if len(items) == 1 and not has_many(items) else (Many(any_item(items), unknown_size()),)


def items_of(run: Run, value: Value) -> tuple[Value, ...]:
    if is_tuple(value):
        run.budget.steps += len(value) >> 4
        return tuple(value)
    if type(value := flow.resolve(run, value)) is Choice and all_are([*leaves(value)], Collection):
        return Joiner(value.fork).join_items([consume(run, one) for one in value.values])
    value = flow.collapse(run, value)
    if isinstance(value, (Collection, OpenTuple)):
        run.budget.spend(len(value.items) >> 4)
        if not isinstance(value, Collection) or value.kind != "set" or len(value.items) < 2:
            return value.items
        # The order of a set is Python's own affair.
        some = any_item(value.items)
        return (Many(some, length(value.items)) if has_many(value.items) else Unordered(some, value.items),)
    if is_tuple(value) or (isinstance(value, str) and len(value) <= limits.SEQUENCE_LENGTH):
        return tuple(value)
    if isinstance(value, Dict):
        return mappings.keys(run, value)
    if isinstance(value, Tensor):
        return _rows(run, value)
    if isinstance(value, Instance):
        return _items_of_instance(run, value)
    if isinstance(value, Class) and value.form == "enum":
        return tuple(
            dict.fromkeys(m for m in value.store.values() if isinstance(m, Instance) and m.cls is value)
        )
    if isinstance(value, TypeForm):
        return (value,)  # `*Batch` in a subscript.
    if type(value) is OneOf and (model := mappings.covering(run, value.dicts)):
        return mappings.keys(run, model)
    if isinstance(value, Unknown):
        return (Many(Unknown(value.reason), run.versions.part(value, "len").size),)
    return unknown_items(run.reason(Cause.NOT_FOLLOWED, "something that is not followed is iterated"))


def consume(run: Run, value: Value) -> tuple[Value, ...]:
    """The items, taken out if the value is an iterator."""
    items = items_of(run, value)
    if type(value) is Collection and value.kind == "iterator" and items:
        # A loop may stop early and leave some.
        run.heap.write(
            value, ITEMS, unknown_items(run.reason(Cause.HAVOC, "an iterator that was used before"))
        )
    return items


def lists_read(*iterables: Value) -> ListsRead:
    """The lists that a loop over these goes along item by item, each with the items that it has now."""
    found: ListsRead = ()
    for iterable in (one for one in iterables if type(one) is Collection):
        made_with, lists = as_items(iterable.store.get(_READS, (None, ())))
        if made_with is iterable.items:
            found += cast("ListsRead", lists)
        elif iterable.kind == "list" and not has_many(iterable.items):
            found += ((iterable, iterable.items),)
    return found


def item_now(run: Run, iterable: Value, lists: ListsRead, at: int, item: Value) -> Value:
    """The item that a loop gets at a position, where its body may have changed the lists that it reads."""
    for read, before in lists:
        if read.items is not before and not same(read.items[at : at + 1], before[at : at + 1]):
            is_direct = read is iterable and at < len(read.items) and not has_many(read.items)
            item = (
                read.items[at]
                if is_direct
                else run.unknown(Cause.HAVOC, "the list changed while it was iterated")
            )
    return item


def in_step_with(iterator: Collection, lists: ListsRead) -> Collection:
    """Note that an iterator's items stand at the positions of those that they were made from."""
    iterator.store[_READS] = iterator.items, lists
    return iterator


def _rows(run: Run, tensor: Tensor) -> tuple[Value, ...]:
    if not tensor.shape:
        lost = findings.fail(run, Violation(Fault(f"iterates over {tensor}, which has no axes")))
        return unknown_items(lost.reason)
    count = tensor.shape[0]
    if not is_size(count):
        if run.judge.scenario and isinstance(count, Axes):
            run.judge.scenario.ask_for_ends(count, 1, 0)
        return unknown_items(run.reason(Cause.RUN_TIME, "the rows of a tensor of unknown shape"))
    if tensor.content is not None and len(tensor.shape) == 1:
        return tuple(
            tensor_calls.call_method(run, tensor, "__getitem__", [i], {}) for i in range(len(tensor.content))
        )
    if len(tensor.shape) == 1 and tensor.dtype == ANY_DTYPE and registry.ARRAYS[tensor.library].holds_objects:
        return (Many(run.unknown(Cause.RUN_TIME, "an element of an array that may hold objects"), count),)
    run.versions.havoc_elements(tensor)  # A row is a view, which may be written to.
    if isinstance(count, int) and count <= _ROWS_SPELLED_OUT:
        return tuple(tensor.with_shape(tensor.shape[1:]) for _ in range(count))
    return (Many(tensor.with_shape(tensor.shape[1:]), count),)


def _items_of_instance(run: Run, instance: Instance) -> tuple[Value, ...]:
    if instance.cls.find("__iter__") is not MISSING:
        iterator = calls.call_method(run, instance, "__iter__")
        if not isinstance(iterator, Instance):
            return items_of(run, iterator)
        if iterator.cls.find("__next__") is not MISSING:
            return _items_from_next(run, iterator)
    elif instance.cls.find("__getitem__") is not MISSING and not instance.cls.open:
        return (Many(calls.call_method(run, instance, "__getitem__", unknown_size()), unknown_size()),)
    return unknown_items(run.reason(Cause.NOT_FOLLOWED, f"the items of {instance.cls.name} are not followed"))


def _items_from_next(run: Run, iterator: Instance) -> tuple[Value, ...]:
    """What `__next__` gives at any time: the attributes that it changes are made unknown first."""
    step = iterator.cls.find("__next__")
    havoc.called(run, Bound(step, iterator), run.reason(Cause.HAVOC, "it changes as an iterator goes on"))
    items: list[Value] = []

    def take() -> bool:
        items.append(calls.call(run, step, [iterator], {}))
        return True

    exceptions.attempt(run, take, [(StopIteration, False, lambda: True)])
    return (
        (Many(items[0], unknown_size()),)
        if items
        else unknown_items(run.reason(Cause.NOT_FOLLOWED, "an iterator that is not followed"))
    )


def _some_item(items: tuple[Value, ...], *, choosing: bool) -> Value:
    """One object stands for a whole run, so it cannot stand for a particular one unless `choosing`."""
    found = fresh_like(any_item(items))
    if type(found) in (Unknown, OneOf) or (not choosing and isinstance(found, (Instance, Collection, Dict))):
        each = (one_of(item) for item in items)
        if objects := tuple([one for one in each if isinstance(one, (Instance, Collection, Dict))]):
            return OneOf(objects)
    return found


def item_at(run: Run, items: tuple[Value, ...], index: Value) -> Value:
    """The item at an index, or MISSING if there is certainly none."""
    if not isinstance(index, int):
        return _some_item(items, choosing=True) if items else MISSING
    steps = index if index >= 0 else -index - 1
    ordered = items if index >= 0 else items[::-1]
    for position, item in enumerate(ordered):
        if not isinstance(item, Many):
            if steps == 0:
                return item
            steps -= 1
        elif isinstance(item.count, int) and steps >= item.count:
            steps -= item.count
        else:
            _ask_to_reach(run, items, index + (index >= 0))
            within = run.judge.decide(item.count > steps)
            return _some_item((item,) if within else ordered[position:], choosing=False)
    return MISSING


def slice_items(run: Run, items: tuple[Value, ...], window: slice) -> tuple[Value, ...]:
    bounds = (window.start, window.stop, window.step)
    if not items:
        return ()
    if all(bound is None or isinstance(bound, int) for bound in bounds) and window.step != 0:
        if not has_many(items):
            return items[window]
        if window.start is window.stop is None and window.step in (None, 1, -1):
            return items[window]
        if (
            window.step in (None, 1)
            and _clear_of_runs(items, window.start)
            and _clear_of_runs(items, window.stop)
        ):
            return items[window]
        if window.step in (None, 1):
            _ask_to_reach(run, items, window.start, window.stop)
        if len(items) == 1 and isinstance(only := items[0], Many) and isinstance(only.count, int):
            return (Many(only.item, len(range(only.count)[window])),)
    return (Many(fresh_like(any_item(items)), unknown_size()),)


def _clear_of_runs(items: tuple[Value, ...], bound: int | None) -> bool:
    """Whether a bound can be counted off from its end of the sequence without crossing a run."""
    return bound is None or not has_many(items[:bound] if bound >= 0 else items[bound:])


def rebuilt(run: Run, model: Value, items: tuple[Value, ...]) -> Value:
    """A sequence of the same kind as `model`."""
    if isinstance(model, Collection):
        return run.new_list(items)
    made = make_tuple(items)
    return Size(made) if isinstance(model, Size) and is_tuple(made) else made


def zipped(run: Run, rows: list[tuple[Value, ...]]) -> tuple[Value, ...]:
    """An open sequence is taken to be as long as the others."""
    if any(map(has_many, rows)) and all(isinstance(length(row), int) for row in rows):
        return _zipped_runs(rows)
    counts = [length(row) for row in rows]
    if not rows or not all(map(has_many, rows)):
        shortest = min((count for count in counts if isinstance(count, int)), default=0)
        return tuple(tuple(_nth(run, row, index) for row in rows) for index in range(shortest))
    count = counts[0] if all(same(counts[0], other) for other in counts) else unknown_size()
    return (Many(tuple(any_item(row) for row in rows), count),)


def _zipped_runs(rows: list[tuple[Value, ...]]) -> tuple[Value, ...]:
    """Sequences of known length, run against run, so that a loader's last batch meets its partner."""
    runs = [[(one, cast("int", length((one,)))) for one in reversed(row)] for row in rows]
    found: list[Value] = []
    while all(runs):
        heads = [row.pop() for row in runs]
        shared = min(count for _, count in heads)
        items = tuple([fresh_like(one.item) if isinstance(one, Many) else one for one, _ in heads])
        found += [Many(items, shared)] if shared > 1 else [items] * shared
        for row, (item, count) in zip(runs, heads, strict=True):
            row += [(item, count - shared)] * (count > shared)
    return tuple(found)


def columns(run: Run, rows: tuple[Value, ...]) -> tuple[Value, ...]:
    """`zip(*rows)`, where the number of rows is open."""
    cells = [items_of(run, one_of(row)) for row in rows]
    if any(map(has_many, cells)):
        return unknown_items(run.reason(Cause.RUN_TIME, "rows of unknown length are zipped"))
    return tuple(
        OpenTuple(
            tuple(
                [
                    Many(cell, row.count) if isinstance(row, Many) else cell
                    for cell, row in zip(column, rows, strict=True)
                ]
            )
        )
        for column in zip(*cells, strict=False)
    )


def _nth(run: Run, items: tuple[Value, ...], index: int) -> Value:
    return item_at(run, items, index) if has_many(items) else items[index]
