"""Runs modules, each once, and reads their members.

A module runs when one of its names is first needed, in a run of its own. Its writes to other modules are
taken back and kept as its `effects`, which `ensure_imported` replays for each run that imports it. So the
results for a file do not depend on which files were checked before it.

A stub's statements run one name at a time. Where a module has source as well, the stub is its overlay: the
names that the stub describes come from the stub, and all others from the source.
"""

from __future__ import annotations

import ast
import builtins
import os
import sys
from collections.abc import Sequence

from typed_nn.checker import limits
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import tensor_calls
from typed_nn.checker.evaluator.modules import star_imports
from typed_nn.checker.evaluator.syntax import expressions, statements
from typed_nn.checker.source.parsing import SourceError, dotted_name, parse_file
from typed_nn.checker.source.sources import Location, imports_in
from typed_nn.checker.source.stub_index import StubModule
from typed_nn.checker.state.budget import OutOfSteps
from typed_nn.checker.state.importer import Importer
from typed_nn.checker.state.path import PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import ITEMS, MISSING, OPEN, LazyImport, Module, Scope, Value
from typed_nn.checker.values.operators import rule_constant
from typed_nn.checker.values.tuples import unknown_items
from typed_nn.checker.values.unknowns import External, reason_of
from typed_nn.installation import STUBS
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Unknown


def read_module(importer: Importer, module: Module) -> ast.Module:
    text = module.text = module.text or importer.sources.text(module.path)
    module.lines = text.split("\n")
    tree = importer.parsed.get(module.path) or parse_file(module.path, text)
    module.may_have_shapes = not module.installed or _imports_any(tree, text, registry.ANNOTATION_PACKAGES)
    module.tree = tree if module.may_have_shapes else None
    return tree


def _imports_any(tree: ast.Module, text: str, packages: set[str]) -> bool:
    is_spelled = any(package in text for package in packages)  # Spares most files the walk.
    return is_spelled and any(not packages.isdisjoint(parts) for _, parts in imports_in(tree))


def _load(importer: Importer, module: Module) -> None:
    """Run a module, unless it has run. What it writes to other modules is kept as its `effects`."""
    if (
        module.reads
        or not module.location
        or not module.location.file
        or importer.depth >= limits.IMPORT_DEPTH
    ):
        return
    module.reads.add(module.path)
    run = Run(importer, module)
    module.owner = run.heap.identity
    importer.depth += 1
    try:
        for statement in read_module(importer, module).body:
            run_top_level(run, [statement])
            if module.overlay:
                _apply_overlay(run, module, module.overlay)
    except (SourceError, OutOfSteps):
        module.store[OPEN] = run.unknown(Cause.LIMIT, f"`{module.name}` could not be followed to its end")
    finally:
        importer.depth -= 1
        module.effects = run.heap.release()
    module.imported = run.imports.loaded


def _apply_overlay(run: Run, module: Module, overlay: Module) -> None:
    """The module's own code, too, gets the stub's version of each name that the stub describes."""
    assert overlay.stub
    for name in overlay.stub.described:
        bound = module.store.get(name, MISSING)
        if bound is not MISSING and not (type(bound) is LazyImport and bound.owner is overlay):
            run.heap.write(module, name, LazyImport(overlay, name))


def run_top_level(run: Run, body: Sequence[ast.stmt]) -> None:
    """A statement that ends the path is passed over: the definitions after it are still wanted."""
    for statement in body:
        try:
            statements.execute(run, [statement])
        except PathEnded:
            continue


def ensure_imported(run: Run, module: Module) -> None:
    """Have the module run, and its effects on others apply to this run."""
    if module in run.imports.loaded or module.stub:
        return
    _load(run.importer, module)
    run.imports.loaded[module] = None
    run.versions.read |= module.read_unknowns
    for target, key, old, new in module.effects:
        now = target.store.get(key, MISSING)
        if now is not new:
            clashes = now is not old and key is ITEMS
            run.heap.write(
                target,
                key,
                unknown_items(Reason(Cause.JOIN, "several modules add to it")) if clashes else new,
            )


def run_deferred(run: Run) -> None:
    """Run the imports that packages have deferred."""
    pending = [*run.imports.loaded, *(run.diagnostics.checked.imported if run.diagnostics.checked else ())]
    seen = set(pending)
    for module in pending:
        ensure_imported(run, module)
        further = [other for other in (*module.imported, *module.deferred) if other not in seen]
        pending += further
        seen.update(further)


