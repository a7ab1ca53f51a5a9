"""The two functions that stand in a notebook's program for code that is skipped."""

from __future__ import annotations

import os
from collections.abc import Iterable

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls, havoc
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import disk
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    Class,
    Descriptor,
    Function,
    LazyImport,
    Module,
    Scope,
    TypeForm,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import as_items, is_tuple
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import ANY_DEVICE, Device, Tensor, Unknown
from typed_nn.shapes.dtypes import FLOATING, DType


@native("builtins.__forget__")
def _forget(run: Run, cause: Value, names: Value = None) -> None:
    """These names of a notebook, or else all, may have been bound anew, and their objects changed."""
    run.diagnostics.gaps += 1
    notebook, reason = run.frame.module, run.reason(Cause.HAVOC, f"{cause!s} may have changed it")
    if is_tuple(names):
        for scope in dict.fromkeys((run.frame.scope, notebook)):
            _forget_names(run, scope, as_items(names), reason)
        return
    for module in (one for one in run.imports.loaded if not one.installed):
        _forget_data(run, module, reason)
    _forget_names(run, notebook, list(notebook.store), reason)
    for source in (one for one in notebook.stars if isinstance(one, Module) and not one.installed):
        for name, value in source.store.items():
            if isinstance(name, str) and name not in notebook.store and not _is_imported(name, value):
                run.heap.write(notebook, name, Unknown(reason))


@native("builtins.__run_unseen__")
def _run_unseen(run: Run, cause: Value) -> None:
    """A script that runs in the notebook's process may also write files, and change its settings."""
    _forget(run, cause)
    disk.write(run, os.sep)
    calls.call(run, registry.KNOWN["_checker.set_variable"], [None, None], {})
    run.heap.write(run.importer.defaults, DType, FLOATING)
    run.heap.write(run.importer.defaults, Device, ANY_DEVICE)


def _forget_names(run: Run, scope: Scope | Class, names: Iterable[Value], reason: Reason) -> None:
    for name in names:
        if isinstance(name, str) and name in scope.store and not _is_imported(name, scope.store[name]):
            value = scope.store[name]
            havoc.reachable(run, value, reason)
            for tensor in (one for one in leaves(value) if isinstance(one, Tensor)):
                run.versions.replace(tensor, Unknown(reason))
            run.heap.write(scope, name, Unknown(reason))


def _forget_data(run: Run, owner: Module | Class, reason: Reason) -> None:
    """One of the user's modules keeps its definitions, so that importing them again makes them known."""
    for name, value in list(owner.store.items()):
        if isinstance(value, Class):
            if value.module is owner:
                _forget_data(run, value, reason)
        elif not isinstance(value, Function | Descriptor | LazyImport):
            _forget_names(run, owner, [name], reason)


def _is_imported(name: str, value: Value) -> bool:
    """Modules, names from libraries and type aliases are taken to stay, or nothing more could be checked."""
    return name.startswith("__") or all(
        isinstance(one, Module | External | TypeForm)
        or (isinstance(one, LazyImport) and (not isinstance(one.owner, Module) or one.owner.installed))
        for one in leaves(value)
    )
