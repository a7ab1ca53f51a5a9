"""Says what a call that failed requires, where that depends on how its instance was built."""

from __future__ import annotations

from functools import cache

from typed_nn.checker.diagnostics import verdicts
from typed_nn.checker.driver import entry_points
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations.symbolic_inputs import InputSymbols, Variant
from typed_nn.checker.state.budget import OutOfSteps
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Function, Instance
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.facts import Facts


@cache
def install() -> None:
    hooks.annotated_call_failed.register(_explain)


def _explain(run: Run) -> None:
    """A U-Net of any depth requires nothing that can be said. One of depth 4 requires `h % 16 == 0`."""
    function, receiver = run.frame.function, run.frame.receiver
    if not (
        run.diagnostics.candidates and function and function.method_of and isinstance(receiver, Instance)
    ):
        return
    latest = run.diagnostics.candidates[-1]
    if not latest.calls or latest.calls[0].function is not function or function.code.name == "__init__":
        return
    requirements = [claim for claim in _requirements(run, function, receiver) if not _pins_a_size(claim)]
    if refusal := verdicts.refusal(latest.finding, latest.calls[0], requirements):
        run.diagnostics.candidates[-1] = latest._replace(finding=refusal, calls=())


def _requirements(run: Run, function: Function, receiver: Instance) -> list[Cond]:
    checker = entry_points.EntryChecker(run.importer, function.module, Recorder(function.module, False))
    with entry_points.Harness(
        checker, function.method_of, InputSymbols(checker.uses), Variant(), is_annotated=True
    ) as harness:
        harness.receiver = receiver
        try:
            verdict = harness.attempt(function, function)
        except OutOfSteps:
            return []
    return [] if verdict.faults else verdict.requirements


def _pins_a_size(claim: Cond) -> bool:
    """A size that must be one number is better told by the layer that wants it."""
    facts = Facts().assume(claim)
    return any(low is not None and low == high for low, high in map(facts.bounds, claim.symbols))
