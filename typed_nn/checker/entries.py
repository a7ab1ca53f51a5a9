"""Checks one function or method by itself, on symbolic arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from typed_nn.checker import (
    attributes,
    calls,
    contracts,
    declarations,
    findings,
    generics,
    mutations,
    proofs,
    signatures,
    suspects,
    unfollowed,
)
from typed_nn.checker.budget import Budget, FileBudget
from typed_nn.checker.contracts import Contract
from typed_nn.checker.findings import Candidate
from typed_nn.checker.heap import MISSING, OPEN, Obj, Value
from typed_nn.checker.imports import Importer
from typed_nn.checker.join_points import DEAD
from typed_nn.checker.judge import Judge
from typed_nn.checker.library import nn_module
from typed_nn.checker.mutations import Change
from typed_nn.checker.objects import Class, Function, Instance, Module, Scope
from typed_nn.checker.parsing import line_count
from typed_nn.checker.recorder import Recorder
from typed_nn.checker.run import Frame, PathEnded, Run
from typed_nn.checker.samples import Sampler, Survey, Variant
from typed_nn.rules.matching import Bindings
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.claims import Cond, eq
from typed_nn.shapes.sizes import Dim, Role, Symbol

_CONSTRUCTING = ("__init__", "__post_init__", "__new__")


class Verdict(NamedTuple):
    candidates: list[Candidate]
    requirements: list[Cond]
    ties: dict[Symbol, Dim]
    breaks_promise: bool = False
    is_complete: bool = True  # No need went unchecked.
    squeezed: tuple[Symbol, ...] = ()  # First axes that a `squeeze()` would drop if they were 1.

    @property
    def faults(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.finding.code != "shape-unknown"]


def forget_changed(run: Run, root: Value, changes: Iterable[Change]) -> None:
    """Make unknown what the changes touch. Their paths start at an entry of `root`."""
    for path, rebinds in changes:
        owner = root
        for name in path[:-1] if rebinds else path:
            owner = owner.store.get(name) if isinstance(owner, Obj) else None
        reason = f"`{'.'.join(path)}` is changed elsewhere"
        if not rebinds:
            unfollowed.forget(run, owner, reason)
        elif isinstance(owner, Obj) and not isinstance(owner.store.get(path[-1]), Function | Class):
            run.heap.write(owner, path[-1], Unknown(reason))


def _decorators(function: Function) -> set[str]:
    return {getattr(node, "id", "") for node in getattr(function.code.node, "decorator_list", ())}


def takes_instance(function: Function) -> bool:
    is_static = not _decorators(function).isdisjoint({"staticmethod", "classmethod"})
    is_special = function.code.name in ("__new__", "__init_subclass__", "__class_getitem__")
    return bool(function.method_of and function.code.positional) and not is_static and not is_special


class Stage:
    """A run with the instance built, on which methods are tried one after another."""

    def __init__(
        self, examiner: Examiner, cls: Class | None, survey: Survey, variant: Variant, promising: bool
    ):
        self.run = run = Run(examiner.importer, examiner.module, examiner.recorder)
        self.examiner = examiner
        self.cls, self.survey, self.variant, self.promising = cls, survey, variant, promising
        self.receiver: Value = None
        self.constructor_names = run.judge.names
        run.entered = set()

    def __enter__(self) -> Stage:
        return self

    def __exit__(self, *error: object) -> None:
        self.run.heap.release()
        self.examiner.met.update(self.run.met)

    def build(self) -> list[Candidate]:
        if self.cls is None:
            return []
        with self.examiner.budget.grant(0, is_blind=not self.promising) as self.run.budget:
            return self._build(self.cls)

    def _build(self, cls: Class) -> list[Candidate]:
        run = self.run
        run.budget.spend(len(cls.store) >> 2)
        sampler = Sampler(run, Bindings(), self.survey, self.variant, Role.CONSTRUCTOR)
        sampler.builds_objects = self.promising
        try:
            self.receiver = sampler.construct(cls)
            if isinstance(self.receiver, Instance):
                self._name_type_variables(self.receiver)
                self._hold_attributes(self.receiver)
        except PathEnded:
            self.receiver = Unknown()
        found = [*run.candidates, *suspects.stale_sizes(run)]
        if isinstance(self.receiver, Unknown):
            self.receiver = Instance(run.heap, cls)
            self.receiver.store[OPEN] = Unknown(f"`{cls.name}` could not be built")
        changes = list(self._later_changes(cls))
        run.budget.spend(len(changes) >> 2)
        sized = [change for change in changes if change.rebinds and self._is_sized_state(change.path)]
        self.survey.has_state = bool(sized)
        forget_changed(
            run, self.receiver, (one for one in changes if not self.variant.is_new or one not in sized)
        )
        nn_module.placed_anywhere(run, self.receiver, self.variant.training)
        return found

    def set_training(self, training: bool | None) -> None:
        """Change from either mode to one, or from one to the other. The instance need not be built again."""
        if training != self.variant.training:
            self.variant = self.variant._replace(training=training)
            self.run.budget = Budget.unlimited()
            nn_module.set_training(self.run, self.receiver, training)

    def _is_sized_state(self, path: tuple[str, ...]) -> bool:
        """Whether an attribute starts as a tensor of the constructor's sizes, and not as a stand-in."""
        value = (
            self.receiver.store.get(path[0]) if isinstance(self.receiver, Obj) and len(path) == 1 else None
        )
        return isinstance(value, Tensor) and bool(value.shape) and {0, 1}.isdisjoint(value.shape)

    def _hold_attributes(self, instance: Instance) -> None:
        """Where one is unlike its annotation, callers go by the methods' signatures, and so stay quiet."""
        failures = self.run.failures
        declarations.hold_attributes(self.run, instance)
        if self.run.failures > failures:
            methods = filter(None, map(attributes.function_of, instance.cls.store.values()))
            self.examiner.recorder.faulty.update(map(findings.qualified_name, methods))

    def _name_type_variables(self, instance: Instance) -> None:
        """An abstract class leaves its type variables to its heirs, so it is checked for all their sizes."""
        cls = instance.cls
        methods = map(attributes.function_of, cls.store.values() if cls.type_variables else ())
        if any(method and method.code.is_placeholder for method in methods):
            bindings = Bindings()
            bindings.sizes = {name: self.survey.symbol(name, Role.TYPEVAR) for name in cls.type_variables}
            generics.remember(self.run, instance, cls, bindings)

    def _later_changes(self, cls: Class) -> Iterator[Change]:
        assert self.run.entered is not None
        for base in cls.mro:
            for value in base.store.values() if not base.module.stub else ():
                method = attributes.function_of(getattr(value, "setter", None) or value)
                if method and method.code not in self.run.entered and method.code.name not in _CONSTRUCTING:
                    yield from method.code.changes_to_receiver

    def attempt(
        self, function: Function, promise: Function, ties: dict[Symbol, Dim], *, gathering: bool = False
    ) -> Verdict:
        """Run a function on arguments made from the signature of `promise`, and take its changes back."""
        run = self.run
        mark, path = run.heap.mark(), run.path
        run.judge, run.candidates, run.resized = Judge(run), [], {}
        takes_arguments = bool(function.code.parameters or function.code.kwarg)
        is_blind = takes_arguments and not self.promising
        judge = run.judge
        judge.names.inherit(self.constructor_names)
        judge.only_gathers_ties = gathering
        with self.examiner.budget.grant(line_count(function.code.node), is_blind=is_blind) as run.budget:
            requirements = self._run_body(function, promise, ties)
        found = [*run.candidates, *suspects.stale_sizes(run)]
        run.heap.undo(mark)
        run.path = path
        return Verdict(
            found,
            requirements,
            judge.names.sure_ties,
            judge.broken_promises > 0,
            not judge.unchecked,
            tuple(judge.squeezed),
        )

    def _run_body(self, function: Function, promise: Function, ties: dict[Symbol, Dim]) -> list[Cond]:
        """What the body requires on every way to its end."""
        run, judge = self.run, self.run.judge
        try:
            frame = self._frame(function, promise)
            for name, size in ties.items():
                if judge.assume(eq(name, size)):
                    judge.names.tie(name, size)
            for claim in self.variant.given:
                judge.assume(claim)
            judge.stance = "all" if frame.contract else "any"
            returned = calls.run_body(run, frame) is not DEAD
        except PathEnded:
            return []
        return [claim for claim in judge.requirements if returned and run.facts.decide(claim)]

    def gather_ties(self, function: Function, promise: Function) -> dict[Symbol, Dim]:
        with self.examiner.recorder.muting():
            return self.attempt(function, promise, {}, gathering=True).ties

    def _frame(self, function: Function, promise: Function) -> Frame:
        run, variables = self.run, dict[Any, Value]()
        if promise.code.positional and (self.cls or "classmethod" in _decorators(function)):
            variables[promise.code.positional[0]] = self.receiver if self.cls else function.method_of
        signature = signatures.signature_of(run, promise)
        bindings = contracts.bindings_for(run, promise, variables, self.receiver)
        sampler = Sampler(run, bindings, self.survey, self.variant)
        sampler.builds_objects = sampler.spells_out_ellipsis = signature.has_shapes
        sampler.arguments(promise, variables)
        if self.variant.absent:
            run.judge.names.unanchored = signature.optional_names(promise)
        contracts.remember_type_arguments(run, promise, self.receiver, bindings)
        own = dict(variables)
        if promise is not function:
            own = {
                name: Unknown()
                for name in (*function.code.parameters, function.code.vararg, function.code.kwarg)
            }
            own.update(
                zip(function.code.positional, map(variables.get, promise.code.positional), strict=False)
            )
        frame = Frame(function.module, Scope(run.heap, own, function.scope), function)
        frame.receiver = self.receiver
        if signature.has_shapes:
            frame.contract = Contract(run, signature, bindings)
            frame.contract.is_under_check = True
        return frame


