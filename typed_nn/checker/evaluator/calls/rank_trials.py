"""Finds what an operator needs to know of an argument's rank, by trying its rule on each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from typed_nn.checker import limits
from typed_nn.checker.state.scenario import OPEN_RANKS, Rank, Scenario
from typed_nn.checker.values.operators import Overload
from typed_nn.rules.basics import least_rank
from typed_nn.rules.needs import Needs, Undecided, Violation, Why
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim, Cond
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, is_known

_ALL_LOST = 1000


class _Trial(Needs):
    """Lets each need pass, and counts those that it could not have judged."""

    unchecked = 0

    def require(self, claim: Claim, why: Why) -> None:
        super().require(claim, why)
        self.unchecked += isinstance(claim, Cond) and any(not is_known(one) for one in claim.symbols)

    def broadcast(self, left: Dim, right: Dim, why: Why) -> Dim:
        super().broadcast(left, right, why)
        return right if left == 1 else left


def _parts(value: object) -> Iterator[object]:
    """The sizes, runs and unknowns in an operand or a result."""
    if isinstance(value, (Tensor, Many)):
        yield from _parts(value.shape if isinstance(value, Tensor) else value.item)
    elif isinstance(value, (tuple, list)):
        for item in value:
            yield from _parts(item)
    else:
        yield value


def arguments_in(scenario: Scenario, keywords: Mapping[str, object]) -> set[str]:
    """The arguments whose axes an operator gets."""
    parts = list(_parts(list(keywords.values())))
    symbols = (symbol for one in parts if isinstance(one, Expr) for symbol in one.symbols)
    runs = {one.argument for one in parts if isinstance(one, Axes)}
    return runs | {scenario.axes[one].argument for one in symbols if one in scenario.axes}


def _with_run(value: object, run: Axes, sizes: Shape) -> object:
    if isinstance(value, Unknown) and value.run_in_use is run:
        return Tensor(sizes)
    if isinstance(value, Tensor) and run in value.shape:
        at = value.shape.index(run)
        return value.with_shape((*value.shape[:at], *sizes, *value.shape[at + 1 :]))
    if type(value) in (tuple, list) and isinstance(value, (tuple, list)):
        rows = (sizes if item is run else (_with_run(item, run, sizes),) for item in value)
        return type(value)(item for row in rows for item in row)
    return value


def _loss(overload: Overload, keywords: Mapping[str, object], run: Axes, sizes: Shape) -> int | None:
    """How much the rule leaves unknown with these sizes in place of the run. None if it refuses them."""
    needs = _Trial()
    try:
        result = overload.rule(needs, **{name: _with_run(one, run, sizes) for name, one in keywords.items()})
    except Violation:
        return None
    except (Undecided, ZeroDivisionError):
        return _ALL_LOST
    return needs.unchecked + lost_in(result)


def lost_in(result: object) -> int:
    parts = list(_parts(result))
    runs = sum(isinstance(one, Unknown) or (isinstance(one, Axes) and not one.name) for one in parts)
    return 10 * runs + sum(isinstance(one, Expr) and not is_known(one) for one in parts)


def _sizes(count: int) -> Shape:
    return tuple(Symbol("trial", Role.AXIS, True) for _ in range(count))


def ask(scenario: Scenario, overload: Overload, keywords: Mapping[str, object], *, is_lost: bool) -> None:
    """Ask about the operands that are arguments. With `is_lost`, the operator has left something open."""
    parts = list(_parts(list(keywords.values())))
    runs = dict.fromkeys(one for one in parts if isinstance(one, Axes) and one.argument)
    if is_lost:
        operands = (one.run_in_use for one in parts if isinstance(one, Unknown))
        for run in (*runs, *(one for one in operands if one and one.argument)):
            _ask_about(scenario, overload, keywords, run)
    for run in runs:
        scenario.ask_for_tensor(run.argument)


def _ask_about(scenario: Scenario, overload: Overload, keywords: Mapping[str, object], run: Axes) -> None:
    now = scenario.ranks.get(run.argument, Rank())
    lengths = range(limits.RANKS_TRIED + 2 - now.least)
    losses = {length: _loss(overload, keywords, run, _sizes(length)) for length in lengths}
    fitting = {length: loss for length, loss in losses.items() if loss is not None}
    if not fitting or not now.is_open:
        return
    if lengths[-1] not in fitting:
        scenario.ask_for_exact(run, fitting, is_guess=False)
        return
    tensors = [one for one in keywords.values() if isinstance(one, Tensor)]
    beside = max((one.rank or 0 for one in tensors if one.role is None), default=0)
    own = max((least_rank(one.shape) for one in tensors if run in one.shape), default=0)
    # One that is used in several ways, beside a tensor of a fixed rank, has a fixed one too.
    for rank in (now,) if beside and now.least else OPEN_RANKS:
        if rank.front >= now.front and rank.back >= now.back:
            sizes = (*_sizes(rank.front - now.front), run, *_sizes(rank.back - now.back))
            loss = _loss(overload, keywords, run, sizes)
            if loss is not None and loss <= fitting[lengths[-1]]:
                if rank != now:
                    scenario.ask_for_open(run.argument, rank)
                return
    scenario.ask_for_exact(run, fitting, is_guess=True, likely=beside - own if beside else -1)
