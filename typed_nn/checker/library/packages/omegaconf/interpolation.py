"""The values of interpolations.

Each reading of a config has a bound on its depth and on its work, so one that refers to itself, or doubles at
each level, soon gives an unknown.
"""

from __future__ import annotations

from collections.abc import Callable

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import attributes, mappings, strings
from typed_nn.checker.library.outside.config_values import TooLarge
from typed_nn.checker.library.packages.omegaconf import grammar, nodes
from typed_nn.checker.library.packages.omegaconf.nodes import Place
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Collection, Dict, Keywords, Marker, Value
from typed_nn.checker.values.tuples import one_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many

RESOLVER = Marker("RESOLVER")  # In the process, with a name: the function that is registered under it.


def follow(run: Run, place: Place) -> Place:
    """Where a value leads, if it is an interpolation."""
    return _bounded(run, lambda reading: reading.follow(place, 0))


def select(run: Run, place: Place, path: str) -> Place:
    """The entry at a dotted path below a node. Its node is MISSING if there is none."""
    return _bounded(run, lambda reading: reading.select(place, path, 0))


def resolved(run: Run, place: Place) -> Value:
    """A copy of a node that has values in place of all interpolations."""
    return _bounded(run, lambda reading: Place(reading.copy(place, 0))).node


def _bounded(run: Run, read: Callable[[_Reading], Place]) -> Place:
    try:
        return read(_Reading(run))
    except TooLarge:
        return Place(run.unknown(Cause.LIMIT, "an interpolation that is circular, or too large to follow"))


class _Reading:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.room = limits.NESTED_ITEMS

    def _spend(self, depth: int, work: int = 1) -> None:
        self.run.budget.spend(work)
        self.room -= work
        if self.room < 0 or depth > limits.CONFIG_DEPTH:
            raise TooLarge

    def follow(self, place: Place, depth: int) -> Place:
        text = flow.collapse(self.run, place.node)
        if not isinstance(text, str) or not nodes.is_interpolation(text):
            return Place(text, place.above)
        self._spend(depth, 1 + len(text) // limits.BYTES_PER_STEP)
        try:
            return self._evaluate(grammar.Reader(text).string(), place.above, depth + 1)
        except ValueError:
            return Place(nodes.lost(self.run))

    def select(self, place: Place, path: str, depth: int) -> Place:
        for step in nodes.split_key(path):
            place = self.follow(place.below(nodes.child(self.run, place.node, step)), depth)
        return place

    def copy(self, place: Place, depth: int) -> Value:
        place = self.follow(place, depth)
        node = place.node
        if not isinstance(node, Dict | Collection):
            return node

        def inner(item: Value) -> Value:
            if isinstance(item, Many):
                return Many(inner(one_of(item)), item.count)
            return flow.map_choice(item, lambda one: self.copy(place.below(one), depth + 1))

        self._spend(depth, 1 + (len(node.store if isinstance(node, Dict) else node.items) >> 3))
        if isinstance(node, Collection):
            return nodes.new_list(self.run, tuple(map(inner, node.items)))
        return Dict(self.run.heap, {key: inner(item) for key, item in mappings.entries(node).items()})

    def _value(self, syntax: object, above: tuple[Value, ...], depth: int) -> Value:
        return nodes.view(self.run, self._evaluate(syntax, above, depth))

    def _evaluate(self, syntax: object, above: tuple[Value, ...], depth: int) -> Place:
        run = self.run
        if isinstance(syntax, grammar.Reference):
            found = self._look_up(self._value(syntax.path, above, depth), above, depth)
            return Place(nodes.lost(run)) if found.node is MISSING else found
        if isinstance(syntax, grammar.Call):
            self._spend(depth)
            arguments = [self._value(one, above, depth) for one in syntax.arguments]
            return self._call(syntax.name, arguments, above, depth)
        if isinstance(syntax, grammar.Text):
            parts = [strings.constant(self._value(part, above, depth)) for part in syntax.parts]
            text = "".join(map(str, parts))
            return Place(nodes.lost(run) if MISSING in parts or len(text) > limits.STRING_LENGTH else text)
        if isinstance(syntax, list):
            return Place(run.new_list(tuple([self._value(one, above, depth) for one in syntax])), above)
        if isinstance(syntax, dict):
            entries = {key: self._value(one, above, depth) for key, one in syntax.items()}
            return Place(Dict(run.heap, entries), above)
        assert syntax is None or isinstance(syntax, str | int | float)
        return Place(syntax)

    def _look_up(self, path: Value, above: tuple[Value, ...], depth: int) -> Place:
        """A path starts at the root, or with dots so many nodes up."""
        levels = len(path) - len(path.lstrip(".")) if isinstance(path, str) else 0
        if not isinstance(path, str) or not above or levels > len(above):
            return Place(nodes.lost(self.run))
        start = len(above) - levels if levels else 0
        found = self.select(Place(above[start], above[:start]), path, depth)
        return Place(MISSING) if nodes.is_mandatory(found.node) else found

    def _call(self, name: str, arguments: list[Value], above: tuple[Value, ...], depth: int) -> Place:
        run = self.run
        match name, arguments:
            case "oc.select", [path, *default]:
                found = self._look_up(path, above, depth)
                return (
                    nodes.place_of(run, default[0] if default else None) if found.node is MISSING else found
                )
            case "oc.decode", [str(text)]:
                (element,) = grammar.Reader(text).elements()
                return self._evaluate(element, above, depth + 1)
        function = flow.collapse(run, flow.present(run.importer.process.store.get((RESOLVER, name), MISSING)))
        if name == "oc.env":
            function = imports.named(run, "omegaconf", "_environment")
        if function is MISSING or not above:
            return Place(run.unknown(Cause.NOT_FOLLOWED, f"the resolver `{name}` is not known"))
        body = attributes.function_of(function)
        context = {"_root_": Place(above[0]), "_parent_": Place(above[-1], above[:-1]), "_node_": None}
        keywords: Keywords = {
            key: nodes.view(run, place) if place else nodes.lost(run)
            for key, place in context.items()
            if body and key in body.code.parameters.names
        }
        return nodes.place_of(run, calls.call(run, function, arguments, keywords))
