"""Finds definitions in the stubs. Files that mention a name are scanned, and only what is used is parsed."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from typed_nn.checker.source.parsing import SourceError
from typed_nn.installation import STUBS

_ESSENTIAL = ("torch", "torch.nn", "torch.nn.functional", "torch.nn.modules", "numpy", "typed_nn")

# A triple-quoted string is matched too, so that the lines inside it are passed over.
_STATEMENT = re.compile(
    r'"""[\s\S]*?"""'
    r"|'''[\s\S]*?'''"
    r"|\n(?:(?:async +)?def +(?P<def>\w+)|class +(?P<class>\w+)|(?P<import>from|import) "
    r"|(?P<decorator>@)|(?!(?:else|try|finally|except)\b)(?P<name>\w+) *[:=]|(?P<other>\w))"
)


def broken_installation(lacking: str) -> str:
    return f"cannot check: this installation of typed-nn lacks {lacking}; install it again"


class _Span(NamedTuple):
    start: int
    end: int


class StubModule:
    """One .pyi file. `beneath` is the stub of the same module that this one adds to."""

    def __init__(self, index: StubIndex, name: str, path: str, beneath: StubModule | None) -> None:
        self.name = name
        self.path = path
        self.is_package = os.path.basename(path) == "__init__.pyi"
        self._index = index
        self._beneath = beneath
        self._spans: dict[str, _Span] | None = None
        self._starred: list[str] = []
        self._borrowed: set[str] = set()
        self._found: dict[str, tuple[StubModule, list[ast.stmt]] | None] = {}

    def lookup(self, name: str) -> tuple[StubModule, list[ast.stmt]] | None:
        """The module that defines the name, and its statements there. A malformed one raises SyntaxError."""
        if name not in self._found:
            owner = next((module for module in self._sources(set()) if module._defines(name)), None)
            if owner is self:
                self._found[name] = self, self._parse(self._definitions()[name])
            else:
                self._found[name] = owner.lookup(name) if owner else None
        return self._found[name]

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for module in self._sources(set()) for name in module._definitions()))

    @cached_property
    def hides_source(self) -> bool:
        """Whether the stub stands for the whole module, and is no overlay."""
        return any("__hides_source__" in module._definitions() for module in self._layers())

    @cached_property
    def described(self) -> frozenset[str]:
        """The names that it defines or passes on, without those that it imports for its own use."""
        sources = self._sources(set())
        return frozenset(
            name for module in sources for name in module._definitions().keys() - module._borrowed
        )

    def _layers(self) -> Iterator[StubModule]:
        yield self
        yield from self._beneath._layers() if self._beneath else ()

    def _sources(self, seen: set[str]) -> Iterator[StubModule]:
        """The files whose names are this module's, by precedence."""
        if self.path in seen:
            return
        seen.add(self.path)
        if self._needs_scan:
            self._definitions()
        yield self
        for name in self._starred:
            if module := self._index.module(name):
                yield from module._sources(seen)
            elif self.path.startswith(STUBS):
                raise SourceError(broken_installation(f"the stub of {name}"))
        if self._beneath:
            yield from self._beneath._sources(seen)

    @cached_property
    def _text(self) -> str:
        try:
            return "\n" + self._index.text(self.path)
        except (OSError, UnicodeError) as error:
            raise self._unreadable(error) from error

    @cached_property
    def _needs_scan(self) -> bool:
        """Whatever is looked up: for its starred imports or, in a user's stub, to tell of a malformed one."""
        return not self.path.startswith(STUBS) or "import *" in self._text

    def _defines(self, name: str) -> bool:
        return (self._spans is not None or name in self._text) and name in self._definitions()

    def _definitions(self) -> dict[str, _Span]:
        if self._spans is None:
            try:
                self._spans = self._scan()
            except (SyntaxError, UnicodeError) as error:
                raise self._unreadable(error) from error
        return self._spans

    def _unreadable(self, error: Exception) -> SourceError:
        return SourceError(f"the stub {os.path.basename(self.path)} cannot be read: {error}")

    def _scan(self) -> dict[str, _Span]:
        spans: dict[str, _Span] = {}
        starts = [match for match in _STATEMENT.finditer(self._text) if match.lastgroup]
        ends = [match.start() for match in starts[1:]] + [len(self._text)]
        decorated_at: int | None = None
        overloaded: str | None = None
        for match, end in zip(starts, ends, strict=False):
            kind = match.lastgroup or ""
            start = match.start() if decorated_at is None else decorated_at
            decorated_at = start if kind == "decorator" else None
            if kind == "decorator":
                continue
            name = match[kind]
            if kind == "import":
                spans.update(dict.fromkeys(self._imported(_Span(start, end)), _Span(start, end)))
            elif kind != "other":
                self._borrowed.discard(name)
                spans[name] = _Span(spans[name].start if (kind, name) == ("def", overloaded) else start, end)
            overloaded = name if kind == "def" else None
        return spans

    def _imported(self, span: _Span) -> Iterator[str]:
        statement = self._parse(span)[0]
        assert isinstance(statement, (ast.Import, ast.ImportFrom))
        for alias in statement.names:
            if isinstance(statement, ast.ImportFrom) and alias.name == "*":
                self._starred.append(self._absolute(statement))
            else:
                name = alias.asname or alias.name.partition(".")[0]
                # As in any stub, `import name as name` passes a name on.
                if alias.asname != alias.name:
                    self._borrowed.add(name)
                yield name

    def _absolute(self, statement: ast.ImportFrom) -> str:
        if not statement.level:
            return statement.module or ""
        parts = self.name.split(".")
        package = parts[: len(parts) - statement.level + self.is_package]
        return ".".join([*package, statement.module] if statement.module else package)

    def _parse(self, span: _Span) -> list[ast.stmt]:
        lines_before = "\n" * self._text.count("\n", 0, span.start)
        return ast.parse(lines_before + self._text[span.start + 1 : span.end], self.path).body


class StubIndex:
    """The stubs that ship with the checker, under those in the user's folders."""

    def __init__(self, extra_folders: Sequence[str] = ()) -> None:
        self._folders = [*extra_folders, STUBS]
        self._modules: dict[str, StubModule | None] = {}
        self._unsaved: dict[str, str] = {}
        self.looked_at: set[str] = set()  # The paths in the user's folders, whether or not a stub is there.

    def text(self, path: str) -> str:
        if path in self._unsaved:
            return self._unsaved[path]
        with open(path, encoding="utf-8") as file:
            return file.read().removeprefix("\ufeff")

    def update(self, path: str, text: str | None) -> bool:
        """Use this text for a stub, or with None the disk's. True if that outdates what was looked up."""
        if text is None:
            self._unsaved.pop(path, None)
        elif path.endswith(".pyi"):
            self._unsaved[path] = text
        if path in self.looked_at:
            self._modules = {}
        return path in self.looked_at

    def missing(self) -> str | None:
        """The first of the stubs that every installation must have, if this one lacks it."""
        paths = (os.path.join(STUBS, *name.split("."), "__init__.pyi") for name in _ESSENTIAL)
        return next((path for path in paths if not os.path.isfile(path)), None)

    def module(self, name: str) -> StubModule | None:
        if name not in self._modules:
            module = None
            for folder in reversed(self._folders):
                stem = os.path.join(folder, *name.split("."))
                for path in (os.path.join(stem, "__init__.pyi"), stem + ".pyi"):
                    if folder != STUBS:
                        self.looked_at.add(path)
                    if path in self._unsaved or os.path.isfile(path):
                        module = StubModule(self, name, path, module)
                        break
            self._modules[name] = module
        return self._modules[name]
