"""The modules of a project, which all its runs share, and those that one run has imported."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from typed_nn.checker.source.relevance import Relevance
from typed_nn.checker.source.sources import Location, Sources
from typed_nn.checker.source.stub_index import StubIndex, StubModule
from typed_nn.checker.state.process import Process
from typed_nn.checker.values.objects import Module, Obj, Replacements, Value
from typed_nn.rules.values import Device
from typed_nn.shapes.dtypes import FLOAT32, DType


class Importer:
    """The modules of one project. They are shared by all runs, and each run takes back what it wrote."""

    def __init__(self, sources: Sources, stub_folders: Sequence[str]) -> None:
        self.sources = sources
        self.relevance = Relevance(sources)
        self.has_user_stubs = bool(stub_folders)
        self.stubs = StubIndex(stub_folders)
        self.tensor_versions = Replacements(None, {})
        self.unknown_versions = Replacements(None, {})
        self.defaults = Obj(None, {DType: FLOAT32, Device: None})  # Those of new tensors.
        self.process = Process()
        self.parsed: dict[str, ast.Module] = {}  # Trees that spare a run the parsing.
        self.modules: dict[tuple[str, StubModule | None], Module] = {}
        self.stub_modules: dict[str, Module] = {}
        self.well_known: dict[tuple[str, str], Value] = {}
        self.depth = 0

    def stub_module(self, stub: StubModule) -> Module:
        if stub.path not in self.stub_modules:
            self.stub_modules[stub.path] = Module(stub.name, stub.path, None, stub)
        return self.stub_modules[stub.path]

    def module_at(self, location: Location, overlay: StubModule | None = None) -> Module:
        """The module, which is not run until something in it is needed."""
        path = location.file or location.folder or ""
        if (path, overlay) not in self.modules:
            name = overlay.name if overlay else self.sources.module_name(path)
            module = self.modules[path, overlay] = Module(name, path, location)
            module.overlay = self.stub_module(overlay) if overlay else None
        return self.modules[path, overlay]

    @contextmanager
    def own_modules_afresh(self, parsed: dict[str, ast.Module]) -> Iterator[None]:
        """A run imports the user's modules anew, since they may read its command line and its files."""
        own = {key: module for key, module in self.modules.items() if not module.installed}
        self.modules = {key: module for key, module in self.modules.items() if module.installed}
        self.parsed = {module.path: module.tree for module in own.values() if module.tree} | parsed
        try:
            yield
        finally:
            self.modules = {key: module for key, module in self.modules.items() if module.installed} | own
            self.parsed = {}

    def forget(self, path: str, *, is_edit: bool) -> None:
        """Drop a file's module, and all the user's others, since any may hold values made from it."""
        self.relevance = Relevance(self.sources)
        if self.stubs.update(path, self.sources.texts.get(path)):
            # Any module, and any other stub, may hold values made from the stub.
            self.modules, self.stub_modules, self.well_known = {}, {}, {}
        if is_edit and all(module.path != path for module in self.modules.values()):
            return  # Nothing imports it. A file that is new or gone may still change what an import finds.
        self.modules = {
            key: module for key, module in self.modules.items() if module.installed and module.path != path
        }
        if any(path in module.reads for module in self.modules.values()):
            self.modules = {}


class RunImports:
    __slots__ = ("loaded", "visited")

    def __init__(self) -> None:
        self.loaded: dict[Module, None] = {}  # The modules whose effects apply to this run.
        self.visited: list[Module] | None = None  # Those on the way of a name that is being looked up.
