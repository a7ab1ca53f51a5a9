"""Checks one file: its top level, then each function and method by itself.

Each top-level statement and each definition is an entry point, with a budget of its own. The top level runs
first, and notes the definitions that it makes. A function with shape annotations is then proved for all
sizes. Any other is run on unknown arguments, unless the top level has called it already. Whatever goes wrong
in one entry point, the others are still checked.

Up to there the command line and the files are unknown, since callers change them together. The file's runs
and models come after, and add what they find.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import takewhile

from typed_nn.checker import limits
from typed_nn.checker.commands import Plan, default_command
from typed_nn.checker.diagnostics import verdicts
from typed_nn.checker.driver import entry_points, inference, proofs, tallies, unused_models
from typed_nn.checker.driver.entry_points import EntryChecker, Harness
from typed_nn.checker.driver.runs import Runs
from typed_nn.checker.driver.top_level import TopLevel, internal_error, is_main_block, with_imports
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations import hints, signatures
from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.evaluator.calls.instances import Built
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.library import testing
from typed_nn.checker.library.outside.asking import FirstPass
from typed_nn.checker.report import Failure, Finding, Report, Requirements, Span
from typed_nn.checker.source import mutations
from typed_nn.checker.source.excerpts import span_of
from typed_nn.checker.source.parsing import SourceError
from typed_nn.checker.source.sources import Location
from typed_nn.checker.state import flow
from typed_nn.checker.state.budget import FileBudget
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.importer import Importer
from typed_nn.checker.state.path import CERTAIN
from typed_nn.checker.state.recorder import Inputs, Recorder
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Class, Function, Module, Scope, keyed
from typed_nn.rules.reasons import Cause
from typed_nn.shapes import witnesses
from typed_nn.shapes.claims import Cond


def check_file(importer: Importer, plan: Plan, path: str, observing: bool, coverage: bool) -> Report:
    try:
        return _check_file(partial(FileCheck, importer, plan, path, observing, coverage))
    except Exception as error:  # One that arose outside every entry point.
        return Report(path, failures=(internal_error(Span(path, 1, 0, 1, 0), error),), reads=(path,))


def _check_file(start: Callable[[], FileCheck]) -> Report:
    first = start()
    report = first.report()
    faults = sum(finding.code != "shape-unknown" for finding in report.findings)
    if faults < 2 or first.recorder.faulty.isdisjoint(first.recorder.trusted):
        return report
    # A caller that was checked before its faulty callee may only have met the consequences.
    second = start()
    second.recorder.faulty = first.recorder.faulty
    return second.report()


def _acts(statement: ast.stmt) -> bool:
    """A file that only imports the program's settings, and defines things, is no script."""
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return is_call or isinstance(statement, ast.For | ast.While | ast.With) or is_main_block(statement)


