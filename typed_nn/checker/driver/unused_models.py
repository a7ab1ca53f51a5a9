"""Checks models as they would be built: with their defaults, and as the file's own code builds them.

With all arguments free, a constructor's lists and layer classes are unknown. Its defaults are one choice that
must work. Flags are not varied here, since callers change them together with the sizes.
"""

from __future__ import annotations

import ast
from collections.abc import Callable

from typed_nn.checker import limits
from typed_nn.checker.driver import inference
from typed_nn.checker.driver.entry_points import EntryChecker, Harness
from typed_nn.checker.evaluator.annotations import signatures
from typed_nn.checker.evaluator.annotations.symbolic_inputs import InputSymbols, Variant
from typed_nn.checker.evaluator.calls.instances import Built
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.report import Note
from typed_nn.checker.source.excerpts import span_of
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import OPEN, Class, Function, Instance

_DEFAULTS = Variant(uses_defaults=True)


def _forward_of(cls: Class) -> Function | None:
    forward = attributes.function_of(cls.find("forward")) if cls.is_layer else None
    is_own = forward and not forward.module.installed and not forward.code.is_placeholder
    return forward if is_own else None


def _has_defaults(function: Function | None) -> bool:
    return bool(function and (function.defaults or function.code.parameters.kwarg))


def _harness(checker: EntryChecker, cls: Class | None, *, is_annotated: bool = False) -> Harness:
    return Harness(checker, cls, InputSymbols(checker.uses), _DEFAULTS, is_annotated)


def _needing_defaults(harness: Harness, found: list[Candidate]) -> list[Candidate]:
    """The first fault is the one that a real run would meet."""
    faults = sorted((one for one in found if one.is_fault), key=lambda one: one.progress)[:1]
    suspects = [one for one in found if one.is_suspect and not (faults and one.progress > faults[0].progress)]
    return [one._replace(defaults=harness.symbols.shown_defaults) for one in (*suspects, *faults)]


def parts_in(tree: ast.Module) -> set[str]:
    """The names that other classes' methods use. A part of a model need only work as that model builds it."""
    return {
        node.id
        for cls in tree.body
        if isinstance(cls, ast.ClassDef)
        for statement in cls.body
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id != cls.name
    }


def check_defaults(
    checker: EntryChecker, definition: Class | Function, parts: Callable[[], set[str]]
) -> list[Candidate]:
    """`parts` walks the whole file, so it is asked only for a class that has defaults."""
    if isinstance(definition, Class):
        return _check_class(checker, definition, parts)
    return _check_factory(checker, definition)


def _check_class(checker: EntryChecker, cls: Class, parts: Callable[[], set[str]]) -> list[Candidate]:
    """Other methods than `forward` may be meant for other arguments than the defaults."""
    forward = _forward_of(cls)
    if not forward or _has_fault(checker, forward):
        return []
    in_forward = forward.method_of is cls and forward.defaults
    if not in_forward and not _has_defaults(attributes.function_of(cls.find("__init__"))):
        return []
    is_part = cls.name in parts()
    if is_part and not (in_forward and forward.code.optional):
        return []
    with _harness(checker, None) as plain:
        is_annotated = signatures.signature_of(plain.run, forward).has_shapes
    with _harness(checker, cls, is_annotated=is_annotated) as harness:
        harness.variant = _DEFAULTS._replace(is_part=is_part)
        found = harness.build()
        return _needing_defaults(harness, found + _check_forward(harness, forward, cls.node))


def _has_fault(checker: EntryChecker, function: Function) -> bool:
    """Other inputs would meet the same mistake, perhaps on another line."""
    return any(
        one.finding.function == function.qualified_name and one.is_fault
        for one in checker.recorder.candidates
    )


def _check_factory(checker: EntryChecker, function: Function) -> list[Candidate]:
    """A function's defaults may only suit some of its other arguments, so only what it builds counts then."""
    with _harness(checker, None) as harness:
        built: list[Candidate] = []
        harness.at_end = lambda: built.extend(check_built(checker, harness.run))
        found = inference.infer(harness, function).candidates
        return built if function.code.parameters.required else _needing_defaults(harness, found) + built


def check_built(checker: EntryChecker, run: Run) -> list[Candidate]:
    """Check the `forward` of each model that a run has built, and has not called on known shapes."""
    found: list[Candidate] = []
    for model, site in list(run.state(Built).items())[: limits.BUILT_MODELS]:
        forward = _forward_of(model.cls)
        if forward and OPEN not in model.store and (site, model.cls) not in checker.built:
            checker.built.add((site, model.cls))
            found += _check_instance(checker, run, model, forward, site)
    return found


def _check_instance(
    checker: EntryChecker, run: Run, model: Instance, forward: Function, site: ast.AST
) -> list[Candidate]:
    is_annotated = signatures.signature_of(run, forward).has_shapes
    with _harness(checker, model.cls, is_annotated=is_annotated) as harness:
        harness.run.path.facts = run.path.facts
        harness.adopt(model)
        found = _check_forward(harness, forward, site)
    note = Note(span_of(checker.module.path, site), f"this is for the {model.cls.name} that is built here")
    return [
        one._replace(finding=one.finding._replace(notes=(*one.finding.notes, note)), depth=one.depth + 1)
        for one in found
        if one.finding.code != "shape-unknown"
    ]


def _check_forward(harness: Harness, forward: Function, site: ast.AST | None) -> list[Candidate]:
    if forward.module is not harness.checker.module:
        harness.run.frame.node = site  # Its faults are placed here.
    if harness.is_annotated:
        return harness.attempt(forward, forward).candidates
    return inference.infer(harness, forward).candidates
