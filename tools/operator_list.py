"""Writes docs/operators.md: every name of torch, einops and numpy that the stubs describe."""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from typed_nn.checker.source.stub_index import StubIndex, StubModule
from typed_nn.installation import STUBS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "operators.md"
LIBRARIES = ("torch", "einops", "numpy")
ARRAY_CLASSES = {"torch": "Tensor", "numpy": "ndarray"}
INTRODUCTION = """\
# Operators

The names that the checker knows, by module. `make docs` writes this page from `stubs/`.

- A name that is not listed gives an unknown result. So does an argument that its rule does not understand.
- A function of `torch` is also a tensor method, as in `x.sum(1)`. Its in-place form, as in `x.add_(y)`, must
  give a result that fits `x`. Python's operators, indexing and slice assignment are followed too.
- A size that depends on elements, as after `nonzero`, `unique` or a boolean mask, is `?`.
- `squeeze` of a named size gives `...`, since that size may be 1.
- A slice with small constant bounds requires a named axis to be long enough: `x[:-1]` has `n - 1` items
  given `n >= 1`, and `x[:3]` has 3 given `n >= 3`. `x[:512]` and `x[:t]` give a `min`.
"""


def public_modules(library: str) -> list[str]:
    paths = Path(STUBS, library).rglob("*.pyi")
    modules = (path.relative_to(STUBS).with_suffix("").parts for path in paths)
    names = (".".join(parts).removesuffix(".__init__") for parts in modules)
    return sorted(name for name in names if "._" not in name)


def own_names(module: StubModule) -> Iterator[str]:
    """The names that the module or its private files define, without those it borrows from elsewhere."""
    for name in module.names():
        found = module.lookup(name)
        if found is None or not (found[0] is module or found[0].name.startswith(f"{module.name}._")):
            continue
        statement = found[1][0]
        if isinstance(statement, ast.ImportFrom):
            if statement.level == 1 and module.is_package and (statement.module or "").startswith("_"):
                yield name
        elif not isinstance(statement, ast.Import):
            yield name


def members(module: StubModule, class_name: str) -> list[str]:
    found = module.lookup(class_name)
    definition = found[1][0] if found else None
    body = definition.body if isinstance(definition, ast.ClassDef) else []
    return [member.name for member in body if isinstance(member, ast.FunctionDef)]


def section(title: str, names: Iterable[str]) -> str:
    public = sorted(
        {name for name in names if not name.startswith("_")}, key=lambda name: (name.lower(), name)
    )
    listing = textwrap.fill(", ".join(f"`{name}`" for name in public), 110)
    return f"\n## {title}\n\n{listing}\n" if public else ""


def page() -> str:
    index = StubIndex()
    sections = [INTRODUCTION]
    for name in (name for library in LIBRARIES for name in public_modules(library)):
        module = index.module(name)
        assert module is not None
        sections.append(section(name, own_names(module)))
        if name in ARRAY_CLASSES:
            sections.append(section(f"{name}.{ARRAY_CLASSES[name]}", members(module, ARRAY_CLASSES[name])))
    return "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
