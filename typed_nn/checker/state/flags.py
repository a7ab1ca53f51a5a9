"""Words what a path takes the caller's flags to be: "task == 'forecast' and not bias"."""

from __future__ import annotations

import re
from collections.abc import Iterable

from typed_nn.checker.state.path import POSSIBLE, Arms, PathCondition
from typed_nn.checker.values.objects import Fork
from typed_nn.checker.values.unknowns import Constants
from typed_nn.rules.values import Unknown

_HAS_VALUE = re.compile(r"(\S+) (==|in) ")
_LACKS_VALUE = re.compile(r"(\S+) (!=|not in) ")


def taken(path: PathCondition, start: PathCondition) -> str:
    """What the path has come to assume since the start."""
    if path.assumptions is start.assumptions or start.doubt > POSSIBLE:
        return ""
    return _all_of(
        entry for entry in path.assumptions.items() if start.assumptions.get(entry[0]) is not entry[1]
    )


def of_arms(arms: Arms) -> str:
    """What a flag is makes what it is not needless."""
    tests = [test for arm in arms for test in arm.flags.split(" and ") if test]
    settled = {match[1] for test in tests if (match := _HAS_VALUE.match(test))}
    kept = (test for test in tests if not ((match := _LACKS_VALUE.match(test)) and match[1] in settled))
    return " and ".join(dict.fromkeys(kept))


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
