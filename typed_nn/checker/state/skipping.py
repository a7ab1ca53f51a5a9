"""Spares the middle passes of a long loop, where they would show nothing new.

    for step in range(128):
        returns[step] = rewards[step] + 0.99 * values[step]

The first two passes are run as they are. The middle is then tried as a loop of unknown length, and the last
pass as it is again, since an index that runs too far fails there. If the state is then known as well as it
was after the second pass, and no operation went unchecked, that result stands. Otherwise it is taken back,
and the loop is unrolled.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from itertools import islice, pairwise

from typed_nn.checker import limits
from typed_nn.checker.state.join_points import JoinPoint
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import losses
from typed_nn.checker.values.heap import Mark
from typed_nn.checker.values.joining import same
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    Choice,
    Collection,
    Dict,
    Instance,
    OpenTuple,
    Replacements,
    Value,
)
from typed_nn.checker.values.tuples import as_items, is_tuple, one_of
from typed_nn.checker.values.unknowns import OneOf
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.claims import Cond, ne
from typed_nn.shapes.sizes import Expr, is_known

_DEPTH_COMPARED = 4


class _Unrolled(set[ast.AST | None]):
    """The loops in which skipping has lost something before."""

    is_incidental = True


def is_worth_trying(run: Run, loop: ast.AST | None, items: tuple[Value, ...], spent_on_two: int) -> bool:
    return (
        len(items) >= limits.SKIPPED_FROM
        and spent_on_two * len(items) >= 2 * limits.SKIPPED_STEPS
        and loop not in run.state(_Unrolled)
        and _are_regular(items[:-1])
        and _are_regular(tuple(map(_counters, items)))
    )


def _counters(item: Value) -> Value:
    """The item without its tensors. The last batch may be short, but must be counted like the others."""
    return tuple(map(_counters, item)) if is_tuple(item) else None if type(item) is Tensor else item


def _are_regular(items: tuple[Value, ...]) -> bool:
    """Whether no item stands out from those around it: they count in even steps, or are alike."""
    first = items[0]
    if all(isinstance(item, int) for item in items):
        numbers = [item for item in items if isinstance(item, int)]
        return len({after - before for before, after in pairwise(numbers)}) == 1
    if type(first) is Tensor:
        return all(type(item) is Tensor and item.form == first.form and not item.role for item in items)
    if is_tuple(first) and all(is_tuple(item) and len(item) == len(first) for item in items):
        return all(map(_are_regular, zip(*map(as_items, items), strict=True)))
    return all(same(first, item) for item in items)


def between(run: Run, item: Value, first: Value, last: Value) -> Value:
    """Take the item's counters to be neither the first nor the last, which code often tests for."""
    if is_tuple(item) and is_tuple(first) and is_tuple(last):
        for parts in zip(item, first, last, strict=False):
            between(run, *parts)
    elif isinstance(item, Expr) and not is_known(item) and isinstance(first, int) and isinstance(last, int):
        low, high = sorted((first, last))
        for claim in (ne(item, low), ne(item, high), item > low, item < high):
            run.judge.assume(claim)
    return item


def loses_nothing(run: Run, loop: ast.AST | None, skip: Callable[[], bool]) -> bool:
    """Try a quicker way to a loop's end, and take it back unless it knows as much."""
    start, log, judge = JoinPoint(run), run.diagnostics, run.judge
    tally = run.recorder.tally if run.recorder else None
    lost = len(tally.lost) if tally else 0
    found, withheld, required = len(log.candidates), len(log.withheld), len(judge.requirements)
    steps = run.budget.steps
    troubles = log.faults, found, len(run.path.exits)
    if (
        skip()
        and troubles == (log.faults, len(log.candidates), len(run.path.exits))
        and not (tally and any(node not in tally.checked for node in islice(tally.lost, lost, None)))
        and _knows_as_much(run, start.mark)
    ):
        return True
    start.abandon()
    run.budget.steps = steps  # The loop is unrolled as far as if nothing had been tried.
    del log.candidates[found:], log.withheld[withheld:], judge.requirements[required:]
    run.state(_Unrolled).add(loop)
    return False


def _knows_as_much(run: Run, mark: Mark) -> bool:
    for target, entries in run.heap.replaced(mark).items():
        for key, old in entries.items():
            new = target.store.get(key, MISSING)
            if type(target) is Replacements:
                if type(key) is Tensor and not _is_as_exact_tensor(key if old is MISSING else old, new):
                    return False
            elif not (
                _are_as_exact(run, as_items(old), as_items(new))
                if key is ITEMS
                else _is_as_exact(run, old, new)
            ):
                return False
    return True


def _is_as_exact(run: Run, old: Value, new: Value, depth: int = _DEPTH_COMPARED) -> bool:
    if new is old or (isinstance(old, Unknown) and (type(new) is not OneOf or type(old) is OneOf)):
        return True
    if type(new) is Tensor and type(old) is Tensor:
        return _is_as_exact_tensor(run.versions.current(old), run.versions.current(new))
    if isinstance(new, (int, Expr)) and isinstance(old, (int, Expr)):
        return is_known(new) or not is_known(old)
    if type(new) is not type(old) or not depth:
        return False
    if is_tuple(new) or type(new) is OpenTuple or type(new) is Collection:
        return _are_as_exact(run, _items_in(old), _items_in(new), depth - 1)
    if isinstance(new, (Dict, Instance)) and isinstance(old, (Dict, Instance)):
        return new.store.keys() == old.store.keys() and all(
            _is_as_exact(run, value, new.store[key], depth - 1) for key, value in old.store.items()
        )
    if type(new) is Choice and type(old) is Choice:
        return _are_as_exact(run, old.values, new.values, depth - 1)
    return not isinstance(new, Cond)


def _is_as_exact_tensor(old: Value, new: Value) -> bool:
    return (
        type(old) is Tensor
        and type(new) is Tensor
        and (old.dtype, old.device, old.rank) == (new.dtype, new.device, new.rank)
        and len(losses.parts_of((new,))) <= len(losses.parts_of((old,)))
        and (old.content is None or new.content is not None)
    )


def _items_in(value: Value) -> tuple[Value, ...]:
    return value.items if isinstance(value, (OpenTuple, Collection)) else as_items(value)


def _are_as_exact(
    run: Run, old: tuple[Value, ...], new: tuple[Value, ...], depth: int = _DEPTH_COMPARED
) -> bool:
    """What a list has gained is held to its last item. One item cannot stand for many objects."""
    for position, item in enumerate(new if old else ()):
        before = old[min(position, len(old) - 1)]
        if isinstance(item, Many):
            has_lost_count = not is_known(item.count) and not any(
                isinstance(one, Many) and not is_known(one.count) for one in old
            )
            if has_lost_count or (item is not before and isinstance(item.item, (Collection, Dict, Instance))):
                return False
        if not _is_as_exact(run, one_of(before), one_of(item), depth):
            return False
    return bool(old) or not new
