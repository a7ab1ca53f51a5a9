"""Remembers calls, so that like blocks of a model, and later passes of a loop, need not be followed again.

A call is remembered by the fingerprint of its arguments and of the outer variables that it read. Only a
quiet one is: it changed nothing but its arguments, required nothing new, and met no fault. All that it
leaves is then its result, its writes and some counts, and a like call gets a copy of those. Its steps are
counted again too, so that budgets run out where they would have.

Most functions are called once on the same shapes. So the first such call is only noted, the second is
remembered, and those after it are spared.
"""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from typed_nn.checker import limits
from typed_nn.checker.diagnostics import coverage
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.state.carrying import Birth, Copier
from typed_nn.checker.state.fingerprints import Fingerprint, LayerPrints, Unsuited
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.join_points import DEAD
from typed_nn.checker.state.run import Read, Run
from typed_nn.checker.values.objects import MISSING, Class, Dict, Instance, Obj, Replacements, Value
from typed_nn.rules.values import Tensor, Unknown

_Write: TypeAlias = tuple[Obj | None, Value, Value]  # Without an object, it gives a tensor a new version.
_Outcome: TypeAlias = tuple[Value, tuple[_Write, ...]]


class _Counts(NamedTuple):
    steps: int
    earned: int
    operations: int
    gaps: int
    risks: int
    unchecked: int
    progress: int

    @staticmethod
    def of(run: Run) -> _Counts:
        budget, log = run.budget, run.diagnostics
        return _Counts(
            budget.steps,
            budget.earned,
            log.operations,
            log.gaps,
            log.risks,
            run.judge.unchecked,
            run.progress,
        )

    def since(self, before: _Counts) -> _Counts:
        return _Counts(*(now - then for now, then in zip(self, before, strict=True)))

    def add_to(self, run: Run) -> None:
        run.budget.steps += self.steps
        run.budget.earn(self.earned)
        run.diagnostics.operations += self.operations
        run.diagnostics.gaps += self.gaps
        run.diagnostics.risks += self.risks
        run.judge.unchecked += self.unchecked
        if run.judge.scenario:
            run.judge.scenario.operations += self.progress


class _Call(NamedTuple):
    """`arguments` is the key of the arguments alone. `inputs` covers the values of the `reads` too."""

    arguments: list[object]
    reads: list[Read]
    inputs: Fingerprint
    setting: object
    outcome: _Outcome
    birth: Birth
    counts: _Counts


class _Site:
    """The calls of one function on tensors of the same shapes."""

    def __init__(self) -> None:
        self.steps = 0  # What the last one took.
        self.since_recall = 0
        self.calls: list[_Call] = []

    @property
    def most(self) -> int:
        """How many values are worth comparing."""
        return self.steps * limits.VALUES_PER_STEP

    @property
    def is_promising(self) -> bool:
        """After some misses in a row, lookups pause for a while."""
        is_pausing = self.since_recall % (limits.MISSES + limits.PAUSED_CALLS) > limits.MISSES
        return self.steps >= limits.REMEMBERED_STEPS and not is_pausing


class CallMemory(dict[Hashable, _Site]):
    is_incidental = True

    def __init__(self) -> None:
        self.layers = LayerPrints()
        self.is_on = not os.environ.get("TYPED_NN_NO_CALL_MEMORY")


def run_body(run: Run, frame: Frame) -> Value:
    """What `calls.run_body` would give."""
    assert frame.function
    arguments = list(frame.scope.store.values())
    shapes = [_numbers_in(one) for one in arguments if type(one) is Tensor]
    memory = run.state(CallMemory)
    if not shapes or not memory.is_on or run.judge.mode != "any":
        return calls.run_body(run, frame)
    key = frame.function, *shapes
    site, steps = memory.get(key) or memory.setdefault(key, _Site()), run.budget.steps
    result = _look_up(run, frame, site, arguments) if site.is_promising else calls.run_body(run, frame)
    site.steps = run.budget.steps - steps
    site.since_recall += 1
    return result


def _numbers_in(tensor: Tensor) -> tuple[int | None, ...]:
    return tuple([size if isinstance(size, int) else None for size in tensor.shape])


