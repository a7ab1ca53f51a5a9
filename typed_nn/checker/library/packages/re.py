"""`re`, on constant patterns and strings.

Python's own engine does the matching, and it cannot be interrupted. So a pattern is run only where a bound on
its backtracking is small: the number of ways in which it could match a string of that length. For 40
characters, `(\\d+)\\.(.*)` has about 40 * 40 ways, and `(a+)+` has too many, so its result is unknown.
"""

from __future__ import annotations

import importlib
import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from typed_nn.checker import limits
from typed_nn.checker.evaluator.operations import sequences, strings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Dict, Value, keyed
from typed_nn.rules.reasons import Cause

_PARSER = importlib.import_module("re._parser")
_LONGEST_PATTERN = 500
_MOST_WORK = 200_000_000  # The bound is loose: a match at this one takes milliseconds.
_WORK_PER_STEP = 1_000_000
_ONE_WAY = frozenset({"LITERAL", "NOT_LITERAL", "ANY", "IN", "AT", "GROUPREF"})
_FINDERS = ("match", "fullmatch", "search", "finditer")
_REFUSALS = (re.error, ValueError, IndexError, OverflowError, RecursionError)


def _ways(tree: Any, length: int) -> int:
    total = 1
    for operation, operand in tree:
        total = min(total * _ways_of_part(operation.name, operand, length), _MOST_WORK)
    return total


def _ways_of_part(operation: str, operand: Any, length: int) -> int:
    if operation in _ONE_WAY:
        return 1
    if operation == "SUBPATTERN":
        return _ways(operand[-1], length)
    if operation in ("ASSERT", "ASSERT_NOT"):
        return 1 + _ways(operand[-1], length)
    if operation == "BRANCH":
        return sum(_ways(arm, length) for arm in operand[-1])
    if not operation.endswith("_REPEAT"):
        return _MOST_WORK
    least, most, body = operand
    if most > 1 and not body.getwidth()[0]:
        return _MOST_WORK  # The string does not limit the passes of a body that may match nothing.
    most = min(most, length + 1)
    return (max(most - least, 0) + 1) * int(_ways(body, length) ** min(most, _MOST_WORK.bit_length()))


@lru_cache(maxsize=512)
def _compiled(pattern: str, flags: int, length: int) -> tuple[re.Pattern[str], int]:
    """With a bound on the work of finding all its matches in a string of this length."""
    with warnings.catch_warnings(action="ignore"):
        return re.compile(pattern, flags), _ways(_PARSER.parse(pattern, flags), length) * (length + 2) ** 2


def _applied(
    run: Run, pattern: Value, flags: Value, text: Value, action: Callable[[re.Pattern[str], str], Value]
) -> Value:
    cause = Cause.RUN_TIME
    if isinstance(pattern, str) and isinstance(flags, int) and isinstance(text, str) and not flags & re.DEBUG:
        cause = Cause.LIMIT
        try:
            if len(pattern) <= _LONGEST_PATTERN:
                compiled, work = _compiled(pattern, int(flags), len(text))
                if work < _MOST_WORK:
                    run.budget.spend(work // _WORK_PER_STEP)
                    return action(compiled, text)
        except _REFUSALS:
            cause = Cause.RAISES
    run.diagnostics.gaps += 1
    return run.unknown(cause, "what a regular expression matches is not known")


@native("_checker.regex_matches")
def _matches(run: Run, method: Value, pattern: Value, flags: Value, text: Value) -> Value:
    """For each match that the method finds, the spans of its groups and the numbers of the named ones."""

    def spans(compiled: re.Pattern[str], text: str) -> Value:
        found = compiled.finditer(text) if method == "finditer" else [getattr(compiled, str(method))(text)]
        names = Dict(run.heap, keyed(compiled.groupindex))
        items = tuple([(match.regs, names) for match in found if match])
        run.budget.spend(len(items))
        return items

    return _applied(run, pattern, flags, text, spans) if method in _FINDERS else strings.unknown_text()


@native("_checker.regex_pieces")
def _pieces(run: Run, pattern: Value, flags: Value, text: Value, maxsplit: Value = None) -> Value:
    """What `split` gives, or without `maxsplit`, `findall`."""

    def pieces(compiled: re.Pattern[str], text: str) -> Value:
        found = compiled.split(text, maxsplit) if isinstance(maxsplit, int) else compiled.findall(text)
        return run.new_list(sequences.bounded(tuple(found)))

    return _applied(run, pattern if isinstance(maxsplit, int | None) else None, flags, text, pieces)


@native("_checker.regex_replaced")
def _replaced(run: Run, pattern: Value, flags: Value, text: Value, template: Value, count: Value) -> Value:
    """What `subn` gives."""
    if not isinstance(template, str) or not isinstance(count, int) or not isinstance(text, str):
        return strings.unknown_text()
    # Each match may put in the template, and each of its references the whole string.
    if (len(text) + 1) * (len(template) + template.count("\\") * len(text)) > limits.STRING_LENGTH:
        return strings.unknown_text()
    return _applied(run, pattern, flags, text, lambda compiled, text: compiled.subn(template, text, count))


@native("_checker.regex_escaped")
def _escaped(run: Run, pattern: Value) -> Value:
    is_short = isinstance(pattern, str) and len(pattern) <= _LONGEST_PATTERN
    return re.escape(str(pattern)) if is_short else strings.unknown_text()
