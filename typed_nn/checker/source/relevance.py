"""Whether a file could ever meet a tensor. One that cannot is only parsed."""

from __future__ import annotations

import re
from typing import NamedTuple

from typed_nn.checker.source.parsing import SourceError
from typed_nn.checker.source.sources import Sources

_IMPORTS_TENSORS = re.compile(
    r"\b(?:import|from)\b[^\n#]*\b(?:torch\w*|numpy|einops|jaxtyping|typed_nn|hydra)\b"
)


class Imports(NamedTuple):
    """What one file imports: tensors, the user's `files`, and `absent` ones should they appear."""

    tensors: bool
    files: tuple[str, ...] = ()
    absent: frozenset[str] = frozenset()


class Relevance:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._imports: dict[str, Imports] = {}

    def _imports_of(self, path: str) -> Imports:
        if path not in self._imports:
            try:
                text = self.sources.text(path)
            except SourceError:
                text = ""
            if _IMPORTS_TENSORS.search(text):
                self._imports[path] = Imports(True)
            else:
                absent: set[str] = set()
                files, uses_package = self.sources.imports_of(path, absent)
                self._imports[path] = Imports(uses_package, tuple(files), frozenset(absent))
        return self._imports[path]

    def all_imports(self, path: str) -> Imports:
        """What a file imports, at any remove. The search stops at the first sign of tensors."""
        files, seen, absent = [path], {path}, set[str]()
        for file in files:
            imports = self._imports_of(file)
            if imports.tensors:
                return imports
            absent |= imports.absent
            files += [other for other in imports.files if other not in seen]
            seen.update(imports.files)
        return Imports(False, tuple(sorted(files)), frozenset(absent))
