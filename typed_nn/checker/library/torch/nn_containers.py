"""`Sequential`, `ModuleList` and `ModuleDict`: the parts that their stubs cannot spell."""

from __future__ import annotations

from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.evaluator.operations import attributes, mappings, sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.torch.module_tree import contents, is_module
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_item
from typed_nn.checker.values.objects import (
    CONTENTS,
    ITEMS,
    MISSING,
    OPEN,
    Collection,
    Dict,
    Instance,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import Pair, column, has_many
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Unknown
from typed_nn.shapes.sizes import unknown_size


def _store(run: Run, container: Instance, pairs: tuple[Value, ...]) -> None:
    held = container.store.get(CONTENTS)
    if isinstance(held, Collection):
        run.heap.write(held, ITEMS, sequences.bounded(pairs))
    else:
        run.heap.write(container, CONTENTS, run.new_list(sequences.bounded(pairs)))


def _raw_pairs(run: Run, container: Instance) -> tuple[Value, ...]:
    held = container.store.get(CONTENTS)
    return held.items if isinstance(held, Collection) else contents(run, container)


def _add(run: Run, container: Instance, added: list[Pair | Many[Pair]], before: tuple[Value, ...]) -> None:
    for pair in added:
        if not isinstance(pair, Many) and isinstance(pair[0], str):
            run.heap.write(container, pair[0], pair[1])
    _store(run, container, (*before, *added))


@native("_checker.add_layers")
def _add_layers(run: Run, container: Value, layers: Value, replacing: bool = False) -> Value:
    """Append layers under their numbers, or the entries of a lone dict under their keys."""
    if not isinstance(container, Instance):
        return container
    before = () if replacing else _raw_pairs(run, container)
    items = sequences.consume(run, layers)
    if len(items) == 1 and isinstance(items[0], Dict):
        _add(run, container, list(mappings.pairs(run, items[0])), before)
        return container
    added: list[Pair | Many[Pair]] = []
    number = sequences.length(before)
    for item in items:
        name = str(number) if isinstance(number, int) else Unknown()
        added.append(Many((Unknown(), item.item), item.count) if isinstance(item, Many) else (name, item))
        number = number + sequences.length((item,))
    _add(run, container, added, before)
    return container


@native("_checker.layers_of")
def _layers_of(run: Run, container: Value) -> Value:
    if not isinstance(container, Instance):
        return Unknown()
    pairs = contents(run, container)
    return run.new_list(column(pairs, 1))


@native("_checker.named_layers")
def _named_layers(run: Run, container: Value) -> Value:
    return run.new_list(contents(run, container)) if isinstance(container, Instance) else Unknown()


@native("_checker.drop_layer")
def _drop_layer(run: Run, container: Value, name: Value) -> None:
    """`__delattr__`."""
    if not isinstance(container, Instance):
        return
    pairs = contents(run, container)
    if isinstance(name, str):
        run.heap.write(container, name, MISSING)
    if isinstance(name, str) and not has_many(pairs):
        _store(run, container, tuple([pair for pair in pairs if isinstance(pair, Many) or pair[0] != name]))
    elif pairs:
        _store(run, container, (Many(any_item(pairs), unknown_size()),))


@native("_checker.set_layer")
def _set_layer(run: Run, container: Value, name: Value, layer: Value) -> None:
    """`__setattr__`: a layer replaces the one of its name, or else goes last."""
    if not isinstance(container, Instance):
        return
    is_named = isinstance(name, str)
    pairs = contents(run, container) if is_named and name in container.store else ()
    position = next(
        (i for i, pair in enumerate(pairs) if not isinstance(pair, Many) and pair[0] == name), None
    )
    if isinstance(name, str):
        attributes.put_plainly(run, container, name, layer)
    if position is not None:
        _store(run, container, (*pairs[:position], (name, layer), *pairs[position + 1 :]))
    elif has_many(pairs) and is_module(layer):
        _store(run, container, (Many(any_item((*pairs, (name, layer))), unknown_size()),))
    elif not is_named and not _is_adding(run, container):
        havoc.reachable(
            run, container, run.reason(Cause.HAVOC, "a layer is set under a name that is not known")
        )
    elif not is_named or any(_may_be_layer(run, container, one) for one in leaves(layer)):
        _store(run, container, (*_raw_pairs(run, container), (name, layer)))


def _is_adding(run: Run, container: Instance) -> bool:
    """`add_module` and a container's own methods are taken to use a new name."""
    return run.frame.receiver is container


def _may_be_layer(run: Run, container: Instance, value: Value) -> bool:
    """An unknown that a container's own method assigns is taken to be a setting."""
    is_own = run.frame.receiver is container and not run.frame.module.stub
    return is_module(value) or (isinstance(value, Unknown) and not is_own)


@native("_checker.replace_layer")
def _replace_layer(run: Run, container: Value, index: Value, layer: Value) -> Value:
    """Replace the layer at an index, keeping its name. False if that is not known."""
    if not isinstance(container, Instance) or not isinstance(index, int):
        return False
    pairs = contents(run, container)
    names = column(pairs, 0)
    if has_many(names) or not -len(names) <= index < len(names) or not isinstance(names[index], str):
        return False
    _set_layer(run, container, names[index], layer)
    return True


@native("_checker.entries_of")
def _entries_of(run: Run, container: Value) -> Value:
    """The dict behind a `ModuleDict`, or behind an instance of a subclass of `dict`."""
    if not isinstance(container, Instance):
        return Unknown()
    if container.store.get(CONTENTS, MISSING) is MISSING:
        is_vague = OPEN in container.store and not container.cls.is_layer
        run.heap.write(
            container,
            CONTENTS,
            run.unknown(Cause.NOT_FOLLOWED, "a dict that is not followed")
            if is_vague
            else Dict(run.heap, {}),
        )
    return flow.present(container.store[CONTENTS])
