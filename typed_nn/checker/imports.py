"""Modules: loading them once, and reading their members."""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Sequence

from typed_nn.checker import limits, registry, star_imports, statements
from typed_nn.checker.budget import OutOfSteps
from typed_nn.checker.heap import MISSING, OPEN, Heap, Obj, Value
from typed_nn.checker.objects import ITEMS, External, Module, Replacements, Scope, unknown_items
from typed_nn.checker.operators import rule_constant
from typed_nn.checker.parsing import SourceError, parse_file
from typed_nn.checker.relevance import Relevance
from typed_nn.checker.run import PathEnded, Run
from typed_nn.checker.sources import Location, Sources
from typed_nn.checker.stub_index import StubIndex, StubModule
from typed_nn.rules.values import CPU, Device, Unknown
from typed_nn.shapes.dtypes import FLOAT32, DType

_SAME_AS = {"typing_extensions": "typing"}


class Importer:
    """The modules of one project. They are shared by all runs, and each run takes back what it wrote."""

    def __init__(self, sources: Sources, stub_folders: Sequence[str]) -> None:
        self.sources = sources
        self.relevance = Relevance(sources)
        self.has_user_stubs = bool(stub_folders)
        self.stubs = StubIndex(stub_folders)
        self.replacements = Replacements(Heap(), {})
        self.defaults = Obj(Heap(), {DType: FLOAT32, Device: CPU})
        self.modules: dict[str, Module] = {}
        self.stub_modules: dict[str, Module] = {}
        self.well_known: dict[tuple[str, str], Value] = {}
        self.depth = 0

    def stub_module(self, stub: StubModule) -> Module:
        if stub.path not in self.stub_modules:
            self.stub_modules[stub.path] = Module(stub.name, stub.path, None, stub)
        return self.stub_modules[stub.path]

    def module_at(self, location: Location) -> Module:
        """The module, which is not run until something in it is needed."""
        path = location.file or location.folder or ""
        if path not in self.modules:
            self.modules[path] = Module(self.sources.module_name(path), path, location)
        return self.modules[path]

    def load(self, module: Module) -> None:
        if module.reads or not module.location or not module.location.file:
            return
        if self.depth >= limits.IMPORT_DEPTH:
            return
        module.reads.add(module.path)
        run = Run(self, module)
        module.owner = run.heap.identity
        self.depth += 1
        try:
            run_top_level(run, read_module(self, module).body)
        except (SourceError, OutOfSteps):
            module.store[OPEN] = Unknown(f"`{module.name}` could not be followed to its end")
        finally:
            self.depth -= 1
            module.effects = run.heap.release()
        module.imported = run.met

    def forget(self, path: str, *, is_edit: bool) -> None:
        """Drop a file's module, and all the user's others, since any may hold values made from it."""
        self.relevance = Relevance(self.sources)
        if is_edit and path not in self.modules:
            return  # Nothing imports it. A file that is new or gone may still change what an import finds.
        self.modules = {
            key: module for key, module in self.modules.items() if module.installed and key != path
        }
        if any(path in module.reads for module in self.modules.values()):
            self.modules = {}


def read_module(importer: Importer, module: Module) -> ast.Module:
    text = module.text = module.text or importer.sources.text(module.path)
    module.lines = text.split("\n")
    module.may_have_shapes = not module.installed or "jaxtyping" in text or "typed_nn" in text
    return parse_file(module.path, text)


def run_top_level(run: Run, body: Sequence[ast.stmt]) -> None:
    """A statement that ends the path is passed over: the definitions after it are still wanted."""
    for statement in body:
        try:
            statements.execute(run, [statement])
        except PathEnded:
            continue


def meet(run: Run, module: Module) -> None:
    """Have the module run, and its effects on others apply to this run."""
    if module in run.met or module.stub:
        return
    run.importer.load(module)
    run.met[module] = None
    for target, key, old, new in module.effects:
        now = target.store.get(key, MISSING)
        if now is not new:
            clashes = now is not old and key is ITEMS
            run.heap.write(target, key, unknown_items("several modules add to it") if clashes else new)


