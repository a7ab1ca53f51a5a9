"""`range`, `zip`, `enumerate` and their kin, and `itertools`."""

from __future__ import annotations

import itertools
from collections import defaultdict
from functools import partial

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls, havoc
from typed_nn.checker.evaluator.operations import sequences, truth
from typed_nn.checker.evaluator.registry import constructor, native
from typed_nn.checker.evaluator.syntax import loops
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_item, any_of_values, fresh_like, is_size
from typed_nn.checker.values.objects import ITEMS, MISSING, Collection, Instance, Keywords, Value
from typed_nn.checker.values.tuples import Unordered, has_many, make_tuple, one_of, unknown_items
from typed_nn.checker.values.unknowns import reason_of, size_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.totals import window_start
from typed_nn.rules.values import Many, Unknown
from typed_nn.shapes.sizes import Dim, ceil_div, is_known, maximum, unknown_size

_SPELLED_OUT = 1024


def _iterator(run: Run, items: tuple[Value, ...]) -> Collection:
    return run.new_list(sequences.bounded(items), "iterator")


@constructor(range)
def _range(run: Run, first: Value, stop: Value = None, step: Value = 1) -> Value:
    bounds = [
        flow.collapse(run, bound) for bound in ((0, first, step) if stop is None else (first, stop, step))
    ]
    start, stop, step = (size_of(bound, axis=False) for bound in bounds)
    if (
        run.judge.mode != "any"
        and start == 0
        and is_known(step)
        and run.judge.decide(step > 0) is None
        and run.judge.decide(stop >= 0)
    ):
        run.judge.assume(step > 0)  # Any other step gives no item, or raises.
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int) and step:
        count: Dim = max(0, -((start - stop) // step))
        if count <= _SPELLED_OUT:
            return sequences.list_like(run, range, tuple(range(start, stop, step)))
    else:
        count = run.judge.simplify(maximum(ceil_div(stop - start, step), 0)) if step != 0 else unknown_size()
    is_natural = run.judge.decide(start >= 0) and run.judge.decide(step > 0)
    is_window = is_natural and start == 0 and step != 1
    index = window_start(count, stop, step) if is_window else unknown_size(axis=bool(is_natural))
    made = sequences.list_like(run, range, (Many(index, count),))
    if isinstance(start, int) and isinstance(stop, int) and step == 1 and start < stop:
        # Loops often wait for `step % 1000 == 0`, so one such step is kept as a number.
        roundest = (stop - 1) // 1000 * 1000 or (stop - 1) // 100 * 100
        if roundest > start:
            some = unknown_size(axis=start >= 0)
            parts = (Many(some, roundest - start), roundest, Many(some, stop - roundest - 1))
            made.store[sequences.WITH_LATE_ITEM] = parts
    return made


@constructor(zip, raw=True)
def _zip(run: Run, args: list[Value], kwargs: Keywords) -> Collection:
    if has_many(args):
        return _iterator(run, sequences.columns(run, tuple(args)))
    lists = sequences.lists_read(*args)
    return sequences.in_step_with(_iterator(run, sequences.zipped(run, _dealt_out(run, args))), lists)


def _dealt_out(run: Run, iterables: list[Value]) -> list[tuple[Value, ...]]:
    """The items of each. An iterator that stands in several places serves them in turn: `zip(it, it)`."""
    rows = [sequences.consume(run, iterable) for iterable in iterables]
    places: dict[Collection, list[int]] = defaultdict(list)
    for place, iterable in enumerate(iterables):
        if sequences.is_iterator(iterable):
            places[iterable].append(place)
    for shared in (one for one in places.values() if len(one) > 1):
        items = rows[shared[0]]
        for turn, place in enumerate(shared):
            rows[place] = sequences.slice_items(run, items, slice(turn, None, len(shared)))
    return rows


@constructor(enumerate)
def _enumerate(run: Run, iterable: Value, start: Value = 0) -> Value:
    numbered: list[Value] = []
    index = start if is_size(start) else unknown_size()
    lists = sequences.lists_read(iterable)
    items = sequences.consume(run, iterable)
    if items and type(first := items[0]) is Many and isinstance(first.count, int) and first.count > 1:
        # The first index is spelled out, since `if i % 100 == 0` and `if i == 0` hang on it.
        items = (fresh_like(first.item), Many(first.item, first.count - 1), *items[1:])
    for item in items:
        if isinstance(item, Unordered):
            pairs = tuple([(unknown_size(), member) for member in item.members])
            numbered.append(Unordered((unknown_size(), item.item), pairs))
        elif isinstance(item, Many):
            numbered.append(Many((unknown_size(), item.item), item.count))
        else:
            numbered.append((index, item))
        index = index + sequences.length((item,))
    return sequences.in_step_with(_iterator(run, tuple(numbered)), lists)


@constructor(reversed)
def _reversed(run: Run, sequence: Value) -> Value:
    if isinstance(sequence, Instance) and sequence.cls.find("__reversed__") is not MISSING:
        return calls.call_method(run, sequence, "__reversed__")
    return _iterator(
        run, sequences.slice_items(run, sequences.items_of(run, sequence), slice(None, None, -1))
    )


@native("builtins.iter")
def _iter(run: Run, iterable: Value) -> Value:
    if iterable is None or is_size(iterable) or isinstance(iterable, float):
        raising.throw(run, TypeError)
    return iterable if sequences.is_iterator(iterable) else _iterator(run, sequences.items_of(run, iterable))


@native("builtins.next")
def _next(run: Run, iterator: Value, default: Value = MISSING) -> Value:
    if isinstance(iterator, Instance) and default is MISSING:
        return calls.call_method(run, iterator, "__next__")
    if not isinstance(iterator, Collection):
        havoc.reachable(run, iterator)
        return Unknown(
            reason_of(iterator, run.reason(Cause.NOT_FOLLOWED, "an iterator that is not followed"))
        )
    items = iterator.items
    if not items:
        return raising.throw(run, StopIteration) if default is MISSING else default
    first, rest = items[0], items[1:]
    if not isinstance(first, Many):
        run.heap.write(iterator, ITEMS, rest)
        return first
    if isinstance(first.count, int):
        run.heap.write(iterator, ITEMS, (*[Many(first.item, first.count - 1)] * (first.count > 1), *rest))
        return fresh_like(first.item) if first.count else _next(run, iterator, default)
    run.heap.write(iterator, ITEMS, (Many(any_item(items), unknown_size()),))
    return fresh_like(any_item(items) if default is MISSING else any_of_values([any_item(items), default]))


@constructor(map)
def _map(run: Run, function: Value, *iterables: Value) -> Value:
    results = run.new_list((), "pending")

    def body(arguments: Value) -> bool:
        sequences.extend(
            run, results, (calls.call(run, function, list(sequences.items_of(run, arguments)), {}),)
        )
        return True

    loops.for_each(run, _zip(run, list(iterables), {}).items, body)
    return _iterator(run, results.items)


@constructor(filter)
def _filter(run: Run, function: Value, iterable: Value) -> Value:
    kept: list[Value] = []
    for item in sequences.consume(run, iterable):
        one = one_of(item)
        keeps = truth.of(run, one if function is None else calls.call(run, function, [one], {}))
        kept += [] if keeps is False else [item if keeps is True else Many(one, unknown_size())]
    return _iterator(run, tuple(kept))


def _quantified(run: Run, iterable: Value, conjunction: bool) -> Value:
    """`all` for a conjunction, else `any`."""

    def test(item: Value) -> flow.Test:
        if not isinstance(item, Many):
            return truth.of(run, item)
        if truth.of(run, item.item) is conjunction:
            return conjunction
        return run.unknown(Cause.RUN_TIME, "a sequence of unknown length")

    tests = [test(item) for item in sequences.consume(run, iterable)]
    undecided = [one for one in tests if one is not conjunction]
    if any(isinstance(one, bool) for one in undecided):
        return not conjunction
    if len(undecided) > limits.CHOICE_LEAVES:
        return run.unknown(Cause.LIMIT, "many conditions that are not known")
    return truth.connect(run, [partial(truth.of, run, one) for one in undecided], conjunction=conjunction)


@native("builtins.all")
def _all(run: Run, iterable: Value) -> Value:
    return _quantified(run, iterable, True)


@native("builtins.any")
def _any(run: Run, iterable: Value) -> Value:
    return _quantified(run, iterable, False)


@native("itertools.repeat")
def _repeat(run: Run, item: Value, times: Value = None) -> Value:
    if isinstance(times, int) and times <= _SPELLED_OUT:
        return _iterator(run, (item,) * max(times, 0))
    return _iterator(run, (Many(item, times if is_size(times) else unknown_size()),))


@native("itertools.count")
def _count(run: Run, start: Value = 0, step: Value = 1) -> Value:
    return _iterator(run, (Many(run.unknown(Cause.RUN_TIME, "a counter"), unknown_size()),))


@native("itertools.cycle")
def _cycle(run: Run, iterable: Value) -> Value:
    items = sequences.consume(run, iterable)
    return _iterator(run, (Many(any_item(items), unknown_size()),) if items else ())


@native("itertools.islice")
def _islice(run: Run, iterable: Value, first: Value, *rest: Value) -> Value:
    return _iterator(
        run, sequences.slice_items(run, sequences.consume(run, iterable), slice(first, *rest[:2]))
    )


@native("itertools.product", raw=True)
def _product(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    repeat = kwargs.get("repeat", 1)
    if has_many(args) or not isinstance(repeat, int) or repeat > limits.CHOICE_LEAVES:
        return _iterator(run, unknown_items())
    rows = [sequences.consume(run, iterable) for iterable in args] * repeat
    first = tuple(itertools.islice(itertools.product(*rows), _SPELLED_OUT + 1))
    if len(first) <= _SPELLED_OUT and not any(map(has_many, rows)):
        return _iterator(run, first)
    return _iterator(run, (Many(make_tuple(tuple(map(any_item, rows))), unknown_size()),) if first else ())
