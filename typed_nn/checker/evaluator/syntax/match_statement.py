"""The `match` statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import partial

from typed_nn.checker.evaluator.calls import records
from typed_nn.checker.evaluator.operations import attributes, classes, comparisons, mappings, sequences, truth
from typed_nn.checker.evaluator.syntax import assignment, expressions, statements
from typed_nn.checker.state import flow
from typed_nn.checker.state.flow import Test
from typed_nn.checker.state.join_points import DEAD
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Class, Dict, Instance, Value
from typed_nn.checker.values.tuples import has_many
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Tensor
from typed_nn.shapes.sizes import Expr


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
        case ast.MatchSequence() | ast.MatchMapping() if _is_neither_container(subject):
            return False
        case ast.MatchSequence() if isinstance(subject, Dict):
            return False
        case ast.MatchMapping() if sequences.is_sequence(subject):
            return False
        case ast.MatchMapping() if isinstance(subject, Dict):
            return _matches_entries(run, pattern, subject)
        case ast.MatchSequence(patterns) if sequences.is_sequence(subject):
            items = sequences.items_of(run, subject)
            if not has_many(items):
                return _matches_items(run, patterns, items)
        case ast.MatchClass(named, positional, names, patterns):
            cls = expressions.evaluate(run, named)
            fits = classes.is_instance(run, subject, cls)
            if fits is False or not (names or positional):
                return fits
            if fits is True and isinstance(cls, type) and len(positional) == 1 and not names:
                return _matches(run, positional[0], subject)
            fields = records.constructor_fields(cls)[: len(positional)] if isinstance(cls, Class) else []
            if fits is True and len(fields) == len(positional):
                values = (attributes.get(run, subject, name) for name in (*fields, *names))
                return _all_match(run, zip((*positional, *patterns), values, strict=True))
    for node in ast.walk(pattern):
        if captured := getattr(node, "name", None) or getattr(node, "rest", None):
            assignment.bind(run, captured, run.unknown(Cause.NOT_FOLLOWED, "a pattern that is not followed"))
    return run.unknown(Cause.NOT_FOLLOWED, "a pattern that is not followed")


def _is_neither_container(subject: Value) -> bool:
    if isinstance(subject, Instance):
        return not (subject.cls.open or subject.cls.builtins)
    return subject is None or isinstance(subject, (int, float, str, Expr, Tensor))


def _matches_entries(run: Run, pattern: ast.MatchMapping, subject: Dict) -> Test:
    keys = [expressions.evaluate(run, key) for key in pattern.keys]
    if pattern.rest:
        rest = mappings.copy(run, subject)
        for key in keys:
            mappings.put(run, rest, key, MISSING)
        assignment.bind(run, pattern.rest, rest)

    def matches(key: Value, inner: ast.pattern) -> Test:
        return _matches(
            run,
            inner,
            mappings.lookup(run, subject, key, run.unknown(Cause.JOIN, "a key that may be missing")),
        )

    tests: list[Callable[[], Test]] = [
        *(partial(truth.of, run, mappings.contains(run, subject, key)) for key in keys),
        *(partial(matches, key, inner) for key, inner in zip(keys, pattern.patterns, strict=True)),
    ]
    return truth.connect(run, tests, conjunction=True)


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