def catch_up(run: Run) -> None:
    """Run the imports that packages put off."""
    pending = [*run.met, *(run.watched.imported if run.watched else ())]
    seen = set(pending)
    for module in pending:
        meet(run, module)
        further = [other for other in (*module.imported, *module.put_off) if other not in seen]
        pending += further
        seen.update(further)


class LazyImport:
    """A name bound by `from owner import name`, looked up when first used."""

    __slots__ = ("_met", "_met_by", "_value", "name", "owner")

    def __init__(self, owner: Value, name: str) -> None:
        self.owner = owner
        self.name = name
        self._value: Value = MISSING
        self._met: Sequence[Module] = ()
        self._met_by: object = None

    def resolve(self, run: Run) -> Value:
        if self._value is MISSING:
            self._value = Unknown(f"`{self.name}` is imported in a circle")
            trail, run.trail_of_modules = run.trail_of_modules, []
            try:
                value = member(run, self.owner, self.name, importing=self)
            finally:
                self._met, run.trail_of_modules = run.trail_of_modules, trail
                self._value = MISSING
            if value is MISSING or type(value) is Unknown:
                value = Unknown(f"`{self.name}` is not found") if value is MISSING else value
                meet_all(run, self._met)
                return value
            self._value = value
        if self._met and (self._met_by is not run.met or run.trail_of_modules is not None):
            self._met_by = run.met
            meet_all(run, self._met)
        return self._value


def meet_all(run: Run, modules: Sequence[Module]) -> None:
    for module in modules:
        meet(run, module)
    if run.trail_of_modules is not None:
        run.trail_of_modules += modules


def resolved(run: Run, value: Value) -> Value:
    return value.resolve(run) if type(value) is LazyImport else value


def top_level(run: Run, name: str) -> Value:
    """What `import name` gives."""
    importer, home = run.importer, run.frame.module
    name = _SAME_AS.get(name, name)
    if stub := importer.stubs.module(name):
        return importer.stub_module(stub)
    if home.stub or name == "jaxtyping":
        return External(name)
    if location := importer.sources.top_level(name, home.path, home.installed, home.absent):
        return importer.module_at(location)
    return External(name)


def submodule(run: Run, package: Value, name: str) -> Value:
    """The module `package.name`, or MISSING."""
    importer = run.importer
    if isinstance(package, External):
        return external(run, f"{package.path}.{name}")
    if not isinstance(package, Module):
        return MISSING
    if stub := importer.stubs.module(f"{package.name}.{name}"):
        return importer.stub_module(stub)
    if package.location and package.location.folder:
        found = importer.sources.child(
            package.location.folder, name, package.installed, run.frame.module.absent
        )
        if found:
            return importer.module_at(found)
    return MISSING


def external(run: Run, path: str) -> Value:
    value = registry.KNOWN.get(path, MISSING)
    if value is MISSING and (stub := path.count("(") == 0 and run.importer.stubs.module(path)):
        return run.importer.stub_module(stub)
    return External(path[-200:]) if value is MISSING else value


def member(run: Run, module: Value, name: str, importing: LazyImport | None = None) -> Value:
    if not isinstance(module, Module):
        return (
            external(run, f"{module.path}.{name}") if isinstance(module, External) else Unknown(module.reason)
        )
    if module.stub:
        value = module.store.get(name, MISSING)
        if value is MISSING:
            value = _from_stub(run, module, name)
        if value is MISSING or (importing and value is importing):
            value = submodule(run, module, name)
            if value is MISSING:
                value = external(run, f"{module.name}.{name}")
            module.store[name] = value
        return value.resolve(run) if type(value) is LazyImport else value
    meet_all(run, [module])
    value = star_imports.find(run, module, name)
    if value is MISSING or (importing and value is importing):
        value = submodule(run, module, name)
    if value is MISSING and (OPEN in module.store or "__getattr__" in module.store or name.startswith("__")):
        return Unknown(f"`{module.name}.{name}` is not followed")
    return resolved(run, value)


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
                home.store[name] = constant
            case _:
                statements.execute(Run(run.importer, home), found[1])
    module.store[name] = home.store.get(name, Unknown(f"`{name}` is declared without a value"))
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
                return Unknown(f"`{name}` is not defined")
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