class Examiner:
    """Checks the functions of one module."""

    def __init__(self, importer: Importer, module: Module, recorder: Recorder) -> None:
        self.importer = importer
        self.module = module
        self.recorder = recorder
        self.met: dict[Module, None] = {}
        self.budget = FileBudget()

    def stage(self, cls: Class | None) -> Stage:
        """A stage for functions that promise nothing."""
        return Stage(self, cls, Survey(), Variant(), promising=False)

    def modes(self, function: Function) -> tuple[bool | None, ...]:
        """A function that asks whether it is training is tried both ways."""
        node = function.code.node
        lines = function.module.lines[node.lineno - 1 : node.end_lineno]
        return (True, False) if any(".training" in line for line in lines) else (None,)

    def prove(self, function: Function, promise: Function) -> Verdict:
        return proofs.Proof(self, function, promise).verdict()


def inherited_promise(run: Run, function: Function) -> Function | None:
    """The abstract method with shapes that a method implements, if any."""
    for base in function.method_of.mro[1:] if function.method_of and takes_instance(function) else ():
        declared = attributes.function_of(base.store.get(function.code.name, MISSING))
        if declared and declared.code.is_placeholder and not base.module.stub:
            return declared if signatures.signature_of(run, declared).has_shapes else None
    return None


def nested_definitions(function: Function) -> tuple[list[ast.stmt], list[str]]:
    """The imports and definitions in a function's body, and the names of its other variables."""
    inner = list(mutations.statements_in(function.code.body, into_definitions=False))
    defining = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    if not any(isinstance(node, defining) for node in inner):
        return [], []
    code = function.code
    names = [*code.parameters, *filter(None, (code.vararg, code.kwarg))]
    names += [
        change.path[0] for change in mutations.changes(inner) if change.rebinds and len(change.path) == 1
    ]
    return [node for node in inner if isinstance(node, (*defining, ast.Import, ast.ImportFrom))], names
