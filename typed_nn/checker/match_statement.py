"""The `match` statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import partial

from typed_nn.checker import (
    assignment,
    attributes,
    comparisons,
    expressions,
    flow,
    kinds,
    sequences,
    statements,
    truth,
)
from typed_nn.checker.flow import DEAD, Test
from typed_nn.checker.heap import Value
from typed_nn.checker.objects import has_many
from typed_nn.checker.run import Run
from typed_nn.rules.values import Unknown


def execute_match(run: Run, node: ast.Match) -> bool:
    return _try_cases(run, expressions.evaluate(run, node.subject), node.cases) is not DEAD


def _try_cases(run: Run, subject: Value, cases: list[ast.match_case]) -> Value:
    if not cases:
        return None
    case = cases[0]
    tests = [partial(_matches, run, case.pattern, subject)]
    if case.guard:
        tests.append(partial(truth.condition, run, case.guard))
    return flow.branch(
        run,
        truth.connect(run, tests, conjunction=True),
        lambda: None if statements.execute(run, case.body) else DEAD,
        partial(_try_cases, run, subject, cases[1:]),
    )


def _all_match(run: Run, pairs: Iterable[tuple[ast.pattern, Value]]) -> Test:
    tests: list[Callable[[], Test]] = [partial(_matches, run, pattern, value) for pattern, value in pairs]
    return truth.connect(run, tests, conjunction=True) if tests else True


def _matches(run: Run, pattern: ast.pattern, subject: Value) -> Test:
    match pattern:
        case ast.MatchValue(value):
            return truth.of(
                run, comparisons.compare(run, ast.Eq(), subject, expressions.evaluate(run, value))
            )
        case ast.MatchSingleton(constant):
            return truth.of(run, comparisons.compare(run, ast.Is(), subject, constant))
        case ast.MatchOr(patterns):
            return truth.connect(
                run, [partial(_matches, run, p, subject) for p in patterns], conjunction=False
            )
        case ast.MatchAs(inner, name):
            if name:
                assignment.bind(run, name, subject)
            return _matches(run, inner, subject) if inner else True
        case ast.MatchSequence(patterns) if sequences.is_sequence(subject):
            items = sequences.items_of(run, subject)
            if not has_many(items):
                return _matches_items(run, patterns, items)
        case ast.MatchClass(cls, [], names, patterns):
            fits = kinds.is_instance(run, subject, expressions.evaluate(run, cls))
            if fits is not False and not names:
                return fits
            if isinstance(fits, bool):
                values = (attributes.get(run, subject, name) for name in names)
                return fits and _all_match(run, zip(patterns, values, strict=True))
    for node in ast.walk(pattern):
        if captured := getattr(node, "name", None) or getattr(node, "rest", None):
            assignment.bind(run, captured, Unknown("a pattern that is not followed"))
    return Unknown("a pattern that is not followed")


def _matches_items(run: Run, patterns: list[ast.pattern], items: tuple[Value, ...]) -> Test:
    for position, star in enumerate(patterns):
        if isinstance(star, ast.MatchStar):
            end = len(items) - (len(patterns) - position - 1)
            if end < position:
                return False
            if star.name:
                assignment.bind(run, star.name, run.new_list(items[position:end]))
            patterns, items = patterns[:position] + patterns[position + 1 :], items[:position] + items[end:]
            break
    return len(patterns) == len(items) and _all_match(run, zip(patterns, items, strict=True))
