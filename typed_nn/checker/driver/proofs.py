"""Checks a function against a signature with shapes, in each way that the signature can be read.

The first run has a symbol for each name. Further runs take the other members of unions, leave out optional
arguments, and switch the training mode. If none has a fault, special cases look for what the general one left
open: `*batch` is spelled out as one to four axes, a squeezed axis is 1, a loop makes two or three passes, and
the instance is new.
"""

from __future__ import annotations

from typed_nn.checker import limits
from typed_nn.checker.driver import entry_points
from typed_nn.checker.driver.entry_points import EntryChecker, EntryResult
from typed_nn.checker.evaluator.annotations.symbolic_inputs import InputSymbols, Variant
from typed_nn.checker.report import Note
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.promises import Solution
from typed_nn.checker.values.objects import Function, Instance
from typed_nn.shapes.claims import eq, substitute_claim
from typed_nn.shapes.sizes import Role, Symbol

_RANKS_TRIED = (2, 3, 4, 1)
# The second pass is the first to get what the loop itself gives. A model may forbid one length, though.
_PASSES_TRIED = (3, 2)


def prove(checker: EntryChecker, function: Function, promise: Function) -> EntryResult:
    return _Proof(checker, function, promise).verdict()


class _Proof:
    """`promise` is the function itself, or the abstract method that it implements."""

    def __init__(self, checker: EntryChecker, function: Function, promise: Function) -> None:
        self.checker = checker
        self.function = function
        self.promise = promise
        self.symbols = InputSymbols(checker.uses)
        self.first, *self.other_modes = (Variant(training=mode) for mode in entry_points.modes(function))

    def verdict(self) -> EntryResult:
        verdict = self._try(self.first)
        for variant in self._other_readings()[: limits.SIGNATURE_VARIANTS]:
            if self.checker.budget.is_used_up:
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
        with self.checker.recorder.muting():
            for special in specials:
                if not verdict.faults and not self.checker.budget.is_used_up:
                    verdict.candidates.extend(special(verdict))
        return verdict

    def _other_readings(self) -> list[Variant]:
        first, optional = self.first, self.symbols.optional
        absent = dict.fromkeys([frozenset(optional), *(frozenset({name}) for name in optional)])
        return [
            *self.other_modes,
            *(first._replace(member=member) for member in range(1, self.symbols.members)),
            *(first._replace(absent=names) for names in absent if names),
            *(first._replace(shrunk=frozenset({axis})) for axis in self.symbols.may_shrink),
        ]

    def _faults_by_rank(self, general: EntryResult) -> list[Candidate]:
        """Rules say little where `*batch` is in the way, so it is spelled out.

        A body may demand one rank, by a `permute` say. One whose sizes only agree for one axis is wrong.
        """
        runs = self.symbols.runs
        # Runs of axes that two scopes name need not have the same rank.
        if len(set(runs.values())) != 1:
            return []
        failed: list[EntryResult] = []
        for rank in _RANKS_TRIED:
            if rank == 1 and failed[0].breaks_promise and "..." not in runs:
                break
            failed.append(self._try(self.first._replace(rank=rank)))
            if not failed[-1].faults:
                return []
        return failed[0].faults

    def _faults_by_squeezing(self, general: EntryResult) -> list[Candidate]:
        if not general.squeezed:
            return []
        size = general.squeezed[0]
        faults = self._try(self.first._replace(given=(eq(size, 1),))).faults
        return _first_with_note(faults, f"for {size} = 1, squeeze() drops that axis too")

    def _faults_by_passes(self, general: EntryResult) -> list[Candidate]:
        """A loop of unknown length loses a size that it changes, so it is given a length."""
        if general.is_complete:
            return []
        with self.checker.harness(None) as harness:
            names = self.checker.uses.counts(harness.run, self.function)
        counts = [
            symbol
            for (role, name), symbol in self.symbols.by_name.items()
            if role in (Role.CONSTRUCTOR, Role.ARGUMENT) and self.symbols.spellings.get(name) in names
        ]
        faults: list[Candidate] = []
        for passes in _PASSES_TRIED if counts else ():
            if not (faults := self._faults_after(general, counts, passes)):
                break
        return faults

    def _faults_after(self, general: EntryResult, counts: list[Symbol], passes: int) -> list[Candidate]:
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
        return _first_with_note(faults, note) if verdict.breaks_promise else []

    def _faults_when_new(self, general: EntryResult) -> list[Candidate]:
        """An attribute that methods assign to is unknown, but the first call finds the constructor's."""
        if not self.symbols.has_state:
            return []
        faults = self._try(self.first._replace(is_new=True)).faults
        return _first_with_note(faults, "this is for a new instance")

    def _release_namesakes(self, harness: entry_points.Harness) -> None:
        """Where an optional argument takes the place of a size, an axis of that name may be either."""
        namesakes, optional = harness.constructor_names.namesakes, frozenset(self.symbols.optional)
        if optional <= harness.variant.absent:
            return
        if not (unused := {*namesakes.values()} - harness.sizes_in_use()):
            return
        variant = harness.variant._replace(absent=optional)
        with (
            self.checker.recorder.muting(),
            entry_points.Harness(
                self.checker, harness.cls, self.symbols, variant, is_annotated=True
            ) as plain,
        ):
            plain.build()
            replaced = unused & plain.sizes_in_use()
        for name in [name for name, size in namesakes.items() if size in replaced]:
            del namesakes[name]

    def _try(self, variant: Variant) -> EntryResult:
        function, promise = self.function, self.promise
        cls = function.method_of if entry_points.takes_instance(function) else None
        with entry_points.Harness(self.checker, cls, self.symbols, variant, is_annotated=True) as harness:
            start = harness.run.path.condition
            built = harness.build()
            self._release_namesakes(harness)
            if cls and function.code.name == "__init__":
                harness.receiver, harness.run.path.condition = Instance(harness.run.heap, cls), start
            recorder = self.checker.recorder
            noted, verdict = len(recorder.noted), harness.attempt(function, promise, Solution())
            for _ in range(limits.SOLVING_ROUNDS):
                if not verdict.next_solution:
                    break
                recorder.forget(noted)
                verdict = harness.attempt(function, promise, verdict.next_solution)
        return verdict._replace(candidates=built + verdict.candidates)


def _first_with_note(faults: list[Candidate], text: str) -> list[Candidate]:
    if not faults:
        return []
    finding = faults[0].finding
    return [faults[0]._replace(finding=finding._replace(notes=(*finding.notes, Note(finding.span, text))))]
