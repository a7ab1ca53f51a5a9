"""Checks one function or method by itself, on symbolic arguments.

A `Harness` is a run with an instance built from symbolic arguments. Attributes that other methods assign to
are then havocked, since a caller may have run those first. Each method is run from that state, and its writes
are undone before the next.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from typed_nn.checker import limits
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations import (
    contracts,
    declarations,
    generics,
    signatures,
    symbolic_objects,
)
from typed_nn.checker.evaluator.annotations.integer_uses import IntegerUses
from typed_nn.checker.evaluator.annotations.symbolic_inputs import InputBuilder, InputSymbols, Variant
from typed_nn.checker.evaluator.calls import calls, havoc, side_effects
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.library.torch import module_tree, nn_module
from typed_nn.checker.limits import Policy
from typed_nn.checker.source import mutations
from typed_nn.checker.source.function_code import Code
from typed_nn.checker.source.mutations import Change
from typed_nn.checker.source.parsing import line_count
from typed_nn.checker.state.budget import FileBudget
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.frames import Contract, Frame
from typed_nn.checker.state.importer import Importer
from typed_nn.checker.state.join_points import DEAD
from typed_nn.checker.state.path import POSSIBLE, PathEnded
from typed_nn.checker.state.promises import Solution
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.run import Run
from typed_nn.checker.state.scenario import Restart, Scenario, Suited
from typed_nn.checker.state.ties import symbols_of
from typed_nn.checker.values.objects import (
    CONTENTS,
    MISSING,
    OPEN,
    Class,
    Function,
    Instance,
    Module,
    Obj,
    Scope,
    Value,
)
from typed_nn.rules.basics import sizes_in
from typed_nn.rules.matching import Bindings
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Tensor, Unknown, unknown_tensor
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.sizes import Role, Symbol

_CONSTRUCTING = ("__init__", "__post_init__", "__new__")


class EntryResult(NamedTuple):
    candidates: list[Candidate]
    requirements: list[Cond]
    next_solution: Solution | None  # With it, another pass would judge what this one could not.
    breaks_promise: bool = False
    is_complete: bool = True  # No need went unchecked.
    squeezed: tuple[Symbol, ...] = ()  # First axes that a `squeeze()` would drop if they were 1.

    ranks: tuple[str, ...] = ()  # Those that were inferred, as requirements.

    @property
    def faults(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.is_fault]


def _decorators(function: Function) -> set[str]:
    return {getattr(node, "id", "") for node in getattr(function.code.node, "decorator_list", ())}


def takes_instance(function: Function) -> bool:
    is_static = not _decorators(function).isdisjoint({"staticmethod", "classmethod"})
    is_special = function.code.name in ("__new__", "__init_subclass__", "__class_getitem__")
    return (
        bool(function.method_of and function.code.parameters.positional) and not is_static and not is_special
    )


class Harness:
    """A run with the instance built, on which methods are tried one after another."""

    def __init__(
        self,
        checker: EntryChecker,
        cls: Class | None,
        symbols: InputSymbols,
        variant: Variant,
        is_annotated: bool,
    ):
        self.run = run = Run(checker.importer, checker.module, checker.recorder)
        run.path.infers = not is_annotated
        self.checker = checker
        self.cls, self.symbols, self.variant, self.is_annotated = cls, symbols, variant, is_annotated
        self.receiver: Value = None
        self.scenario: Scenario | None = None
        self.at_end: Callable[[], None] | None = None  # Sees the state that a function leaves.
        self.constructor_names = run.judge.names

    def __enter__(self) -> Harness:
        return self

    def __exit__(self, *error: object) -> None:
        self.run.heap.release()
        self.checker.imported.update(self.run.imports.loaded)

    def _policy(self, *, takes_arguments: bool) -> Policy:
        is_known = (
            not takes_arguments
            or self.is_annotated
            or (self.variant.uses_defaults and not self.variant.is_part)
        )
        return limits.KNOWN_INPUTS if is_known else limits.UNKNOWN_INPUTS

    def build(self) -> list[Candidate]:
        if self.cls is None:
            return []
        with self.checker.budget.entry_point(self.run.budget, self._policy(takes_arguments=True), 0):
            return self._build(self.cls)

    def _build(self, cls: Class) -> list[Candidate]:
        run = self.run
        run.budget.spend(len(cls.store) >> 2)
        builder = InputBuilder(run, Bindings(), self.symbols, self.variant, Role.CONSTRUCTOR)
        builder.builds_objects = self.is_annotated
        try:
            self.receiver = symbolic_objects.construct(builder, cls)
            if isinstance(self.receiver, Instance):
                self._name_type_variables(self.receiver)
                self._check_attributes(self.receiver)
        except PathEnded:
            self.receiver = Unknown()
        found = [*run.diagnostics.candidates, *hooks.late_findings.gather(run)]
        if isinstance(self.receiver, Unknown):
            self.receiver = Instance(run.heap, cls)
            self.receiver.store[OPEN] = run.unknown(Cause.RAISES, f"`{cls.name}` could not be built")
        self._as_callers_leave_it(cls)
        return found

    def adopt(self, instance: Instance) -> None:
        """Try methods on an instance that another run has built."""
        self.receiver = instance
        self.run.budget.lift()
        self._as_callers_leave_it(instance.cls)

    def _as_callers_leave_it(self, cls: Class) -> None:
        run = self.run
        methods = list(self._later_methods(cls))
        changes = [change for method in methods for change in method.changes_to_receiver]
        run.budget.spend(len(changes) >> 2)
        if self.variant.uses_defaults and not self.is_annotated:
            changes = [change for change in changes if not self._is_ready_as_built(change)]
        sized = [change for change in changes if change.rebinds and self._is_sized_state(change.path)]
        self.symbols.has_state = bool(sized)
        havoc.changed_elsewhere(
            run, self.receiver, (one for one in changes if not self.variant.is_new or one not in sized)
        )
        nn_module.placed_anywhere(run, self.receiver, self.variant.training)
        self._forget_placeholders(methods)

    def _forget_placeholders(self, methods: list[Code]) -> None:
        """An empty weight waits to be filled. So may one of a single element, through `p.data = ...`."""
        aliased = (one for method in methods for one in method.changes)
        fills_alias = any(one.path[1:] == ("data",) and one.rebinds and not one.augments for one in aliased)
        for tensor in self._tensors():
            if tensor.role and (0 in tensor.shape or (fills_alias and {*tensor.shape} <= {1})):
                why = self.run.reason(Cause.HAVOC, "a parameter or buffer that waits to be filled")
                self.run.versions.replace(tensor, unknown_tensor(why=why))

    def _tensors(self) -> list[Tensor]:
        below = module_tree.walk(self.run, self.receiver) if module_tree.is_module(self.receiver) else ()
        return [value for _, value, _ in below if isinstance(value, Tensor)]

    def sizes_in_use(self) -> set[Symbol]:
        """Those that the instance's tensors have."""
        sizes = (size for tensor in self._tensors() for size in sizes_in(tensor.shape))
        return {symbol for size in sizes for symbol in symbols_of(size)}

    def set_training(self, training: bool | None) -> None:
        """Change from either mode to one, or from one to the other. The instance need not be built again."""
        if training != self.variant.training:
            self.variant = self.variant._replace(training=training)
            self.run.budget.lift()
            nn_module.set_training(self.run, self.receiver, training)

    def shapes_depend_on_mode(self) -> bool:
        """Whether, since this was last asked, training and evaluation have given different shapes."""
        tests, self.run.path.shape_tests = self.run.path.shape_tests, set()
        mode = self.receiver.store.get("training") if isinstance(self.receiver, Instance) else None
        return isinstance(mode, Unknown) and mode in tests

    def _is_ready_as_built(self, change: Change) -> bool:
        """Whether a flag or a real layer is replaced. `None` or an empty layer may be waiting for that."""
        value = next(iter(side_effects.reached(self.receiver, change.path)), None)
        if isinstance(value, Instance) and value.cls.is_layer:
            is_empty = CONTENTS in value.store and not module_tree.contents(self.run, value)
            return change.rebinds and not is_empty and value.cls.name != "Identity"
        return isinstance(value, bool | str)

    def _is_sized_state(self, path: tuple[str, ...]) -> bool:
        """Whether an attribute starts as a tensor of the constructor's sizes, and not as a stand-in."""
        value = self.receiver.store.get(path[0]) if isinstance(self.receiver, Obj) else None
        return isinstance(value, Tensor) and bool(value.shape) and {0, 1}.isdisjoint(value.shape)

    def _check_attributes(self, instance: Instance) -> None:
        """Where one is unlike its annotation, callers go by the methods' signatures, and so stay quiet."""
        failures = self.run.diagnostics.faults
        declarations.check_attributes(self.run, instance)
        if self.run.diagnostics.faults > failures:
            methods = filter(None, map(attributes.function_of, instance.cls.store.values()))
            self.checker.recorder.faulty.update(method.qualified_name for method in methods)

    def _name_type_variables(self, instance: Instance) -> None:
        """An abstract class leaves its type variables to its heirs, so it is checked for all their sizes."""
        cls = instance.cls
        methods = map(attributes.function_of, cls.store.values() if cls.type_variables else ())
        if any(method and method.code.is_placeholder for method in methods):
            bindings = Bindings()
            bindings.sizes = {name: self.symbols.symbol(name, Role.TYPEVAR) for name in cls.type_variables}
            generics.remember(self.run, instance, cls, bindings)

    def _later_methods(self, cls: Class) -> Iterator[Code]:
        executed = self.run.state(calls.Executed)
        for base in cls.mro:
            for value in base.store.values() if not base.module.stub else ():
                method = attributes.function_of(getattr(value, "setter", None) or value)
                if method and method.code not in executed and method.code.name not in _CONSTRUCTING:
                    yield method.code

    def attempt(self, function: Function, promise: Function, solution: Solution | None = None) -> EntryResult:
        """Run a function on arguments made from the signature of `promise`, and take its changes back."""
        run = self.run
        mark, path = run.heap.mark(), run.path.condition
        run.begin_entry_point(self.scenario)
        takes_arguments = bool(function.code.parameters.names or function.code.parameters.kwarg)
        judge = run.judge
        judge.names.inherit(self.constructor_names)
        judge.promises.solution = solution
        with self.checker.budget.entry_point(
            run.budget, self._policy(takes_arguments=takes_arguments), line_count(function.code.node)
        ):
            requirements = self._run_body(function, promise, solution or Solution())
        next_solution = judge.promises.next_solution()
        found = [*run.diagnostics.candidates, *hooks.late_findings.gather(run)]
        if self.at_end and not (self.scenario and self.scenario.questions):
            self.at_end()
        run.heap.undo(mark)
        run.path.condition, run.path.exits, run.path.arms = path, [], ()
        run.diagnostics.withheld.clear()
        return EntryResult(
            found,
            requirements,
            next_solution,
            judge.broken_promises > 0,
            not judge.unchecked,
            tuple(judge.squeezed),
        )

    def _run_body(self, function: Function, promise: Function, solution: Solution) -> list[Cond]:
        """What the body requires on every way to its end."""
        run, judge = self.run, self.run.judge
        try:
            frame = self._frame(function, promise)
            for tie in solution.on_every_path:
                judge.assume(tie.claim)
            for claim in self.variant.given:
                judge.assume(claim)
            judge.mode = "all" if frame.contract else "any"
            if self.variant.uses_defaults and frame.contract:
                run.path.doubt = POSSIBLE  # What the signature promises is judged for all arguments.
            returned = calls.run_body(run, frame) is not DEAD
        except PathEnded:
            returned = False
        except Restart:
            return []
        if not returned:
            run.diagnostics.raised.append(run.progress)
        return [claim for claim in judge.requirements if returned and run.path.facts.decide(claim)]

    def _frame(self, function: Function, promise: Function) -> Frame:
        run, variables = self.run, dict[Value, Value]()
        if promise.code.parameters.positional and (self.cls or "classmethod" in _decorators(function)):
            variables[promise.code.parameters.positional[0]] = (
                self.receiver if self.cls else function.method_of
            )
        signature = signatures.signature_of(run, promise)
        bindings = contracts.bindings_for(run, promise, variables, self.receiver)
        builder = InputBuilder(run, bindings, self.symbols, self.variant)
        builder.builds_objects = builder.spells_out_ellipsis = signature.has_shapes
        builder.arguments(promise, variables)
        if self.variant.absent:
            run.judge.names.unanchored = signatures.optional_names(signature, promise)
        contracts.remember_type_arguments(run, promise, self.receiver, bindings)
        own = dict(variables)
        if promise is not function:
            own = {
                name: Unknown()
                for name in (
                    *function.code.parameters.names,
                    function.code.parameters.vararg,
                    function.code.parameters.kwarg,
                )
            }
            own.update(
                zip(
                    function.code.parameters.positional,
                    map(variables.get, promise.code.parameters.positional),
                    strict=False,
                )
            )
        frame = Frame(function.module, Scope(run.heap, own, function.scope), function)
        frame.receiver = self.receiver
        if signature.has_shapes:
            frame.contract = Contract(signature, bindings, run.diagnostics.faults)
            frame.contract.is_being_proved = True
        return frame


class EntryChecker:
    """Checks the functions of one module."""

    def __init__(self, importer: Importer, module: Module, recorder: Recorder) -> None:
        self.importer = importer
        self.module = module
        self.recorder = recorder
        self.imported: dict[Module, None] = {}
        self.budget = FileBudget()
        self.uses = IntegerUses()
        self.suited: dict[Function, Suited] = {}
        # The models whose `forward` was checked, by their line.
        self.built: set[tuple[ast.AST, Class]] = set()

    def harness(self, cls: Class | None) -> Harness:
        """A harness for functions that promise nothing."""
        return Harness(self, cls, InputSymbols(self.uses), Variant(), is_annotated=False)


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
    names = [*code.parameters.names, *filter(None, (code.parameters.vararg, code.parameters.kwarg))]
    names += [
        change.path[0] for change in mutations.changes(inner) if change.rebinds and len(change.path) == 1
    ]
    return [node for node in inner if isinstance(node, (*defining, ast.Import, ast.ImportFrom))], names


def modes(function: Function) -> tuple[bool | None, ...]:
    """A function that asks whether it is training is tried both ways."""
    return (True, False) if function.code.reads_attribute("training") else (None,)
