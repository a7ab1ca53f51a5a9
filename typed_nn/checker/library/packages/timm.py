"""timm's registry of models.

Importing timm runs a hundred files, each of which registers its models and their pretrained configs. Here a
name is looked for in the text of those files, and only the one that defines it is run. The program's own
models are noted as they are registered, and take the place of timm's.
"""

from __future__ import annotations

from contextlib import nullcontext

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import mappings, sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.source.parsing import SourceError
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Collection,
    Dict,
    Function,
    Instance,
    Keywords,
    Marker,
    Module,
    Value,
)
from typed_nn.rules.reasons import Cause

_REGISTERED = Marker("REGISTERED")  # With a name, the key in `timm.models` of a model from outside timm.
_RENAMED = Marker("RENAMED")  # With an old name, the key in a file of timm's of the present one.
_PLANNING_STEPS = 20_000  # Some builders work out all their layers before they make the first.


def _package(run: Run) -> Module | None:
    package = imports.submodule(run, imports.top_level(run, "timm"), "models")
    return package if isinstance(package, Module) else None


@native("_checker.timm_register")
def _register(run: Run, fn: Value) -> Value:
    if isinstance(fn, Function):
        if isinstance(exported := fn.module.store.get("__all__"), Collection):
            sequences.extend(run, exported, (fn.code.name,))
        if not fn.module.name.startswith("timm.") and (package := _package(run)):
            run.heap.write(package, (_REGISTERED, fn.code.name), fn)
    return fn


@native("_checker.timm_rename")
def _rename(run: Run, module_name: Value, deprecation_map: Value) -> None:
    if isinstance(deprecation_map, Dict):
        for old, new in mappings.entries(deprecation_map).items():
            run.heap.write(run.stack[0].module, (_RENAMED, old), new)


def _text(run: Run, module: Module) -> str:
    try:
        module.text = module.text or run.importer.sources.text(module.path)
    except SourceError:
        return ""
    return module.text


@native("_checker.timm_entry")
def _entry(run: Run, name: Value) -> Value:
    """The function that builds the model of this name, or the present name of one that was renamed."""
    package = _package(run)
    if package and isinstance(name, str):
        imports.run_deferred(run)
        imports.ensure_all_imported(run, [package])
        if (_REGISTERED, name) in package.store:
            return package.store[_REGISTERED, name]
        files = [one for one in reversed(package.stars) if isinstance(one, Module)]
        for spelling, key in (
            (f"\n@register_model\ndef {name}(", name),
            (f"    '{name}': '", (_RENAMED, name)),
        ):
            for file in files:
                if spelling in _text(run, file):
                    imports.ensure_all_imported(run, [file])
                    if key in file.store:
                        return file.store[key]
    run.diagnostics.gaps += 1
    shown = f"`{name}`" if isinstance(name, str) else "of this name"
    return run.unknown(Cause.UNRESOLVED, f"no timm model {shown} is known")


@native("_checker.timm_build", raw=True)
def _build(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """Call a model's function as any call into a package, but with a head start."""
    budget = run.budget
    with nullcontext() if budget.in_limited_call else budget.limited_call(limits.PACKAGE_CALL):
        run.earn(_PLANNING_STEPS)
        return calls.call(run, args[0] if args else run.unknown(Cause.UNRESOLVED, "no model"), [], kwargs)


@native("_checker.timm_configs")
def _configs(run: Run, entry: Value) -> Value:
    """The pretrained configs of a model by their tags, as its file's `default_cfgs` spells them."""
    table = entry.module.store.get("default_cfgs") if isinstance(entry, Function) else MISSING
    table = table.store.get("_spelled") if isinstance(table, Instance) else table
    if table is None:
        return Dict(run.heap, {})
    if not isinstance(entry, Function) or not isinstance(table, Dict) or OPEN in table.store:
        return run.unknown(Cause.NOT_FOLLOWED, "a pretrained config that is not known")
    parts = ((key.partition("."), value) for key, value in table.store.items() if isinstance(key, str))
    return Dict(run.heap, {tag: value for (name, _, tag), value in parts if name == entry.code.name})
