"""Follows a file's runs and models, with the command line and the files known.

Each starts from scratch, with the user's modules imported anew. What it learns of the checked file goes to
that file's recorder, so a line's shapes are those of all the runs through it.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from typed_nn.checker import limits
from typed_nn.checker.commands import Command, Model, default_command
from typed_nn.checker.driver import model_calls
from typed_nn.checker.driver.top_level import TopLevel, is_main_block
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.library.outside import asking
from typed_nn.checker.library.torch import conversion
from typed_nn.checker.report import Failure, Finding, Note, Span
from typed_nn.checker.source.parsing import SourceError, last_name, parse_expression
from typed_nn.checker.source.sources import Location
from typed_nn.checker.state.budget import FileBudget
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.importer import Importer
from typed_nn.checker.state.path import PathEnded
from typed_nn.checker.state.process import Refused
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Module
from typed_nn.rules.values import ANY_DEVICE


class Runs:
    """`findings` grows with each run. `decide` gives the file's findings, with a run's faults added."""

    def __init__(
        self,
        importer: Importer,
        root: str | None,
        recorder: Recorder,
        tree: ast.Module,
        findings: list[Finding],
        decide: Callable[[list[Candidate]], list[Finding]],
    ) -> None:
        self.findings = findings
        self._own: list[Finding] = []
        self.notices: list[Note] = []
        self.modules: list[Module] = []  # Those that the runs started from.
        self._importer = importer
        self._root = root
        self._recorder = recorder
        self._tree = tree
        self._decide = decide
        self._path = recorder.module.path

    def follow(self, command: Command) -> None:
        """A run of the checked file."""
        process = self._importer.process
        try:
            with self._started(command, command.script) as top_level:
                self._run_script(top_level)
                self._keep_findings(top_level.run, f"this is in the run `{command.text}`")
                if command.arguments and not process.reads_arguments:
                    text = f"no code that is followed reads the arguments of the run `{command.text}`"
                    self.notices.append(Note(Span(self._path, 1, 0, 1, 0), text))
        except Refused as refused:
            self._recorder.failures.append(refused.failure)

    def watch(self, command: Command) -> None:
        """A run of another file, for the shapes that it gives this one. Its findings are its script's."""
        notices = list(self.notices)
        try:
            with suppress(SourceError), self._started(command, command.script) as top_level:
                self._run_script(top_level)
        except Refused as refused:
            self._recorder.failures.append(refused.failure)
        self.notices = notices

    def call(self, model: Model) -> None:
        settings = os.path.join(self._root or "", "pyproject.toml")
        with self._started(default_command(self._path), settings) as top_level:
            if not top_level.confined(asking.line_node(0), partial(self._call_model, top_level.run, model)):
                self._pass_over(model, "it could not be followed to its end")
            self._keep_findings(top_level.run, f"this is in the model `{model.text}`")

    @contextmanager
    def _started(self, command: Command, start: str) -> Iterator[TopLevel]:
        importer, recorder, checked = self._importer, self._recorder, self._recorder.module
        assert checked.location
        script = Module("__main__", start, Location(start, None, False))
        with importer.own_modules_afresh({self._path: self._tree}), importer.process.of(command, self._root):
            recorder.module = script if start == self._path else importer.module_at(checked.location)
            recorder.in_run = True
            run = Run(importer, script, recorder)
            script.imported = run.imports.loaded
            self.modules.append(script)
            asking.start(run, command)
            try:
                yield TopLevel(run, recorder, FileBudget(), limits.RUN)
            finally:
                run.heap.release()
                recorder.module, recorder.definitions = checked, {}
                self.notices += importer.process.notices

    def _run_script(self, top_level: TopLevel) -> None:
        script = top_level.run.frame.module
        script.reads.add(script.path)
        for statement in imports.read_module(self._importer, script).body:
            is_main = isinstance(statement, ast.If) and is_main_block(statement)
            for inner in statement.body if isinstance(statement, ast.If) and is_main else [statement]:
                top_level.follow(inner, partial(imports.run_top_level, top_level.run, [inner]))

    def _call_model(self, run: Run, model: Model) -> None:
        module = self._recorder.module
        try:
            expression = parse_expression(model.build)
            for node in ast.walk(expression):
                ast.copy_location(node, asking.line_node(0))
            built = model_calls.build(run, module, expression)
            # Its user would move it to wherever it runs.
            conversion.convert(run, built, conversion.Goal(ANY_DEVICE))
            inputs = model_calls.inputs(run, model.inputs)
            # Where the model is made of library layers alone, a fault shows at its definition.
            run.push(Frame(module, module))
            try:
                run.frame.node = asking.line_node(self._line_of(expression))
                calls.call(run, built, inputs, {})
            finally:
                run.pop()
        except (ValueError, SourceError, PathEnded) as error:
            if not run.diagnostics.candidates:
                self._pass_over(model, str(error) or "it raises an exception")

    def _pass_over(self, model: Model, cause: str) -> None:
        text = f"the model `{model.text}` is not checked: {cause}"
        self._recorder.failures.append(Failure(Span(self._path, 1, 0, 1, 0), text))

    def _line_of(self, expression: ast.expr) -> int:
        name = last_name(expression)
        return next((node.lineno for node in self._tree.body if getattr(node, "name", None) == name), 1)

    def _keep_findings(self, run: Run, note: str) -> None:
        """A run knows more than the first pass, so its finding takes the place of a vaguer one."""
        vague = {one.span for one in self.findings if one.code == "shape-config" or "?" in one.text}
        found = [*run.diagnostics.candidates, *hooks.late_findings.gather(run)]
        outdone = vague & {one.finding.span for one in found if one.finding.code != "shape-unknown"}
        self._recorder.candidates = [
            one for one in self._recorder.candidates if one.finding.span not in outdone
        ]
        self.findings = [one for one in self.findings if one.span not in outdone or one in self._own]
        known = {finding.span for finding in self.findings}
        for finding in self._decide(found):
            if finding.span not in known and finding.code != "shape-unknown":
                self._own.append(finding._replace(notes=(*finding.notes, Note(finding.span, note))))
                self.findings.append(self._own[-1])