def ensure_all_imported(run: Run, modules: Sequence[Module]) -> None:
    for module in modules:
        ensure_imported(run, module)
    if run.imports.visited is not None:
        run.imports.visited += modules


def resolved(run: Run, value: Value) -> Value:
    if type(value) is not LazyImport:
        return value
    if value.value is MISSING:
        return _first_lookup(run, value)
    if value.visited and (value.visited_by is not run.imports.loaded or run.imports.visited is not None):
        value.visited_by = run.imports.loaded
        ensure_all_imported(run, value.visited)
    return value.value


def _first_lookup(run: Run, name: LazyImport) -> Value:
    name.value = run.unknown(Cause.UNRESOLVED, f"`{name.name}` is imported in a circle")
    outer, visited = run.imports.visited, list[Module]()
    run.imports.visited = visited
    try:
        value = member(run, name.owner, name.name, importing=name)
    finally:
        run.imports.visited, name.value = outer, MISSING
    ensure_all_imported(run, visited)
    if value is MISSING:
        return run.unknown(Cause.UNRESOLVED, f"`{name.name}` is not found")
    # What this run has written to a module may be taken back, so it must not be kept for others.
    if type(value) is not Unknown and run.heap.written_elsewhere.isdisjoint(visited):
        name.value, name.visited = value, visited
    return value


def static_value(run: Run, scope: Scope, node: ast.expr) -> Value:
    """What a dotted name stands for, found without running the code around it. None if that does not tell."""
    first, *rest = dotted_name(node) or ("",)
    value = scope.store.get(first, MISSING)
    value = resolved(run, expressions.look_up(run, scope, first) if value is MISSING else value)
    for name in rest:
        value = member(run, value, name) if isinstance(value, (Module, External)) else None
    return None if value is MISSING or type(value) is Unknown else value


def top_level(run: Run, name: str) -> Value:
    """What `import name` gives."""
    importer, home = run.importer, run.frame.module
    registry.load_for(name)
    stub = importer.stubs.module(name)
    if not home.installed and name not in sys.stdlib_module_names and (own := _own_module(run, name, stub)):
        return own
    if stub and (stub.hides_source or name in sys.stdlib_module_names):
        return importer.stub_module(stub)
    if not stub and name in registry.KNOWN:
        return registry.KNOWN[name]
    if home.stub:
        location = importer.sources.installed_package(name)
    else:
        location = importer.sources.top_level(name, home.path, home.installed, home.absent)
    if not location and not stub and not home.installed:
        folders = importer.process.import_folders()
        location = next(
            filter(None, (importer.sources.child(one, name, False, set()) for one in folders)), None
        )
    return _module(importer, location, stub) or External(name)


def _own_module(run: Run, name: str, stub: StubModule | None) -> Module | None:
    """A user's module that a run's `sys.path` leads to, or that only shares its name with a library."""
    importer, home = run.importer, run.frame.module
    is_bundled = stub is not None and stub.path.startswith(STUBS)
    if name in registry.ARRAYS or name in registry.ANNOTATION_PACKAGES or (stub and not is_bundled):
        return None
    folders = [*importer.process.import_folders(), *(importer.sources.roots(home.path) if stub else ())]
    places = (importer.sources.child(folder, name, False, home.absent) for folder in folders)
    found = next((one for one in places if one and one.file and one.file != home.path), None)
    if found is None:
        return None
    # A package that a stub overlays is most likely a copy of that library.
    return importer.module_at(found, stub if stub and found.folder and not stub.hides_source else None)


def _module(importer: Importer, location: Location | None, stub: StubModule | None) -> Module | None:
    """A module's source with its stub laid over it, or whichever of the two there is."""
    if location and not (stub and stub.hides_source):
        return importer.module_at(location, stub)
    return importer.stub_module(stub) if stub else None


def package_above(run: Run, level: int) -> Module:
    """The package that a relative import with so many dots starts from."""
    importer, home = run.importer, run.frame.module
    location = importer.sources.package_above(home.path, level, home.installed)
    stub = importer.stubs.module(importer.sources.module_name(location.file)) if location.file else None
    return importer.module_at(location, stub)


