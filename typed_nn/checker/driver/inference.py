"""Checks an unannotated function, whose arguments' ranks are found by search.

Each run that asks about a rank (see `state/scenario`) is repeated with each answer in turn, so the runs form
a tree whose leaves cover all ranks. Code is at fault only if it fails in every leaf. That is judged for each
arm of a branch, since one arm may be meant for images and the other for sequences. So the search ends at the
first leaf that has no fault, which in correct code is most often the first of all.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from copy import copy
from typing import NamedTuple

from typed_nn.checker import limits
from typed_nn.checker.driver.entry_points import EntryResult, Harness
from typed_nn.checker.report import Note
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.path import Arms
from typed_nn.checker.state.scenario import Lessons, Question, Rank, Scenario, Suited
from typed_nn.checker.values.objects import Function
from typed_nn.shapes.axes import show_shape
from typed_nn.shapes.claims import Cond


class Outcome(NamedTuple):
    """One run. One that `raises` always ends in an exception, and its `progress` tells how far it got."""

    scenario: Scenario
    candidates: list[Candidate]
    requirements: list[Cond]
    raises: bool
    progress: int
    steps: int
    heeds_suspects: bool = False

    @property
    def failing(self) -> set[Arms]:
        faults = (
            one for one in self.candidates if one.stops_a_run or (self.heeds_suspects and one.is_suspect)
        )
        return {one.arms for one in faults} | ({()} if self.raises else set())

    @property
    def _findings(self) -> int:
        return sum(self.heeds_suspects or not one.is_suspect for one in self.candidates)

    def may_fail_for(self, argument: str) -> bool:
        """False where each fault was in an operator that got none of the argument's axes."""
        blames = self.scenario.blames
        return self.raises or len(blames) < self._findings or any(argument in one for one in blames)

    def progress_in(self, arms: Arms) -> int:
        faults = (one.progress for one in self.candidates if one.arms == arms and one.stops_a_run)
        return min(faults, default=self.progress)


def _is_within(arms: Arms, others: set[Arms]) -> bool:
    return any(arms[: len(other)] == other for other in others)


def _in_both(left: set[Arms], right: set[Arms]) -> set[Arms]:
    """An arm also fails where one around it does."""
    return {one for one in left if _is_within(one, right)} | {one for one in right if _is_within(one, left)}


def infer(harness: Harness, function: Function) -> EntryResult:
    run, checker = harness.run, harness.checker
    recorder, unspent = checker.recorder, copy(checker.budget)

    def attempt(scenario: Scenario) -> Outcome:
        scenario.is_forward = function.code.name == "forward"
        scenario.first_argument = "".join(function.code.parameters.positional[1:2])
        harness.scenario = scenario
        result = harness.attempt(function, function)
        raised = run.diagnostics.raised
        return Outcome(
            scenario,
            result.candidates,
            result.requirements,
            bool(raised),
            min(raised, default=run.progress),
            run.budget.steps + scenario.effort,
        )

    # Without arguments there is nothing to search for, so the first run is the one to show.
    parameters = function.code.parameters
    takes_arguments = parameters.names or parameters.vararg or parameters.kwarg
    with recorder.searching() if takes_arguments else nullcontext():
        search = _Search(attempt, checker.suited.get(function))
        suspects = search.suspects()
    if not search.best.failing:
        checker.suited[function] = search.result
    if takes_arguments and (recorder.observing or recorder.has_reveals):
        # Showing shapes must not cost findings, so this run spends a copy of the budget that the search had.
        budget, checker.budget = checker.budget, unspent
        try:
            attempt(search.replay())
        finally:
            checker.budget = budget
    return EntryResult(search.candidates() + suspects, search.best.requirements, None, ranks=search.ranks())


