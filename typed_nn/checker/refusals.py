"""Says what a call that failed requires, where that depends on how its instance was built."""

from __future__ import annotations

from typed_nn.checker import entries, verdicts
from typed_nn.checker.budget import OutOfSteps
from typed_nn.checker.objects import Function, Instance
from typed_nn.checker.recorder import Recorder
from typed_nn.checker.run import Frame, Run
from typed_nn.checker.samples import Survey, Variant
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.facts import Facts


def explain(run: Run, frame: Frame) -> None:
    """A U-Net of any depth requires nothing that can be said. One of depth 4 requires `h % 16 == 0`."""
    function, receiver = frame.function, frame.receiver
    if not (run.candidates and function and function.method_of and isinstance(receiver, Instance)):
        return
    latest = run.candidates[-1]
    if not latest.calls or latest.calls[0].function is not function or function.code.name == "__init__":
        return
    requirements = [claim for claim in _requirements(run, function, receiver) if not _pins(claim)]
    if refusal := verdicts.refusal(latest.finding, latest.calls[0], requirements):
        run.candidates[-1] = latest._replace(finding=refusal, calls=())


def _requirements(run: Run, function: Function, receiver: Instance) -> list[Cond]:
    examiner = entries.Examiner(run.importer, function.module, Recorder(function.module, False))
    with entries.Stage(examiner, function.method_of, Survey(), Variant(), promising=True) as stage:
        stage.receiver = receiver
        try:
            verdict = stage.attempt(function, function, {})
        except OutOfSteps:
            return []
    return [] if verdict.faults else verdict.requirements


def _pins(claim: Cond) -> bool:
    """A size that must be one number is better told by the layer that wants it."""
    facts = Facts().assume(claim)
    return any(low is not None and low == high for low, high in map(facts.bounds, claim.symbols))
