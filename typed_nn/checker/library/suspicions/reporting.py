"""How a suspicion becomes a finding: at once, or once later operators have borne it out."""

from __future__ import annotations

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.rules.needs import Fault


def suspect(step: Step, text: str, *notes: str) -> Candidate | None:
    """The finding that this step would be.

    It is never a caller's fault, whatever signatures lie between. One in another file is told at one call.
    """
    module = step.run.user_frame().module
    if module.installed and module is not step.run.diagnostics.checked:
        return None  # What an installed package does is not the user's to mend.
    found = findings.candidate(step.run, Fault(text, (), notes, "shape-suspect"))
    return found and found._replace(calls=(), clash=found.finding.cause, depth=found.depth + len(found.calls))


def confirm(step: Step, found: object) -> None:
    if isinstance(found, Candidate) and step.run.path.is_judged:
        step.run.diagnostics.candidates.append(found)


def report(step: Step, text: str, *notes: str) -> Candidate | None:
    found = suspect(step, text, *notes)
    confirm(step, found)
    return found


def withdraw(step: Step, found: object) -> None:
    """What the code went on to do shows that it was meant."""
    if isinstance(found, Candidate):
        log = step.run.diagnostics
        log.candidates = [one for one in log.candidates if one.finding is not found.finding]