def submodule(run: Run, package: Value, name: str) -> Value:
    """The module `package.name`, or MISSING."""
    importer = run.importer
    if isinstance(package, External):
        return external(run, f"{package.path}.{name}")
    if not isinstance(package, Module):
        return MISSING
    folder = package.location.folder if package.location else None
    found = (
        importer.sources.child(folder, name, package.installed, run.frame.module.absent) if folder else None
    )
    stub = importer.stubs.module(f"{package.name}.{name}")
    if stub and found and not found.installed and not package.overlay and stub.path.startswith(STUBS):
        stub = None  # The package only shares its name with a library.
    return _module(importer, found, stub) or MISSING


def external(run: Run, path: str) -> Value:
    if getter := registry.GETTERS.get(path):
        return getter(run)
    value = registry.KNOWN.get(path, MISSING)
    if value is MISSING and (stub := path.count("(") == 0 and run.importer.stubs.module(path)):
        return run.importer.stub_module(stub)
    return External(path[-200:]) if value is MISSING else value


def member(run: Run, module: Value, name: str, importing: LazyImport | None = None) -> Value:
    if not isinstance(module, Module):
        return (
            external(run, f"{module.path}.{name}")
            if isinstance(module, External)
            else Unknown(reason_of(module))
        )
    if module.stub:
        if run.reads is not None:
            run.reads.append((module, name))
        value = module.store.get(name, MISSING)
        if value is MISSING:
            value = _from_stub(run, module, name)
        if value is MISSING or (importing and value is importing):
            value = submodule(run, module, name)
            if value is MISSING:
                value = external(run, f"{module.name}.{name}")
            module.store[name] = value
        return resolved(run, value)
    overlay = module.overlay
    if overlay and overlay.stub and name in overlay.stub.described and _is_outside(importing, overlay):
        return member(run, overlay, name)
    ensure_all_imported(run, [module])
    value = star_imports.find(run, module, name)
    if value is MISSING or (importing and value is importing):
        value = submodule(run, module, name)
    if value is MISSING and overlay and _is_outside(importing, overlay):
        value = resolved(run, _from_stub(run, overlay, name))
    if value is MISSING and (OPEN in module.store or "__getattr__" in module.store or name.startswith("__")):
        return run.unknown(Cause.NOT_FOLLOWED, f"`{module.name}.{name}` is not followed")
    return resolved(run, value)


def _is_outside(importing: LazyImport | None, overlay: Module) -> bool:
    """Whether the name is asked for by other code than the overlay's own `from . import name`."""
    return importing is None or overlay.store.get(importing.name) is not importing


def _from_stub(run: Run, module: Module, name: str) -> Value:
    assert module.stub
    try:
        found = module.stub.lookup(name)
    except (SyntaxError, UnicodeError) as error:
        raise SourceError(f"the stub {os.path.basename(module.path)} cannot be read: {error}") from error
    if found is None:
        return MISSING
    home = run.importer.stub_module(found[0])
    if name not in home.store:
        match found[1]:
            case [ast.Assign(value=value)] if (constant := rule_constant(value)) is not None:
                home.store[name] = tensor_calls.adopted(run, constant)
            case _:
                statements.execute(Run(run.importer, home), found[1])
    module.store[name] = home.store.get(
        name, run.unknown(Cause.UNRESOLVED, f"`{name}` is declared without a value")
    )
    return module.store[name]


def global_name(run: Run, scope: Scope, name: str) -> Value:
    """A name that no function's scope has: the module's, or a built-in one."""
    assert isinstance(scope, Module)
    value = scope.store.get(name, MISSING)
    if value is MISSING and (scope.stub or scope.stars):
        value = _from_stub(run, scope, name) if scope.stub else star_imports.find(run, scope, name)
    if value is MISSING:
        value = registry.KNOWN.get(f"builtins.{name}", MISSING)
        if value is MISSING:
            value = getattr(builtins, name, MISSING)
            if value is MISSING:
                run.diagnostics.risks += 1
                return run.unknown(Cause.UNRESOLVED, f"`{name}` is not defined")
            value = value if isinstance(value, type) else External(f"builtins.{name}")
        if scope.stub:
            scope.store[name] = value
    return value


def named(run: Run, module: str, name: str) -> Value:
    """A member of a bundled stub."""
    known = run.importer.well_known
    if (module, name) not in known:
        stub = run.importer.stubs.module(module)
        known[module, name] = member(run, run.importer.stub_module(stub), name) if stub else Unknown()
    return known[module, name]