def _look_up(run: Run, frame: Frame, site: _Site, arguments: list[Value]) -> Value:
    layer = next((one for one in arguments if type(one) is Instance and one.cls.is_layer), None)
    layers = run.state(CallMemory).layers
    try:
        start = layers.of(layer, run.versions, site.most) if layer else Fingerprint(run.versions)
        inputs = start.extended((frame.function, run.importer.defaults, *arguments), site.most)
        recalled = _recall(run, site, inputs)
    except Unsuited:
        return calls.run_body(run, frame)
    return _remember(run, frame, site, inputs) if recalled is MISSING else recalled


def _setting(run: Run, inputs: Fingerprint) -> object:
    """What a call depends on, besides the values that it reads."""
    path = run.path
    certainty = path.doubt, path.is_judged, not path.forks, not path.arms
    catches = [(handler.catches, handler.reraises) for handler in run.handlers]
    return (
        certainty,
        run.judge.modes,
        run.budget.in_limited_call,
        catches,
        not run.heap.watches,
        inputs.assumed_on(path, keeps_symbols=run.judge.scenario is not None),
    )


def _values_of(reads: list[Read]) -> list[object]:
    return [owner if name is None else owner.store.get(name, MISSING) for owner, name in reads]


def _recall(run: Run, site: _Site, arguments: Fingerprint) -> Value:
    for call in site.calls:
        if call.arguments == arguments.key and run.budget.steps + call.counts.steps <= run.budget.allowance:
            inputs = arguments.extended(_values_of(call.reads), site.most)
            if inputs.key == call.inputs.key and _setting(run, inputs) == call.setting:
                outcome: _Outcome = Copier(run, call.inputs, inputs, call.birth).copy(call.outcome)
                result, writes = outcome
                for target, key, value in writes:
                    run.heap.write(target or run.importer.tensor_versions, key, value)
                    if type(key) is Tensor:
                        run.versions.current(key)  # Notes whose version it is.
                call.counts.add_to(run)
                if run.reads is not None:
                    run.reads += call.reads
                site.since_recall = 0
                return result
    return MISSING


def _traces(run: Run) -> object:
    """All that a quiet call leaves as it was."""
    log, path = run.diagnostics, run.path
    found = log.faults, len(log.candidates), len(log.withheld), len(run.judge.requirements)
    return (
        found,
        path.condition,
        len(path.exits),
        coverage.has_lapsed(run),
        run.side_effects,
        run.budget.is_used_up,
    )


def _remember(run: Run, frame: Frame, site: _Site, arguments: Fingerprint) -> Value:
    birth, counts, traces, outer = Birth(run), _Counts.of(run), _traces(run), run.reads
    run.reads = reads = list[Read]()
    try:
        result = calls.run_body(run, frame)
    finally:
        reads = [
            one
            for one in dict.fromkeys(reads)
            if run.heap.predates(one[0], birth.mark) and one[0] is not frame.scope
        ]
        run.reads = outer
        if outer is not None:
            outer += reads
    if result is not DEAD and _traces(run) == traces:
        with suppress(Unsuited):
            writes = tuple(_writes(run, frame, arguments, birth))
            inputs = arguments.extended(_values_of(reads), site.most)
            # The program may change the result, so a copy that it never sees is kept.
            kept = Copier(run, inputs, inputs, birth).copy((result, writes))
            spent = _Counts.of(run).since(counts)
            call = _Call(arguments.key, reads, inputs, _setting(run, inputs), kept, birth, spent)
            site.calls = [call, *site.calls[: limits.CALLS_KEPT - 1]]
    return result


def _writes(run: Run, frame: Frame, arguments: Fingerprint, birth: Birth) -> Iterator[_Write]:
    """What the call has changed of its arguments. Raises Unsuited if it has changed anything else."""
    for target, entries in run.heap.replaced(birth.mark).items():
        for key in entries if target is not frame.scope else ():
            is_version = type(target) is Replacements
            if is_version and type(key) is Tensor and key.serial > birth.tensor:
                continue
            is_argument = id(key if is_version else target) in arguments.places
            # A dict's order may have changed too, and a `try` must see each value on the way.
            is_replayable = type(target) not in (Dict, Class) and not run.heap.watches
            if not is_argument or not is_replayable or isinstance(key, Unknown):
                raise Unsuited
            yield None if is_version else target, key, target.store.get(key, MISSING)
