"""`hydra.utils.instantiate`: calls what the `_target_` entries of a config name."""

from __future__ import annotations

from typing import NamedTuple

from typed_nn.checker.evaluator.calls import calls, havoc
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import attributes, mappings, sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.evaluator.syntax import import_statements
from typed_nn.checker.library.outside import asking
from typed_nn.checker.library.packages.omegaconf import as_container, interpolation, nodes
from typed_nn.checker.library.packages.omegaconf.nodes import SCHEMA, Place
from typed_nn.checker.state import flow
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, OPEN, Collection, Dict, Keywords, Marker, Value, keyed
from typed_nn.checker.values.tuples import has_many
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Unknown


class Manner(NamedTuple):
    """The settings that a node passes on to those below it."""

    convert: Value = "none"
    recursive: Value = True


@native("_checker.locate")
def locate(run: Run, path: Value) -> Value:
    """What a dotted name stands for, as the program itself would import it."""
    if not isinstance(path, str):
        return path
    first, *rest = path.split(".")
    if not all(map(str.isidentifier, (first, *rest))):
        return run.unknown(Cause.UNRESOLVED, f"`{path}` is not found")
    home = asking.home(run)
    run.push(Frame(home, home))
    try:
        found = home if first == "__main__" else import_statements.by_name(run, first)
        for name in rest:
            found = attributes.find(run, found, name) if found is not MISSING else found
    finally:
        run.pop()
    return run.unknown(Cause.UNRESOLVED, f"`{path}` is not found") if found is MISSING else found


def _handed_over(run: Run, node: Value, manner: Manner) -> Value:
    if not isinstance(node, Dict | Collection):
        return nodes.lost(run) if nodes.is_mandatory(node) else node
    if manner.convert == "none" or (manner.convert == "partial" and SCHEMA in node.store):
        return nodes.view(run, Place(node))
    return as_container(run, node, builds=manner.convert == "object")


def _built(run: Run, node: Value, manner: Manner, args: list[Value]) -> Value:
    """A node with objects in place of the targets in it."""
    node = flow.collapse(run, node)
    if isinstance(node, Many):
        return Many(_built(run, node.item, manner, []), node.count)
    if isinstance(node, Collection):
        return nodes.new_list(run, tuple([_built(run, item, manner, []) for item in node.items]))
    if not isinstance(node, Dict):
        return node
    entries = dict(mappings.entries(node))
    manner = Manner(entries.get("_convert_", manner.convert), entries.get("_recursive_", manner.recursive))
    is_partial = entries.get("_partial_", False)
    are_known = isinstance(manner.convert, str) and {type(manner.recursive), type(is_partial)} == {bool}
    if not are_known or (OPEN in entries and "_target_" not in entries):
        return havoc.call(run, nodes.lost(run), [node, *args], {})
    if "_target_" not in entries:
        return Dict(run.heap, {key: _built(run, item, manner, []) for key, item in entries.items()})
    target = locate(run, flow.collapse(run, entries["_target_"]))
    keywords: Keywords = {OPEN: nodes.lost(run)} if OPEN in entries else {}
    for key, item in entries.items():
        if not isinstance(key, str) or key in ("_target_", "_convert_", "_recursive_", "_partial_"):
            continue
        if not (is_partial and nodes.is_mandatory(item)):
            item = flow.collapse(run, flow.present(item, nodes.lost(run)))
            is_call = isinstance(item, Dict) and "_target_" in item.store and manner.recursive
            item = _built(run, item, manner, []) if manner.recursive else item
            keywords[key] = item if is_call else _handed_over(run, item, manner)
    listed = sequences.items_of(run, keywords.pop("_args_", ()))
    given = args or list(listed)
    if is_partial:
        return calls.call(run, imports.named(run, "functools", "partial"), [target, *given], keywords)
    return calls.call(run, target, given, keywords)


@native("_checker.instantiate", raw=True)
def _instantiate(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    config = args[0] if args else kwargs.get("config", MISSING)
    extra: Keywords = {key: value for key, value in kwargs.items() if args or key != "config"}
    place = nodes.place_of(run, config)
    if place.node is None:
        return None
    node = nodes.adopt(run, place.node)
    if isinstance(node, Dict) and not has_many(args) and not any(isinstance(key, Marker) for key in extra):
        node = nodes.merged(run, node, nodes.adopt(run, Dict(run.heap, keyed(extra))))
    elif not isinstance(node, Collection):
        return havoc.call(run, node if isinstance(node, Unknown) else nodes.lost(run), args[1:], extra)
    node = interpolation.resolved(run, Place(node, place.above))
    convert = extra.get(
        "_convert_", nodes.child(run, node, "_convert_") if isinstance(node, Dict) else MISSING
    )
    manner = Manner("none" if convert is MISSING else convert)
    made = _built(run, node, manner, args[1:])
    return made if isinstance(node, Dict) and "_target_" in node.store else _handed_over(run, made, manner)
