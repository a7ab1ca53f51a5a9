"""Words what would mend a root cause, so that it can be followed to the letter.

Causes with the same remedy are shown together, so a remedy names no more of its cause than it needs.
What users fill in stands in angle brackets.
"""

from __future__ import annotations

import ast
import os
import sys
from functools import cache

from typed_nn.checker.commands import Plan
from typed_nn.checker.report import Gap, Span
from typed_nn.checker.source.excerpts import span_of
from typed_nn.checker.source.parsing import dotted_name, last_name
from typed_nn.checker.source.sources import Sources
from typed_nn.checker.state.tally import Loss
from typed_nn.checker.values.objects import Class, Function
from typed_nn.rules.reasons import Cause, Reason

# Code without a caller loses shapes to these because it is checked for all settings at once.
_MENDED_BY_A_CALLER = frozenset(
    {Cause.ARGUMENT, Cause.JOIN, Cause.HAVOC, Cause.LIMIT, Cause.RAISES, Cause.RUN_TIME, Cause.UNREACHED}
)
_ANNOTATION = 'Float[Tensor, "<axes>"]'


class Remedies:
    """`options` are those that each script's run had to give."""

    def __init__(self, sources: Sources, plan: Plan, options: dict[str, dict[str, None]]) -> None:
        self._sources = sources
        self._root = plan.root
        self._in_models_setting = {(model.path, model.build.partition("(")[0]) for model in plan.models}
        self._options = options
        self._models_entry = cache(self._spell_models_entry)

    def gap(self, loss: Loss, first: Span) -> Gap:
        """`first` is the first operation that is not checked for the loss's reason."""
        reason, entry = loss.reason, loss.entry
        span = span_of(reason.path, reason.node)
        if entry and reason.cause in _MENDED_BY_A_CALLER:
            return Gap(span, reason.text, self._caller(entry), True, loss.flags)
        return Gap(span, reason.text, self._remedy(reason, span, loss.script, first))

    def _caller(self, entry: Class | Function) -> str:
        if isinstance(entry, Class) and entry.is_layer:
            has_one = (entry.module.path, entry.name) in self._in_models_setting
            caller = "a caller with other settings" if has_one else "a caller"
            return f"give `{entry.name}` {caller}, in a run or with:\n{self._models_entry(entry)}"
        place = self._shown(entry.module.path)
        if isinstance(entry, Class):
            return f"name a run that uses `{entry.name}` of {place}, or annotate its tensors as {_ANNOTATION}"
        return f"annotate the tensors of `{entry.qualified_name}` in {place} as {_ANNOTATION}, or name a run"

    def _remedy(self, reason: Reason, span: Span, script: str, first: Span) -> str:
        if reason.cause is Cause.REPORTED:
            return f"mend the mistake at {self._place(span)}"
        if reason.cause is Cause.CAUGHT:
            return f"move {self._place(span)} out of its `try`, or catch only the errors that it expects"
        if reason.cause in (Cause.OPTION, Cause.UNREACHED):
            return self.run(script or span.path)
        if reason.subject and reason.subject.partition(".")[0] not in sys.stdlib_module_names:
            return self._for_library(reason.subject)
        return (
            f"state the shapes of the tensors at {self._place(first)}, in numbers but for one axis:\n"
            '<x> = typed_nn.assert_shape(<x>, "batch <sizes>")'
        )

    def _shown(self, path: str) -> str:
        inside = self._root and path.startswith(os.path.join(self._root, ""))
        return os.path.relpath(path, self._root).replace(os.sep, "/") if inside else path

    def _place(self, span: Span) -> str:
        """A notebook's lines count by cell, which only the causes below the remedy show."""
        return self._shown(span.path) + ("" if span.path.endswith(".ipynb") else f":{span.line}")

    def run(self, script: str) -> str:
        options = [
            f"{name} <value>" if name[0] == "-" else f"<{name}>" for name in self._options.get(script, ())
        ]
        command = " ".join([self._shown(script), *(options or ["<arguments>"])])
        return f'name a run of {self._shown(script)} for each way that you start it:\nruns = ["{command}"]'

    def _for_library(self, path: str) -> str:
        names, sources = path.partition("(")[0].split("."), self._sources
        package, module = names[0], names[:-1] or names
        is_there = package in ("torch", "numpy", "einops") or any(
            sources.child(folder, package, True, set()) for folder in sources.search_path
        )
        if is_there:
            what = f"describe what you use of `{'.'.join(module)}` in shape_stubs/{'/'.join(module)}.pyi"
        else:
            files = f"shape_stubs/{package}/__init__.pyi and beside it"
            what = f"install `{package}` if it is built on torch, or describe its modules in {files}"
        return f'{what}:\nstubs = ["shape_stubs"]'

    def _spell_models_entry(self, cls: Class) -> str:
        initialise, forward = cls.find("__init__"), cls.find("forward")
        arguments = ", ".join(f"{name}={_placeholder(cls, name)}" for name in _required(initialise))
        inputs = ", ".join(f'"<shape of {name}>"' for name in _required(forward) or ["the input"])
        target = "<file>:<subclass>" if _is_abstract(cls) else f"{self._shown(cls.module.path)}:{cls.name}"
        return f'models = [{{ build = "{target}({arguments})", input = [{inputs}] }}]'


def _is_abstract(cls: Class) -> bool:
    forward = cls.find("forward")
    has_forward = isinstance(forward, Function) and not forward.code.is_placeholder
    return not has_forward or "ABC" in map(last_name, getattr(cls.node, "bases", ()))


def _required(method: object) -> list[str]:
    if not isinstance(method, Function):
        return []
    return [name for name in method.code.parameters.names[1:] if name not in method.defaults]


def _placeholder(cls: Class, parameter: str) -> str:
    """A config of no stated type is spelled out with the fields that the file reads off it."""
    initialise = cls.find("__init__")
    assert isinstance(initialise, Function)
    spec = initialise.code.node.args
    annotation = next(
        (one.annotation for one in (*spec.args, *spec.kwonlyargs) if one.arg == parameter), None
    )
    if annotation or not cls.node:
        return f"<{ast.unparse(annotation) if annotation else 'value'}>"
    fields = {
        node.attr: None
        for node in ast.walk(cls.module.tree or cls.node)
        if isinstance(node, ast.Attribute) and dotted_name(node.value) in ((parameter,), ("self", parameter))
    }
    if len(fields) < 2:
        return "<value>"
    return f"argparse.Namespace({', '.join(f'{name}=<value>' for name in fields)})"
