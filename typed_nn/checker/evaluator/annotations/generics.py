"""The sizes that an instance of a generic class was made for."""

from __future__ import annotations

from typed_nn.checker.evaluator.annotations import conformance, hints
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import TYPE_ARGUMENTS, Applied, Class, Instance
from typed_nn.rules.matching import Bindings
from typed_nn.shapes.patterns import AxisPattern, Computed, Fixed, Named, PatternError
from typed_nn.shapes.sizes import Dim, unknown_size


def sizes_of(run: Run, instance: Instance, cls: Class) -> dict[str, Dim]:
    """The type variables of `cls`, as its constructor bound them or as a subclass's bases spell them."""
    if not cls.type_variables:
        return {}
    kept = instance.store.get((TYPE_ARGUMENTS, cls))
    return _inherited(run, instance, cls) | (kept.sizes if isinstance(kept, Bindings) else {})


def remember(run: Run, instance: Instance, cls: Class, bindings: Bindings) -> None:
    kept = Bindings()
    kept.sizes = {name: size for name, size in bindings.sizes.items() if name in cls.type_variables}
    kept.sizes |= sizes_of(run, instance, cls)
    run.heap.write(instance, (TYPE_ARGUMENTS, cls), kept)


def _inherited(run: Run, instance: Instance, cls: Class) -> dict[str, Dim]:
    for heir in instance.cls.mro:
        if heir is cls or cls not in heir.mro or not heir.module.may_have_shapes:
            continue
        for base in hints.applied_bases(run, heir):
            if base.origin is cls:
                return _spelled(cls, base, sizes_of(run, instance, heir))
    return {}


def _spelled(cls: Class, base: Applied, known: dict[str, Dim]) -> dict[str, Dim]:
    sizes = {}
    for name, argument in zip(cls.type_variables, base.args, strict=False):
        axes = hints.size_patterns(argument) if conformance.is_size_type(argument) else ()
        if len(axes) == 1 and (size := _size(axes[0], known)) is not None:
            sizes[name] = size
    return sizes


def _size(axis: AxisPattern, known: dict[str, Dim]) -> Dim | None:
    if isinstance(axis, Fixed):
        return axis.size
    if isinstance(axis, Named):
        return known.get(axis.name)
    if not isinstance(axis, Computed) or not axis.names <= known.keys():
        return None
    try:
        return axis.evaluate(known.__getitem__, lambda _: unknown_size())
    except PatternError:
        return None
