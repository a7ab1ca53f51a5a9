"""What the stub of OmegaConf imports from `_checker`."""

from __future__ import annotations

from typed_nn.checker.evaluator.calls import calls, havoc, records
from typed_nn.checker.evaluator.operations import mappings, sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking
from typed_nn.checker.library.packages.omegaconf import interpolation, loading, nodes
from typed_nn.checker.library.packages.omegaconf.nodes import SCHEMA, Place
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Class, Collection, Dict, Keywords, Value
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.values import Many, Unknown


@native("_checker.config_from")
def _create(run: Run, source: Value) -> Value:
    node = nodes.adopt(run, source)
    return nodes.view(run, Place(node)) if isinstance(node, Dict | Collection | Unknown) else nodes.lost(run)


@native("_checker.config_parse")
def _parse(run: Run, source: Value) -> Value:
    return nodes.view(run, Place(loading.parse(run, source)))


@native("_checker.config_node")
def _node(run: Run, config: Value) -> Value:
    return nodes.place_of(run, config).node


@native("_checker.config_adopt")
def _adopt(run: Run, value: Value) -> Value:
    return nodes.adopt(run, value)


@native("_checker.config_copy")
def _copy(run: Run, config: Value) -> Value:
    """The copy's interpolations still see the nodes above the original."""
    place = nodes.place_of(run, config)
    return nodes.view(run, Place(nodes.adopt(run, place.node), place.above))


@native("_checker.config_value")
def _value(run: Run, config: Value, written: Value) -> Value:
    """What a program gets for one of a config's own entries."""
    place = nodes.place_of(run, config)

    def read(one: Value) -> Value:
        found = interpolation.follow(run, place.below(one))
        return nodes.lost(run) if nodes.is_mandatory(found.node) else nodes.view(run, found)

    return flow.map_choice(flow.resolve(run, written), read)


@native("_checker.config_put")
def _put(run: Run, config: Value, key: Value, value: Value) -> None:
    nodes.put(run, nodes.place_of(run, config).node, flow.collapse(run, key), nodes.adopt(run, value))


@native("_checker.config_merge")
def _merge(run: Run, config: Value, other: Value) -> Value:
    place = nodes.place_of(run, config)
    merged = nodes.merged(run, place.node, nodes.adopt(run, other))
    if merged is not place.node:
        havoc.reachable(run, place.node)
    return nodes.view(run, Place(merged, place.above))


@native("_checker.config_update")
def _update(run: Run, config: Value, key: Value, value: Value, merge: Value) -> None:
    node = nodes.place_of(run, config).node
    nodes.update(run, node, flow.collapse(run, key), nodes.adopt(run, value), merges=merge is not False)


@native("_checker.config_select")
def _select(run: Run, config: Value, key: Value, default: Value) -> Value:
    if not isinstance(key, str) or key.startswith("."):
        return nodes.lost(run)
    found = interpolation.select(run, nodes.place_of(run, config), key)
    return default if found.node is MISSING or nodes.is_mandatory(found.node) else nodes.view(run, found)


@native("_checker.config_resolve")
def _resolve(run: Run, config: Value) -> None:
    place = nodes.place_of(run, config)
    if isinstance(place.node, Dict):
        nodes.merged(run, place.node, interpolation.resolved(run, place))
    else:
        havoc.reachable(run, place.node)


def as_container(run: Run, node: Value, *, builds: bool) -> Value:
    """Nodes as plain dicts and lists. With `builds`, one that came from a dataclass is an instance of it."""

    def inner(item: Value) -> Value:
        return flow.map_choice(item, lambda one: as_container(run, one, builds=builds))

    if isinstance(node, Many):
        return Many(inner(node.item), node.count)
    if isinstance(node, Collection):
        return run.new_list(tuple(map(inner, node.items)))
    if not isinstance(node, Dict):
        return node
    plain = Dict(run.heap, {key: inner(item) for key, item in mappings.entries(node).items()})
    cls = plain.store.pop(SCHEMA, None)
    if not builds or not isinstance(cls, Class):
        return plain
    fields = records.fields_of(cls)
    given: Keywords = {
        name: value
        for name, value in mappings.as_keywords(run, plain).items()
        if not isinstance(name, str) or (name in fields and fields[name].in_init)
    }
    return calls.call(run, cls, [], given)


@native("_checker.config_container")
def _container(run: Run, config: Value, resolve: Value, builds: Value) -> Value:
    place = nodes.place_of(run, config)
    if not isinstance(resolve, bool) or not isinstance(builds, bool) or is_tuple(place.node):
        return nodes.lost(run)
    node = interpolation.resolved(run, place) if resolve else nodes.adopt(run, place.node)
    return as_container(run, node, builds=builds)


@native("_checker.config_resolver")
def _register(run: Run, name: Value, function: Value) -> None:
    if isinstance(name, str):
        run.heap.write(run.importer.process, (interpolation.RESOLVER, name), function)


@native("_checker.config_assign_words")
def _assign_words(run: Run, config: Value, words: Value) -> None:
    """Carry out a dot list, such as `["model.width=8"]`."""
    node = nodes.place_of(run, config).node
    for word in sequences.items_of(run, words):
        if isinstance(word, str):
            key, _, text = word.partition("=")
            value = asking.set_as(run, loading.parse(run, text), f"the run's {key}")
            nodes.update(run, node, key, nodes.adopt(run, value))
        else:
            havoc.reachable(run, node, nodes.lost(run).reason)