class _Search:
    """`attempt` runs the function in a scenario. Ranks that `suited` it before are tried first."""

    def __init__(self, attempt: Callable[[Scenario], Outcome], suited: Suited | None = None) -> None:
        self._attempt = attempt
        self._failing: set[Arms] = set()
        if suited:
            outcome = attempt(Scenario(suited.ranks, suited.lessons))
            if not (outcome.candidates or outcome.raises or outcome.scenario.questions):
                self._lessons, self._leaves, self._guessed = suited.lessons, [outcome], suited.guessed
                return
        self._lessons = Lessons()
        self._leaves, self._guessed = [], set()
        self._runs = self._steps = 0
        # Most faults only show that a guess was wrong, so at first only the arguments in them are varied.
        self._is_hasty, self._has_skipped = True, False
        self._failing = self._explore({}, 0, {()})
        self._is_hasty = False
        for stretch in range(0 if self._has_skipped else 1, limits.STRETCHES_TRIED):
            if self._failing and (not stretch or any(leaf.scenario.assumed_stretch for leaf in self._leaves)):
                self._runs = self._steps = 0
                self._failing = self._explore({}, stretch, self._failing)
        if () in self.best.failing:
            self._leaves = list(map(self._to_the_end, self._leaves))

    def _to_the_end(self, leaf: Outcome) -> Outcome:
        """A run that may be reported must show all its faults."""
        scenario = leaf.scenario
        if (
            scenario.was_stopped
            and not scenario.stretch
            and leaf.progress_in(()) == self.best.progress_in(())
        ):
            return self._attempt(Scenario(scenario.ranks, self._lessons))
        return leaf

    @property
    def _is_spent(self) -> bool:
        return self._runs >= limits.SCENARIOS or self._steps > limits.SEARCH_STEPS

    def _explore(self, ranks: Mapping[str, Rank], stretch: int, suspects: set[Arms]) -> set[Arms]:
        """Those of the suspects, or of the arms in them, that fail in each leaf below these ranks."""
        scenario = Scenario(ranks, self._lessons, stretch)
        scenario.stops_at_faults = True
        outcome = self._attempt(scenario)
        self._runs, self._steps = self._runs + 1, self._steps + outcome.steps
        questions = list(outcome.scenario.questions.values())
        is_settled = all(_is_within(arms, outcome.failing) for arms in suspects)
        if not questions or is_settled or self._is_spent:
            self._leaves.append(outcome)
            return _in_both(suspects, outcome.failing)
        # A guess waits until nothing else is open, since what the others bring may settle it.
        return self._answer(
            [one for one in questions if not one.is_guess] or questions, ranks, outcome, suspects
        )

    def _answer(
        self, questions: list[Question], ranks: Mapping[str, Rank], asking: Outcome, suspects: set[Arms]
    ) -> set[Arms]:
        """What fails in the asking run does so for any answer, so only other suspects need more than one."""
        if not questions:
            return self._explore(ranks, asking.scenario.stretch, suspects)
        question, *others = questions
        if question.is_guess:
            self._guessed.add(question.argument)
        first = len(self._leaves)
        for tried, rank in enumerate(question.answers):
            is_settled = all(_is_within(arms, asking.failing) for arms in suspects)
            if tried and (is_settled or self._is_spent):
                return _in_both(suspects, asking.failing)
            if (
                tried
                and self._is_hasty
                and not any(one.may_fail_for(question.argument) for one in self._leaves[first:])
            ):
                self._has_skipped = True
                break
            suspects = self._answer(others, {**ranks, question.argument: rank}, asking, suspects)
        return suspects

    @property
    def best(self) -> Outcome:
        """The likeliest of the runs that got furthest."""
        leaves = (leaf for leaf in self._leaves if not leaf.scenario.stretch)
        return max(
            leaves,
            key=lambda leaf: (leaf.progress_in(()) if () in leaf.failing else 10**9, -len(leaf.failing)),
        )

    @property
    def result(self) -> Suited:
        return Suited(self.best.scenario.ranks, self._lessons, self._guessed)

    def replay(self) -> Scenario:
        """The best run again, with the names and sizes that it found for the arguments."""
        scenario = self.best.scenario
        return Scenario(scenario.ranks, self._lessons, pinned={} if self.best.failing else scenario.pinned)

    def ranks(self) -> tuple[str, ...]:
        """The ranks that the best run took, as requirements."""
        return tuple(
            f"{argument}.dim() {'>=' if rank.is_open else '=='} {rank.least}"
            + " (assumed)" * (argument in self._guessed)
            for argument, rank in self.best.scenario.ranks.items()
            if not rank.is_open or rank.least > 1
        )

    def candidates(self) -> list[Candidate]:
        """For each arm that always fails, the faults of the run that got furthest in it."""
        found = [one for one in self.best.candidates if not one.stops_a_run and not one.is_suspect]
        for arms in self._failing:
            leaves = [leaf for leaf in self._leaves if arms in leaf.failing and not leaf.scenario.stretch]
            if leaves and (len(self._leaves) == 1 or not _is_within(arms, self._failing - {arms})):
                leaf = max(leaves, key=lambda leaf: leaf.progress_in(arms))
                faults = (one for one in leaf.candidates if one.arms == arms and not one.is_suspect)
                found += [_with_inputs(one, leaf) for one in faults]
        return sorted(found, key=lambda one: one.finding.span)

    def suspects(self) -> list[Candidate]:
        """Those of the best run. Where that rests on a guess, every other rank must have a finding too."""
        best = self.best
        found = [_with_inputs(one, best) for one in best.candidates if one.is_suspect]
        if not found or not self._guessed:
            return found
        wider = _Search(lambda scenario: self._attempt(scenario)._replace(heeds_suspects=True))
        return [one for one in found if _is_within(one.arms, wider._failing)]


def _with_inputs(candidate: Candidate, outcome: Outcome) -> Candidate:
    finding, scenario = candidate.finding, outcome.scenario
    inputs = [
        f"{argument}: {show_shape(tensor.shape)}"
        for argument, tensor in scenario.tensors.items()
        if tensor.rank is not None
    ]
    if not inputs:
        return candidate
    others = "; no other number of axes works" if candidate.stops_a_run else ""
    note = Note(finding.span, f"this is for {', '.join(inputs)}{others}")
    return candidate._replace(finding=finding._replace(notes=(*finding.notes, note)))
