"""Layouts through einops' patterns, which spell the factors out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from typed_nn.checker.library.layouts.regrouping import regrouped
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.rules.einops.operations import read_left
from typed_nn.rules.einops.patterns import Group, Operation, Recipe, parse_recipe
from typed_nn.rules.layouts import Axis, factors_of, new_axis
from typed_nn.rules.needs import Needs
from typed_nn.rules.torch.einsum import ELLIPSIS
from typed_nn.shapes.sizes import Dim

_OPERATIONS: tuple[Operation, ...] = ("rearrange", "repeat")


class Reading(NamedTuple):
    """A call's pattern, the length of each name in it, and the names whose lengths it was given."""

    recipe: Recipe
    lengths: Mapping[str, Dim]
    given: tuple[str, ...]

    def sizes(self, group: Group) -> tuple[Dim, ...]:
        return tuple(int(name) if name.isdecimal() else self.lengths[name] for name in group.names)

    def groups(self, axes: tuple[Axis, ...]) -> Iterator[tuple[Group, tuple[Axis, ...]]]:
        """Each group on the left, with the axes that it covers."""
        at = 0
        for group in self.recipe.left:
            count = len(axes) - len(self.recipe.left) + 1 if group.spread else 1
            yield group, axes[at : at + count]
            at += count


def read(step: Step) -> Reading | None:
    input, pattern, given = step.tensor("tensor"), step.arguments["pattern"], step.arguments["axes_lengths"]
    if input is None or input.rank is None or not isinstance(pattern, str) or not isinstance(given, dict):
        return None
    named = step.arguments.get("operation", step.arguments.get("reduction"))
    operation: Operation = next((one for one in _OPERATIONS if one == named), "reduce")
    recipe = parse_recipe(pattern, operation, tuple(given))
    return Reading(recipe, read_left(Needs(), recipe, input, given)[0], tuple(given))


def transform(step: Step) -> None:
    if not (reading := read(step)):
        return
    named: dict[str, tuple[Axis, ...]] = {}
    for group, axes in reading.groups(step.input.layout.axes):
        if group.spread:
            named[ELLIPSIS] = axes
        else:
            pieces = regrouped(step.run.judge, factors_of(*axes), reading.sizes(group), group.names)
            named.update({name: (piece,) for name, piece in zip(group.names, pieces, strict=True)})
    result: list[Axis] = []
    for group in reading.recipe.right:
        members = [
            axis
            for name in group.names
            for axis in (named[name] if name in named and not name.isdecimal() else [_copies(reading, name)])
        ]
        result += members if group.spread else [tuple(factors_of(*members)) or new_axis(1, "inserted")]
    step.give(result, trait=None if reading.recipe.drops_axes else step.input.layout.trait)


def _copies(reading: Reading, name: str) -> Axis:
    return new_axis(reading.sizes(Group((name,)))[0], "copies", name=name)
