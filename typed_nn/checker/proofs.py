"""Holds a function to a signature with shapes, in each way that the signature can be read."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from typed_nn.checker import entries, integers, limits
from typed_nn.checker.findings import Candidate
from typed_nn.checker.objects import Function, Instance
from typed_nn.checker.report import Note
from typed_nn.checker.samples import Survey, Variant
from typed_nn.shapes.claims import eq, substitute_claim
from typed_nn.shapes.sizes import Role, Symbol

if TYPE_CHECKING:
    from typed_nn.checker.entries import Examiner, Verdict

_RANKS_TRIED = (2, 3, 4, 1)
# The second pass is the first to get what the loop itself gives. A model may forbid one length, though.
_PASSES_TRIED = (3, 2)


class Proof:
    """`promise` is the function itself, or the abstract method that it implements."""

    def __init__(self, examiner: Examiner, function: Function, promise: Function) -> None:
        self.examiner = examiner
        self.function = function
        self.promise = promise
        self.survey = Survey()
        self.first, *self.other_modes = (Variant(training=mode) for mode in examiner.modes(function))

    def verdict(self) -> Verdict:
        verdict = self._try(self.first)
        for variant in self._other_readings()[: limits.SIGNATURE_VARIANTS]:
            if self.examiner.budget.is_used_up:
                break
            lines = {fault.finding.span.line for fault in verdict.faults}
            more = self._try(variant).candidates
            verdict.candidates.extend(one for one in more if one.finding.span.line not in lines)
        specials = (
            self._faults_by_rank,
            self._faults_by_squeezing,
            self._faults_by_passes,
            self._faults_when_new,
        )
        # Where the general case is left open, a special one may still break the promise.
        with self.examiner.recorder.muting():
            for special in specials:
                if not verdict.faults and not self.examiner.budget.is_used_up:
                    verdict.candidates.extend(special(verdict))
        return verdict

    def _other_readings(self) -> list[Variant]:
        first, optional = self.first, self.survey.optional
        absent = dict.fromkeys([frozenset(optional), *(frozenset({name}) for name in optional)])
        return [
            *self.other_modes,
            *(first._replace(member=member) for member in range(1, self.survey.members)),
            *(first._replace(absent=names) for names in absent if names),
        ]

    def _faults_by_rank(self, general: Verdict) -> list[Candidate]:
        """Rules say little where `*batch` is in the way, so it is spelled out.

        A body may demand one rank, by a `permute` say. One whose sizes only agree for one axis is wrong.
        """
        runs = self.survey.runs
        # Runs of axes that two scopes name need not have the same rank.
        if len(set(runs.values())) != 1:
            return []
        failed: list[Verdict] = []
        for rank in _RANKS_TRIED:
            if rank == 1 and failed[0].breaks_promise and "..." not in runs:
                break
            failed.append(self._try(self.first._replace(rank=rank)))
            if not failed[-1].faults:
                return []
        return failed[0].faults

    def _faults_by_squeezing(self, general: Verdict) -> list[Candidate]:
        if not general.squeezed:
            return []
        size = general.squeezed[0]
        faults = self._try(self.first._replace(given=(eq(size, 1),))).faults
        return [_noted(fault, f"for {size} = 1, squeeze() drops that axis too") for fault in faults[:1]]

    def _faults_by_passes(self, general: Verdict) -> list[Candidate]:
        """A loop of unknown length loses a size that it changes, so it is given a length."""
        if general.is_complete:
            return []
        names = integers.used_as_counts(self.function)
        counts = [
            symbol
            for (role, name), symbol in self.survey.symbols.items()
            if role in (Role.CONSTRUCTOR, Role.ARGUMENT) and re.findall(r"\w+", name)[-1] in names
        ]
        faults: list[Candidate] = []
        for passes in _PASSES_TRIED if counts else ():
            if not (faults := self._faults_after(general, counts, passes)):
                break
        return faults

    def _faults_after(self, general: Verdict, counts: list[Symbol], passes: int) -> list[Candidate]:
        given = tuple(
            substitute_claim(claim, dict.fromkeys(counts, passes)) for claim in general.requirements
        )
        if any(claim is False for claim in given):
            return []
        verdict = self._try(self.first._replace(counts=frozenset(counts), passes=passes, given=given))
        note = f"this is for {', '.join(f'{count} = {passes}' for count in counts)}"
        # A clash with the chosen length itself only shows that callers choose another.
        faults = [
            one for one in verdict.faults if not isinstance(one.clash, frozenset) or passes not in one.clash
        ]
        return [_noted(fault, note) for fault in faults[:1]] if verdict.breaks_promise else []

    def _faults_when_new(self, general: Verdict) -> list[Candidate]:
        """An attribute that methods assign to is unknown, but the first call finds the constructor's."""
        if not self.survey.has_state:
            return []
        faults = self._try(self.first._replace(is_new=True)).faults
        return [_noted(fault, "this is for a new instance") for fault in faults[:1]]

    def _try(self, variant: Variant) -> Verdict:
        function, promise = self.function, self.promise
        cls = function.method_of if entries.takes_instance(function) else None
        with entries.Stage(self.examiner, cls, self.survey, variant, promising=True) as stage:
            start = stage.run.path
            built = stage.build()
            if cls and function.code.name == "__init__":
                stage.receiver, stage.run.path = Instance(stage.run.heap, cls), start
            verdict = stage.attempt(function, promise, {})
            # A need may have been judged before the tie that settles it was met.
            if any(candidate.finding.code == "shape" for candidate in verdict.candidates):
                verdict = stage.attempt(function, promise, stage.gather_ties(function, promise))
        return verdict._replace(candidates=built + verdict.candidates)


def _noted(fault: Candidate, text: str) -> Candidate:
    finding = fault.finding
    return fault._replace(finding=finding._replace(notes=(*finding.notes, Note(finding.span, text))))
