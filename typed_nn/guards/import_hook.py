"""Guards whole packages as they are imported. This module does not import torch."""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Iterable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Self

# A guarded module's imports under `if TYPE_CHECKING:`, by name. One is run if an annotation needs it.
DEFERRED_IMPORTS = "__typed_nn_imports__"
_DECORATOR = "__typed_nn_checked__"


class ImportHook(MetaPathFinder):
    """Use it in a `with`, or call `uninstall`. Modules that it has loaded stay guarded."""

    def __init__(self, packages: Sequence[str]) -> None:
        self.packages = tuple(packages)
        self.found: set[str] = set()

    def covers(self, module: str) -> bool:
        return any(f"{module}.".startswith(f"{package}.") for package in self.packages)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self.covers(fullname):
            return None
        others = [finder for finder in sys.meta_path if not isinstance(finder, ImportHook)]
        spec = next(filter(None, (finder.find_spec(fullname, path, target) for finder in others)), None)
        if spec is None:
            return None
        self.found.add(fullname)
        if type(spec.loader) is SourceFileLoader:
            spec.loader = _GuardingLoader(fullname, spec.loader.path)
        elif (spec.origin or "").endswith((".py", ".pyc")):
            loader = type(spec.loader)
            # pytest loads the tests themselves, to rewrite their asserts.
            if not loader.__module__.startswith("_pytest."):
                message = f"{fullname} is loaded by {loader.__name__}, so it is not guarded"
                warnings.warn(message, RuntimeWarning, stacklevel=2)
        return spec

    def uninstall(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.uninstall()


def install_import_hook(packages: str | Iterable[str]) -> ImportHook:
    """Guard every annotated function, method and dataclass in these packages, from their next import on."""
    names = [packages] if isinstance(packages, str) else list(packages)
    for name in names:
        if not isinstance(name, str) or not all(part.isidentifier() for part in name.split(".")):
            raise ValueError(f"{name!r} is not the name of a package or a module")
        if name.partition(".")[0] in ("typed_nn", "torch"):
            raise ValueError(f"{name} cannot be guarded, because the guards run on it")
    hook = ImportHook(names)
    # A package may install the hook from its own `__init__.py`, for its submodules.
    caller = sys._getframe(1).f_globals.get("__name__")
    if early := sorted(module for module in list(sys.modules) if hook.covers(module) and module != caller):
        message = f"already imported, and so not guarded: {', '.join(early)}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    sys.meta_path.insert(0, hook)
    return hook


class _GuardingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Compiles afresh and writes no bytecode, which an unguarded run would pick up."""
        tree = ast.parse(self.get_data(self.path), self.path)
        decorator = _Decorator()
        decorator.visit(tree)
        if decorator.used:
            prelude = (
                f"from typed_nn.guards.decorator import checked_if_shaped as {_DECORATOR}; "
                f"{DEFERRED_IMPORTS} = {decorator.deferred!r}"
            )
            start = _after_future_imports(tree)
            tree.body[start:start] = ast.parse(prelude).body
        return compile(tree, self.path, "exec", dont_inherit=True)


def _after_future_imports(tree: ast.Module) -> int:
    start = 0 if ast.get_docstring(tree) is None else 1
    futures = (node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__")
    return start + sum(1 for _ in futures)


def _last_name(node: ast.expr) -> str | None:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else None


class _Decorator(ast.NodeVisitor):
    def __init__(self) -> None:
        self.used = False
        self.deferred: dict[str, str] = {}

    def visit_If(self, node: ast.If) -> None:
        for statement in node.body if _last_name(node.test) == "TYPE_CHECKING" else ():
            for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
                name = alias.asname or alias.name.partition(".")[0]
                self.deferred[name] = ast.unparse(statement)
        self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        if self._opts_out(node):
            return
        self.generic_visit(node)
        if node.returns or any(isinstance(one, ast.arg) and one.annotation for one in ast.walk(node.args)):
            # Innermost, where the function still has the signature that its annotations describe.
            node.decorator_list.append(self._decorator_at(node))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        if self._opts_out(node):
            return
        self.generic_visit(node)
        # Outermost, where a dataclass has become one.
        first = node.decorator_list[0] if node.decorator_list else node
        node.decorator_list.insert(0, self._decorator_at(first))

    def _opts_out(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
        return any(
            _last_name(decorator) in ("no_type_check", "overload") for decorator in node.decorator_list
        )

    def _decorator_at(self, node: ast.stmt | ast.expr) -> ast.expr:
        self.used = True
        return ast.copy_location(ast.Name(_DECORATOR, ast.Load()), node)
