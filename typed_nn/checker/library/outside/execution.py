"""Python that a program holds as text: `exec`, `eval`, `runpy.run_path` and `ast.literal_eval`."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable
from functools import partial

from typed_nn.checker import limits
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.operations import attributes, mappings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.evaluator.syntax import expressions, statements
from typed_nn.checker.library.outside import asking, files
from typed_nn.checker.source.parsing import SourceError, parse, parse_expression
from typed_nn.checker.source.sources import Location
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.path import PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import OPEN, Dict, Keywords, Module, Native, Scope, Value
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown


def _module_for(run: Run, text: str, tree: ast.AST) -> Module:
    """Text that comes from no file is placed at the call that runs it."""
    path, caller = run.importer.process.text_paths.get(text), run.user_frame()
    if path is None:
        for node in ast.walk(tree) if caller.node else ():
            ast.copy_location(node, caller.node or node)
    path = path or caller.module.path
    module = Module(
        os.path.basename(path).removesuffix(".py"), path, Location(path, None, caller.module.installed)
    )
    module.absent = asking.home(run).absent
    return module


def _within(run: Run, module: Module, namespaces: list[Dict], action: Callable[[], Value]) -> Value:
    """Carry out an action in the caller's scope, or with the entries of some dicts as its variables."""
    caller, target = run.frame, namespaces[-1] if namespaces else None
    if target is None:
        scope = Scope(run.heap, {}, caller.scope) if caller.function else caller.scope
    elif isinstance(target.holder, Module):
        scope = target.holder
    else:
        scope = module
        for namespace in namespaces:
            module.store.update(mappings.entries(namespace))
        # As the run's own object, it keeps its variables for the functions that it defines.
        module.owner, module.born = run.heap.identity, run.heap.clock
    before = dict(module.store)
    run.push(Frame(module, scope))
    try:
        result = action()
    finally:
        run.pop()
    for name, value in module.store.items() if target and scope is module else ():
        if target and (name not in before or before[name] is not value):
            mappings.put(run, target, name, value)
    return result


def _execute(run: Run, body: list[ast.stmt]) -> None:
    if not statements.execute(run, body):
        raise PathEnded


def _run_text(is_expression: bool, run: Run, args: list[Value], kwargs: Keywords) -> Value:
    text, *given = [flow.collapse(run, one) for one in (*args, *kwargs.values())] or [None]
    namespaces = [one for one in given if isinstance(one, Dict)]
    are_known = all(one is None or (isinstance(one, Dict) and OPEN not in one.store) for one in given)
    if isinstance(text, str) and are_known and len(run.stack) < limits.CALL_DEPTH:
        run.budget.spend(len(text) // limits.BYTES_PER_STEP)
        try:
            if is_expression:
                node = parse_expression(text.strip())
                evaluate = partial(expressions.evaluate, run, node)
                return _within(run, _module_for(run, text, node), namespaces, evaluate)
            tree = parse(text)
            return _within(run, _module_for(run, text, tree), namespaces, partial(_execute, run, tree.body))
        except SourceError as error:
            if path := run.importer.process.text_paths.get(text):
                name = os.path.relpath(path, run.importer.process.root)
                asking.tell(run, f"{name}:{error.line}: {error}; its values are unknown")
    run.diagnostics.gaps += 1
    if not is_expression:
        if not given and run.frame.function is None:
            attributes.put_unknown(run, run.frame.scope, Unknown())
        for namespace in namespaces:
            mappings.put(run, namespace, Unknown(), run.unknown(Cause.HAVOC, "it may be set by `exec`"))
    return run.unknown(Cause.RUN_TIME, "code whose text is not known")


registry.KNOWN["builtins.exec"] = Native("exec", partial(_run_text, False), raw=True)
registry.KNOWN["builtins.eval"] = Native("eval", partial(_run_text, True), raw=True)


@native("builtins.compile")
def _compile(run: Run, source: Value, filename: Value, mode: Value) -> Value:
    return source


@native("runpy.run_path")
def _run_path(run: Run, path_name: Value) -> Value:
    variables = Dict(run.heap, {})
    _run_text(False, run, [files.read_file(run, path_name), variables], {})
    return variables


@native("ast.literal_eval")
def _literal(run: Run, node_or_string: Value) -> Value:
    if not isinstance(node_or_string, str):
        run.diagnostics.gaps += 1
        return run.unknown(Cause.RUN_TIME, "a literal whose text is not known")
    try:
        ast.literal_eval(parse_expression(node_or_string.strip()))
    except (SourceError, ValueError, TypeError, RecursionError) as error:
        raising.throw(run, SyntaxError if isinstance(error, SourceError) else ValueError)
    return _run_text(True, run, [node_or_string], {})
