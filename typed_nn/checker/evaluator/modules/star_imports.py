"""Names that a module takes with `import *`.

Nothing is copied at the statement. A name that the module lacks is looked for in its sources, the last one
first, and a source is run only if its text could hold that name.
"""

from __future__ import annotations

import builtins
import re
from functools import lru_cache

from typed_nn.checker import limits
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.source.parsing import SourceError
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Collection, Module, Value
from typed_nn.rules.values import Unknown

_STARTS_A_LINE = re.compile(r"\n(?:class |def |)(\w+)")


def find(run: Run, module: Module, name: str, seen: frozenset[Module] = frozenset()) -> Value:
    """A name of the module's own, or one of those that it takes. MISSING if it has neither."""
    if run.reads is not None:
        run.reads.append((module, name))
    if name in module.store:
        return module.store[name]
    unknown: Value = MISSING
    for source in reversed(module.stars) if not name.startswith("_") else ():
        if not isinstance(source, Module):
            found = imports.member(run, source, name)
            if not isinstance(found, Unknown):
                return found
            unknown = found
        elif source.stub:
            if source.stub.lookup(name):
                return imports.member(run, source, name)
        elif source.overlay and source.overlay.stub and name in source.overlay.stub.described:
            return imports.member(run, source, name)
        elif source not in seen and _may_export(run, module, source, name):
            imports.ensure_all_imported(run, [source])
            found = MISSING if _hides(source, name) else find(run, source, name, seen | {module})
            if found is not MISSING:
                return found
    return MISSING if hasattr(builtins, name) else unknown


def _hides(module: Module, name: str) -> bool:
    exported = module.store.get("__all__")
    listed = exported.items if isinstance(exported, Collection) else exported
    return isinstance(listed, tuple) and all(isinstance(one, str) and one != name for one in listed)


def _may_export(run: Run, taker: Module, source: Module, name: str) -> bool:
    """A look at the text spares running each of a package's many modules to find one name."""
    if taker.reads and not source.installed:
        taker.reads.add(source.path)
    try:
        text = source.text = source.text or run.importer.sources.text(source.path)
    except SourceError:
        return False
    if len(taker.stars) <= limits.STARRED_PACKAGES or name.lower().startswith(_hint(source.name)):
        return name in text or "import *" in text
    # A package that gathers hundreds of others is searched only where the name points or is defined.
    return name in _top_level_names(text)


@lru_cache(maxsize=2048)
def _hint(module_name: str) -> str:
    return module_name.rpartition(".")[2].replace("_", "")


@lru_cache(maxsize=2048)
def _top_level_names(text: str) -> frozenset[str]:
    return frozenset(_STARTS_A_LINE.findall(f"\n{text}"))
