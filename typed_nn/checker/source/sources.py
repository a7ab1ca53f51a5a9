"""The way from an import to a file."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from typed_nn.checker.source.parsing import SourceError, inner_statements, parse_file, read_source

_FILES_SAMPLED_FOR_TORCH = 80
_USES_TORCH = re.compile(rb"^(?:import|from) (?:torch|typed_nn|jaxtyping)\b", re.MULTILINE)
_INSTALL_FOLDERS = frozenset({"site-packages", "dist-packages"})


class Location(NamedTuple):
    """Where a module lives: its file, unless it is a namespace package, and its folder if it is a package."""

    file: str | None
    folder: str | None
    installed: bool


class Sources:
    """The files of one project."""

    def __init__(self, search_path: Sequence[str] | None, texts: Mapping[str, str] | None) -> None:
        folders = sys.path if search_path is None else search_path
        self.search_path = tuple(os.path.abspath(folder) for folder in folders if folder)
        self.texts = dict(texts or {})
        self._uses_torch: dict[str, bool] = {}
        self._roots: dict[str, tuple[str, ...]] = {}

    def text(self, path: str) -> str:
        if path in self.texts:
            return self.texts[path]
        try:
            return read_source(path)
        except OSError as error:
            raise SourceError(f"cannot read: {error.strerror}") from error
        except (SyntaxError, UnicodeError) as error:
            raise SourceError(f"cannot decode: {error}") from error

    def update(self, path: str, text: str | None) -> None:
        self._roots.clear()
        if text is None:
            self.texts.pop(path, None)
        else:
            self.texts[path] = text

    def _is_file(self, path: str) -> bool:
        return path in self.texts or os.path.isfile(path)

    def _outside_packages(self, folder: str) -> str:
        while self._is_file(os.path.join(folder, "__init__.py")) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        return folder

    def package_markers(self, path: str) -> tuple[list[str], str]:
        """The `__init__.py` files that make a file part of a package, and the missing one above them."""
        folder, top = os.path.dirname(path), self._outside_packages(os.path.dirname(path))
        found = [os.path.join(inner, "__init__.py") for inner in _ancestors(folder) if len(inner) > len(top)]
        return found, os.path.join(top, "__init__.py")

    def module_name(self, path: str) -> str:
        relative = os.path.relpath(os.path.splitext(path)[0], self._outside_packages(os.path.dirname(path)))
        return relative.replace(os.sep, ".").removesuffix(".__init__")

    def roots(self, path: str) -> tuple[str, ...]:
        """The folders where a file's absolute imports find the user's own modules."""
        start = os.path.dirname(path)
        if start not in self._roots:
            roots = [self._outside_packages(start)]
            project = project_above(start)
            working = os.getcwd()
            for folder in (project, working if start.startswith(working) else None):
                if folder:
                    roots += [folder, os.path.join(folder, "src")]
            self._roots[start] = tuple(dict.fromkeys(roots))
        return self._roots[start]

    def child(self, folder: str, name: str, installed: bool, absent: set[str]) -> Location | None:
        base = os.path.join(folder, name)
        for location in (
            Location(os.path.join(base, "__init__.py"), base, installed),
            Location(base + ".py", None, installed),
        ):
            assert location.file
            if self._is_file(location.file):
                return location
            if not installed:
                absent.add(location.file)
        inside = base + os.sep
        if os.path.isdir(base) or any(path.startswith(inside) for path in self.texts):
            return Location(None, base, installed)
        return None

    def top_level(self, name: str, importer: str, installed: bool, absent: set[str]) -> Location | None:
        """The module that `import name` gives in the file `importer`, if its source is worth following."""
        own = self.roots(importer)[:1] if installed else self.roots(importer)
        candidates = [(folder, installed) for folder in own]
        if name not in sys.stdlib_module_names:
            candidates += [(folder, True) for folder in self.search_path if folder not in own]
        namespace = None
        for folder, elsewhere in candidates:
            found = self.child(folder, name, elsewhere, absent)
            if found and found.file:
                followed = folder in own or not _is_installed(folder) or self._builds_on_torch(found)
                return found if followed else None
            if name not in sys.stdlib_module_names:
                namespace = namespace or found
        return namespace

    def installed_package(self, name: str) -> Location | None:
        """What `import name` gives in a stub. Stubs outlast edits, so they cannot use the user's modules."""
        if name in sys.stdlib_module_names:
            return None
        found = (
            self.child(folder, name, True, set()) for folder in self.search_path if _is_installed(folder)
        )
        location = next((one for one in found if one and one.file), None)
        return location if location and self._builds_on_torch(location) else None

    def package_above(self, importer: str, level: int, installed: bool) -> Location:
        """The package that a relative import with `level` dots starts from."""
        folder = importer
        for _ in range(level):
            folder = os.path.dirname(folder)
        file = os.path.join(folder, "__init__.py")
        return Location(file if self._is_file(file) else None, folder, installed)

    def _builds_on_torch(self, location: Location) -> bool:
        """Following pandas or matplotlib would take long and show no shape."""
        assert location.file
        if location.file not in self._uses_torch:
            files = _sample_of_files(location.folder) if location.folder else iter([location.file])
            self._uses_torch[location.file] = any(map(_imports_torch, files))
        return self._uses_torch[location.file]

    def imports_of(self, path: str, absent: set[str]) -> tuple[list[str], bool]:
        """The user's files that a file imports, and whether it imports a package built on torch."""
        try:
            tree = parse_file(path, self.text(path))
        except SourceError:
            return [], False
        files: set[str | None] = set()
        for level, parts in imports_in(tree):
            if level:
                location: Location | None = self.package_above(path, level, False)
            else:
                location, parts = self.top_level(parts[0], path, False, absent), parts[1:]
            if location and location.installed and location.file:
                if self._builds_on_torch(location):
                    return [], True
                continue
            while location:
                files.add(location.file)
                if not parts or not location.folder:
                    break
                location, parts = self.child(location.folder, parts[0], False, absent), parts[1:]
        return sorted(file for file in files if file and file != path), False


def imports_in(node: ast.AST) -> Iterator[tuple[int, list[str]]]:
    """Each import at any depth, as its number of leading dots and its dotted name."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name.split(".")) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = node.module.split(".") if node.module else []
        yield from ((node.level, [*package, alias.name]) for alias in node.names)
    else:
        for child in inner_statements(node):
            yield from imports_in(child)


def _is_installed(path: str) -> bool:
    return not _INSTALL_FOLDERS.isdisjoint(path.split(os.sep))


def _ancestors(folder: str) -> Iterator[str]:
    while folder != os.path.dirname(folder):
        yield folder
        folder = os.path.dirname(folder)


def project_above(folder: str) -> str | None:
    return next(filter(_is_project_root, _ancestors(folder)), None)


def _is_project_root(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in ("pyproject.toml", "setup.py", ".git"))


def _sample_of_files(package: str) -> Iterator[str]:
    """A package's first files, breadth first, a few from each folder."""
    folders, left = [package], _FILES_SAMPLED_FOR_TORCH
    for folder in folders:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        folders += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
        files = [entry.path for entry in entries if entry.name.endswith(".py")][
            : _FILES_SAMPLED_FOR_TORCH // 4
        ]
        yield from files
        left -= len(files)
        if left <= 0:
            return


def _imports_torch(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return bool(_USES_TORCH.search(file.read(16_384)))
    except OSError:
        return False
