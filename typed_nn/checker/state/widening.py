"""Widening: makes the state before a loop cover the state after any number of passes.

After each round, every entry that the body wrote is joined with its value from before. The loop is at a
fixed point when each old value subsumes the new. An entry that still changes in the last rounds is made
unknown, so this ends.

    x = torch.ones(1, 8)
    for _ in batches:
        x = torch.cat([x, row])  # [1, 8] joins [2, 8] to [?, 8], which the next round leaves as it is

A list that only grows is kept as its first items and one `Many`, whose count is known if each pass adds the
same number.
"""

from __future__ import annotations

from typed_nn.checker.state.run import Run
from typed_nn.checker.values.heap import Changes, Mark
from typed_nn.checker.values.joining import Joiner, any_item, any_of_values, same, subsumes
from typed_nn.checker.values.losses import made_from
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    Alternative,
    Collection,
    Fork,
    Obj,
    Replacements,
    Scope,
    Value,
)
from typed_nn.checker.values.tuples import as_items, has_many, unknown_items
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.sizes import Dim, unknown_size


class Widening:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.start = run.heap.mark()
        self.first_bound: set[tuple[Obj, object]] = set()
        self.grown: dict[Obj, tuple[tuple[Value, ...], int | None]] = {}

    def absorb(self, changes: Changes, mark: Mark, *, give_up: bool) -> bool:
        """Take in one pass's changes. True if that taught nothing new."""
        heap, stable = self.run.heap, True
        for target, entries in changes.items():
            self.run.budget.spend(len(entries))
            is_new = not heap.predates(target, mark)
            if is_new:
                heap.readmit(target)
            for key, new in entries.items():
                old = target.store.get(key, key if type(target) is Replacements else MISSING)
                if not is_new and not same(old, new):
                    new, is_fixed = self._widen(target, key, old, new)
                    if give_up and not is_fixed:
                        new = (
                            unknown_items()
                            if key is ITEMS
                            else Unknown(Reason(Cause.JOIN, "it changes in a loop"))
                        )
                    stable = stable and is_fixed
                heap.write(target, key, new)
        return stable

    def _widen(self, target: Obj, key: object, old: Value, new: Value) -> tuple[Value, bool]:
        if key is ITEMS:
            return self._widen_items(target, as_items(old), as_items(new))
        if isinstance(key, Unknown):
            return Unknown(key.reason), True  # One version of an unknown says as little as the next.
        if isinstance(target, Scope) and (old is MISSING or (target, key) in self.first_bound):
            self.first_bound.add((target, key))
            return new, True
        if type(old) is Tensor and type(new) is Tensor and self.run.path.facts.claims:
            joined = Joiner(Fork((Alternative(),) * 2), (self.run.path.facts,) * 2).join([old, new])
        else:
            joined = any_of_values([old, new])
        made_from(joined, [old, new], self.run.reason(Cause.JOIN, "it changes in a loop"))
        return joined, subsumes(old, joined)

    def _widen_items(self, target: Obj, old: tuple[Value, ...], new: tuple[Value, ...]) -> tuple[Value, bool]:
        self.run.budget.spend(len(new) >> 1)
        if len(new) > len(old) and same(old, new[: len(old)]):
            added = new[len(old) :]
            seen = target in self.grown
            base, each_pass = self.grown.get(target, (old, len(added)))
            self.grown[target] = base, None if has_many(added) or each_pass != len(added) else each_pass
            private = isinstance(target, Collection) and target.kind == "pending"
            return (*base, Many(any_item(added), unknown_size())), seen or private
        self.grown.pop(target, None)
        if len(old) == len(new) and not has_many(old + new):
            joined = tuple(any_of_values(pair) for pair in zip(old, new, strict=True))
        else:
            joined = (Many(any_item(old + new), unknown_size()),)
        return joined, subsumes(old, joined)

    def count_growth(self, passes: Dim) -> None:
        """A list that gains the same number of items on every pass has a known length afterwards."""
        for target, (base, each_pass) in self.grown.items():
            last = as_items(target.store[ITEMS])[-1]
            if each_pass is not None and isinstance(last, Many):
                self.run.heap.write(target, ITEMS, (*base, Many(last.item, each_pass * passes)))