class FileCheck:
    def __init__(self, importer: Importer, plan: Plan, path: str, observing: bool, coverage: bool) -> None:
        folder = os.path.dirname(path) if os.path.basename(path) == "__init__.py" else None
        self.importer = importer
        # The file gets a module of its own, as a script does, so its importers see no trace of the check.
        self.module = Module(importer.sources.module_name(path), path, Location(path, folder, False))
        self.module.reads.add(path)
        self.recorder = Recorder(self.module, observing)
        self.checker = EntryChecker(importer, self.module, self.recorder)
        self.run = Run(importer, self.module, self.recorder)
        self.module.imported = self.run.imports.loaded
        self.top_level = TopLevel(self.run, self.recorder, self.checker.budget, limits.KNOWN_INPUTS)
        self.requirements: dict[Function, list[Cond]] = {}
        self.commands = [command for command in plan.commands if command.script == path]
        self.module.needs_run = bool(self.commands)
        self.plan = plan
        self.wants_coverage = coverage or observing
        self.with_defaults: list[Class | Function] = []

    def report(self) -> Report:
        path = self.module.path
        try:
            tree = imports.read_module(self.importer, self.module)
        except SourceError as error:
            return Report(
                path, failures=(Failure(Span(path, error.line, 0, error.line, 0), str(error)),), reads=(path,)
            )
        imported = self.importer.relevance.all_imports(path)
        is_named = self.commands or any(model.path == path for model in self.plan.models)
        if not imported.tensors and not self.importer.has_user_stubs and not is_named:
            markers, missing_marker = self.importer.sources.package_markers(path)
            reads, absent = sorted({*imported.files, *markers}), sorted({*imported.absent, missing_marker})
            return Report(path, reads=tuple(reads), absent=tuple(absent))
        return self._report_on(tree)

    def _report_on(self, tree: ast.Module) -> Report:
        path, recorder = self.module.path, self.recorder
        try:
            self._check_top_level(tree)
            needs_run = self.module.needs_run or (recorder.tally.shows_tensors and self._imports_need_run())
            self._check_definitions()
            self._check_as_built(tree)
            found = self._decide([])
        finally:
            self.run.heap.release()
        recorder.inputs = Inputs.CALLER
        runs = Runs(self.importer, self.plan.root, recorder, tree, found, self._decide)
        for command in self.commands or [default_command(path)] * needs_run:
            runs.follow(command)
        for model in self.plan.models:
            if model.path == path:
                runs.call(model)
        for command in self.plan.commands if recorder.observing else ():
            if command.script != path:
                runs.watch(command)
        reads, absent = self._dependencies(runs.modules)
        report = Report(
            path,
            tuple(sorted(runs.findings, key=lambda finding: (finding.span, finding.code))),
            recorder.reveals(),
            (),
            tuple(sorted(recorder.requirements)),
            tuple(dict.fromkeys(recorder.failures)),
            reads=reads,
            absent=absent,
            notices=tuple(dict.fromkeys(runs.notices)),
        )
        if not self.wants_coverage:
            return report
        return tallies.with_coverage(report, self.importer, recorder, tree, self.plan)

    def _imports_need_run(self) -> bool:
        return any(module.needs_run for module in with_imports([self.module]))

    def _decide(self, of_run: list[Candidate]) -> list[Finding]:
        return verdicts.decide([*self.recorder.candidates, *of_run], self._requirements_of)

    def _check_top_level(self, tree: ast.Module) -> None:
        run, main_blocks = (
            self.run,
            [one for one in tree.body if isinstance(one, ast.If) and is_main_block(one)],
        )
        run.state(FirstPass).is_under_way = True
        for statement in tree.body:
            self.top_level.follow(statement, partial(self._run_statement, statement))
        run.state(FirstPass).is_under_way = False
        self.recorder.candidates += [*run.diagnostics.candidates, *hooks.late_findings.gather(run)]
        run.budget.lift()
        havoc.changed_elsewhere(run, self.module, mutations.changes_to_globals(tree, main_blocks))

    def _run_statement(self, statement: ast.stmt) -> None:
        """What a run will follow again gets few steps here. An import may be what asks for the run."""
        if _acts(statement) and not self.module.needs_run:
            self.module.needs_run = self._imports_need_run()
        if self.module.needs_run:
            self.run.budget.cap(limits.BEFORE_RUN)
        if isinstance(statement, ast.If) and is_main_block(statement):
            self._run_main_block(statement)
        else:
            imports.run_top_level(self.run, [statement])

    def _run_main_block(self, block: ast.If) -> None:
        """The functions are then checked in a state that covers both running the file and importing it."""
        run, forks = self.run, self.run.path.forks

        def as_script() -> None:
            run.path.forks = forks
            try:
                imports.run_top_level(run, block.body)
            finally:
                run.path.forks = forks + 1

        flow.explore(
            run,
            [
                (lambda: CERTAIN, as_script),
                (lambda: CERTAIN, partial(imports.run_top_level, run, block.orelse)),
            ],
        )

    def _check_definitions(self) -> None:
        recorder = self.recorder
        already_run, recorder.inputs = set(recorder.called), Inputs.SYMBOLS
        while recorder.definitions:
            batch, recorder.definitions = list(recorder.definitions.values()), {}
            methods: dict[Class, list[Function]] = {value: [] for value in batch if isinstance(value, Class)}
            for function in (value for value in batch if isinstance(value, Function)):
                node = function.code.node
                self.top_level.confined(
                    node, partial(self._check_function, function, node in already_run, methods)
                )
            for cls, plain in methods.items():
                self.top_level.confined(cls.node or ast.Pass(), partial(self._check_class, cls, plain))

    def _check_function(
        self, function: Function, already_run: bool, methods: dict[Class, list[Function]]
    ) -> None:
        """One that promises nothing is not checked again if the file's own code has called it."""
        if testing.is_marked_to_fail(self.run, function):
            return
        self._define_nested(function)
        has_shapes = signatures.signature_of(self.run, function).has_shapes
        if function.code.is_placeholder:
            return
        inherited = entry_points.inherited_promise(self.run, function)
        if inherited:
            self.recorder.candidates += proofs.prove(self.checker, function, inherited).candidates
        if has_shapes:
            verdict = proofs.prove(self.checker, function, function)
            self.requirements[function] = verdict.requirements
            name = function.qualified_name
            if any(one.finding.function == name and one.is_fault for one in verdict.candidates):
                self.recorder.faulty.add(name)
            self._keep(function, verdict)
        elif (already_run and not function.code.has_branches) or inherited:
            pass
        elif function.method_of and entry_points.takes_instance(function):
            methods.setdefault(function.method_of, []).append(function)
        else:
            with self.checker.harness(None) as harness:
                self._attempt(harness, function)
                may_build = harness.run.state(Built) or not function.code.parameters.required
            if may_build and function.code.returns_a_value:
                self.with_defaults.append(function)

    def _check_class(self, cls: Class, methods: list[Function]) -> None:
        hints.declared(self.run, cls)
        self.with_defaults.append(cls)
        pending = [
            (method, training)
            for training in (None, True, False)
            for method in methods
            if training in entry_points.modes(method)
        ]
        while pending:
            with self.checker.harness(cls) as harness:
                self.recorder.candidates += harness.build()
                self._attempt_in_turn(harness, pending)

    def _attempt_in_turn(self, harness: Harness, pending: list[tuple[Function, bool | None]]) -> None:
        """Take methods off the list, until one ends in a way that leaves the harness unfit for more."""
        while pending:
            method, training = pending.pop(0)
            if method.code.name in ("__init__", "__post_init__"):
                continue
            harness.set_training(training)
            if not self.top_level.confined(method.code.node, partial(self._attempt, harness, method)):
                return
            if harness.shapes_depend_on_mode():
                pending += [(method, True), (method, False)]

    def _attempt(self, harness: Harness, function: Function) -> None:
        self._keep(function, inference.infer(harness, function))

    def _keep(self, function: Function, verdict: entry_points.EntryResult) -> None:
        self.recorder.candidates += verdict.candidates
        if self.recorder.observing and (claims := (*verdict.ranks, *witnesses.tidy(verdict.requirements))):
            span = span_of(self.module.path, function.code.node)
            self.recorder.requirements.append(Requirements(span, function.qualified_name, claims))

    def _check_as_built(self, tree: ast.Module) -> None:
        checker, confined = self.checker, self.top_level.confined

        def keep(check: Callable[[], list[Candidate]]) -> None:
            self.recorder.candidates += check()

        self.recorder.inputs = Inputs.DEFAULTS
        confined(ast.Pass(), partial(keep, partial(unused_models.check_built, checker, self.run)))
        parts = cache(partial(unused_models.parts_in, tree))
        for kind, policy in ((Class, limits.DEFAULTS), (Function, limits.FACTORIES)):
            definitions = [one for one in self.with_defaults if type(one) is kind]
            checker.budget = FileBudget(policy)
            for one in takewhile(lambda _: not checker.budget.is_used_up, definitions):
                confined(
                    ast.Pass(), partial(keep, partial(unused_models.check_defaults, checker, one, parts))
                )

    def _define_nested(self, function: Function) -> None:
        """Make entry points of the definitions inside a function, with its variables unknown."""
        definitions, variables = entry_points.nested_definitions(function)
        if definitions and not testing.asserts_an_error(self.run, function):
            run = self.run
            store = {
                name: run.unknown(Cause.ARGUMENT, f"`{name}` belongs to the enclosing function")
                for name in variables
            }
            run.push(Frame(self.module, Scope(run.heap, keyed(store), function.scope)))
            try:
                imports.run_top_level(run, definitions)
            finally:
                run.pop()

    def _requirements_of(self, function: Function) -> Sequence[Cond]:
        if function not in self.requirements:
            self.requirements[function] = []
            checker = EntryChecker(self.importer, function.module, Recorder(function.module, False))

            def infer() -> None:
                self.requirements[function] = proofs.prove(checker, function, function).requirements

            self.top_level.confined(ast.Pass(), infer)
        return self.requirements[function]

    def _dependencies(self, of_runs: list[Module]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        markers, missing_marker = self.importer.sources.package_markers(self.module.path)
        modules = with_imports([self.module, *self.checker.imported, *of_runs])
        reads = set(markers).union(*(module.reads for module in modules))
        absent = {missing_marker}.union(*(module.absent for module in modules))
        return tuple(sorted(reads)), tuple(sorted(absent - reads))
