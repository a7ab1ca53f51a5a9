"""Reads einops patterns into recipes, once each."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from typed_nn.rules.torch.einsum import ELLIPSIS, Equation, Term, checked_equation, malformed

Operation = Literal["rearrange", "reduce", "repeat", "mix"]

_TOKEN = re.compile(r"[()]|[^() ]+")


class Group(NamedTuple):
    """The names that make up one axis; a number stands for itself. A bare ellipsis is the only spread one."""

    names: tuple[str, ...]
    spread: bool = False

    def __str__(self) -> str:
        return self.names[0] if len(self.names) == 1 else f"({' '.join(self.names)})"


class Recipe(NamedTuple):
    text: str
    left: tuple[Group, ...]
    right: tuple[Group, ...]
    drops_axes: bool = False


def _names(groups: tuple[Group, ...]) -> list[str]:
    return [name for group in groups for name in group.names]


def _is_axis_name(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and not name.endswith("_")


def parse_side(text: str, side: str, *, blanks: bool = False, repeats: bool = False) -> tuple[Group, ...]:
    """`blanks` allows `_`, and `repeats` a name that occurs twice. `text` is the whole pattern."""
    groups: list[Group] = []
    bracket: list[str] | None = None
    for token in _TOKEN.findall(side.replace("…", ELLIPSIS)):
        if token == "(":
            if bracket is not None:
                raise malformed(text, "brackets cannot nest")
            bracket = []
        elif token == ")":
            if bracket is None:
                raise malformed(text, "a bracket is closed that was not opened")
            groups.append(Group(tuple(bracket)))
            bracket = None
        else:
            is_number = token.isdecimal() and int(token) > 0
            if not (is_number or token == ELLIPSIS or _is_axis_name(token) or (blanks and token == "_")):
                raise malformed(text, f"{token!r} is not a name for an axis")
            names = () if is_number and int(token) == 1 else (token,)
            if bracket is None:
                groups.append(Group(names, spread=token == ELLIPSIS))
            else:
                bracket.extend(names)
    if bracket is not None:
        raise malformed(text, "a bracket is not closed")
    every = _names(tuple(groups))
    for name in every:
        if every.count(name) > 1 and (name == ELLIPSIS or not (repeats or name == "_" or name.isdecimal())):
            raise malformed(text, f"{name} occurs twice on one side")
    return tuple(groups)


def _sides(text: str) -> list[str]:
    sides = text.split("->")
    if len(sides) != 2:
        raise malformed(text, 'it must have one "->"')
    return sides


@lru_cache(maxsize=1024)
def parse_recipe(text: str, operation: Operation, given: tuple[str, ...]) -> Recipe:
    """`given` names the axes whose lengths are passed as keywords."""
    left, right = (parse_side(text, side) for side in _sides(text))
    before, after = _names(left), _names(right)
    dropped = [name for name in before if name.isdecimal() or name not in after]
    added = [name for name in after if name.isdecimal() or name not in before]
    if dropped and operation in ("rearrange", "repeat"):
        raise malformed(text, f"{dropped[0]} is on the left only")
    for name in added:
        if name == ELLIPSIS or operation in ("rearrange", "reduce"):
            raise malformed(text, f"{name} is on the right only")
        if not name.isdecimal() and name not in given:
            raise malformed(text, f"the length of the new axis {name} is not given")
    for name in given:
        if name not in before and name not in after:
            raise malformed(text, f"a length is given for {name}, which it does not have")
    for group in left:
        if ELLIPSIS in group.names and not group.spread:
            raise malformed(text, "an ellipsis in brackets cannot be split")
        missing = [name for name in group.names if not name.isdecimal() and name not in given]
        if len(missing) > 1:
            raise malformed(text, f"{group} cannot be split without the length of {' or '.join(missing)}")
    return Recipe(text, left, right, bool(dropped))


@lru_cache(maxsize=256)
def parse_layout(text: str) -> Recipe:
    """The one-sided pattern of `parse_shape`."""
    groups = parse_side(text, text, blanks=True)
    if any(len(group.names) > 1 for group in groups):
        raise malformed(text, "it cannot split an axis")
    return Recipe(text, groups, ())


@lru_cache(maxsize=1024)
def parse_einsum(text: str) -> Equation:
    def term(side: str) -> Term:
        groups = parse_side(text, side, blanks=True, repeats=True)
        for group in groups:
            if len(group.names) != 1 or group.names[0].isdecimal():
                raise malformed(text, f"each axis must be one name, which {group} is not")
        return tuple(_names(groups))

    inputs, output = _sides(text)
    return checked_equation(text, [term(side) for side in inputs.split(",")], term(output))


@lru_cache(maxsize=256)
def parse_packing(text: str) -> tuple[tuple[str, ...], int]:
    """The names around the star, and how many of them come before it."""
    names = text.split()
    if names.count("*") != 1:
        raise malformed(text, 'it must have one "*"')
    for name in names:
        if name != "*" and not _is_axis_name(name):
            raise malformed(text, f"{name!r} is not a name for an axis")
        if names.count(name) > 1:
            raise malformed(text, f"{name} occurs twice")
    return tuple(name for name in names if name != "*"), names.index("*")
