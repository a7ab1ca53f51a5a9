"""`import` statements.

The user's own modules run at once, since they may change settings. Installed ones wait until they are used,
and so do those that a package only gathers in its `__init__.py`, unless a registry is found to lack an entry.
"""

from __future__ import annotations

import ast

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.syntax import assignment
from typed_nn.checker.source.mutations import statements_in
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, LazyImport, Module, Value
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown


def _descend(run: Run, package: Value, parts: list[str]) -> Value:
    for part in parts:
        inner = imports.submodule(run, package, part)
        if inner is MISSING:
            is_stub = isinstance(package, Module) and package.stub
            inner = imports.member(run, package, part) if is_stub else External(f"{_name_of(package)}.{part}")
        package = inner
    return package


def _name_of(package: Value) -> str:
    return package.name if isinstance(package, Module) else getattr(package, "path", "")


def _defines_anything(module: Module) -> bool:
    inner = statements_in(module.tree.body if module.tree else (), into_definitions=False)
    return any(isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)) for node in inner)


def _run_if_own(run: Run, module: Value) -> None:
    if isinstance(module, Module):
        home = run.frame.module
        if module.installed:
            return
        if (
            home.location
            and home.location.folder
            and (home is not run.diagnostics.checked or not _defines_anything(home))
        ):
            home.deferred.append(module)
        else:
            imports.ensure_imported(run, module)
    elif module is not MISSING:
        run.diagnostics.gaps += 1  # It may not be installed, so `except ImportError` may run.


def by_name(run: Run, dotted: str) -> Value:
    """The module of this absolute name, run as an `import` would run it."""
    first, *rest = dotted.split(".")
    module = _descend(run, imports.top_level(run, first), rest)
    _run_if_own(run, module)
    return module


def execute_import(run: Run, node: ast.Import, *, runs: bool = True) -> bool:
    for alias in node.names:
        first, *rest = alias.name.split(".")
        top = imports.top_level(run, first)
        module = _descend(run, top, rest)
        if runs:
            _run_if_own(run, module)
        assignment.bind(run, alias.asname or first, module if alias.asname else top)
    return True


def _source(run: Run, node: ast.ImportFrom) -> Value:
    home = run.frame.module
    parts = node.module.split(".") if node.module else []
    if node.level and home.stub:
        package = home.name.split(".")
        parts = [*package[: len(package) - node.level + home.stub.is_package], *parts]
    elif node.level:
        return _descend(run, imports.package_above(run, node.level), parts)
    return _descend(run, imports.top_level(run, parts[0]), parts[1:]) if parts else Unknown()


def execute_import_from(run: Run, node: ast.ImportFrom, *, runs: bool = True) -> bool:
    source = _source(run, node)
    if not isinstance(source, (Module, Unknown)):
        source = run.unknown(Cause.NOT_FOLLOWED, "an import that is not followed")
    if runs:
        _run_if_own(run, source)
    for alias in node.names:
        if alias.name == "*":
            run.frame.module.stars.append(source)
            continue
        if runs and isinstance(source, Module) and not source.installed and alias.name not in source.store:
            _run_if_own(run, imports.submodule(run, source, alias.name))
        # A module that has run may be changed later, and the name keeps what it holds now.
        value: Value = LazyImport(source, alias.name)
        if isinstance(source, Module) and source in run.imports.loaded and not source.installed:
            value = source.store.get(alias.name, value)
        elif isinstance(source, External) and f"{source.path}.{alias.name}" in registry.GETTERS:
            value = imports.member(run, source, alias.name)
        assignment.bind(run, alias.asname or alias.name, value)
    return True
