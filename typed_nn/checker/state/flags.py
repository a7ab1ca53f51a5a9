"""Words what a path takes the caller's flags to be: "task == 'forecast' and not bias"."""

from __future__ import annotations

from collections.abc import Iterable

from typed_nn.checker.state.path import POSSIBLE, PathCondition
from typed_nn.checker.values.objects import Fork
from typed_nn.checker.values.unknowns import Constants
from typed_nn.rules.values import Unknown


def taken(path: PathCondition, start: PathCondition) -> str:
    """What the path has come to assume since the start."""
    if path.assumptions is start.assumptions or start.doubt > POSSIBLE:
        return ""
    return _all_of(
        entry for entry in path.assumptions.items() if start.assumptions.get(entry[0]) is not entry[1]
    )


def _all_of(assumptions: Iterable[tuple[object, object]]) -> str:
    return " and ".join(filter(None, (_text(*entry) for entry in assumptions)))


def _text(key: object, outcome: object) -> str:
    match key, outcome:
        case Unknown(free=free), _ if free:
            is_test = " " in free.label
            return (
                (free.label if outcome else f"not {free.label}")
                if is_test
                else f"{free.label} is {'set' if outcome else 'off'}"
            )
        case (Unknown(free=free),), Constants(members, is_rest) if free:
            if members == {None}:
                return f"{free.label} is {'not ' * is_rest}None"
            shown = ", ".join(sorted(map(repr, members)))
            if len(members) == 1:
                return f"{free.label} {'!=' if is_rest else '=='} {shown}"
            return f"{free.label} {'not ' * is_rest}in ({shown})"
        case Fork(alternatives=ways), frozenset(indices) if len(indices) > 1:
            texts = [_all_of(way.assumptions) for index, way in enumerate(ways) if index in indices]
            return f"({' or '.join(texts)})" if all(texts) else ""
    return ""
