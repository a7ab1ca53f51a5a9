"""Whether a value counts as true."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from types import EllipsisType, NoneType
from typing import assert_never

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import mappings, sequences
from typed_nn.checker.evaluator.syntax import expressions
from typed_nn.checker.state import flow
from typed_nn.checker.state.flow import Test
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Atom,
    Choice,
    Collection,
    Dict,
    Instance,
    OpenTuple,
    Routine,
    Value,
)
from typed_nn.checker.values.unknowns import Among, Constants, DataDependent, Negation
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.claims import Cond, all_of, any_of, ne, negate
from typed_nn.shapes.sizes import Expr


def of(run: Run, value: Value) -> Test:
    if value is True or value is False:
        return value
    if isinstance(value, Unknown):
        if isinstance(value, Negation):
            return negation(of(run, value.operand))
        if isinstance(value, Among) and isinstance(left := run.path.assumptions.get(value.key), Constants):
            may_hold, may_fail = (
                not left.shared_with(one).is_empty for one in (value.values, value.values.rest())
            )
            return value if may_hold and may_fail else may_hold
        assumed = run.path.assumptions.get(value)
        return assumed if isinstance(assumed, bool) else value
    if isinstance(value, (int, float, str, tuple, NoneType, bytes, complex, EllipsisType)):
        return bool(value)
    if isinstance(value, Cond):
        verdict = run.judge.decide(value)
        return value if verdict is None else verdict
    if isinstance(value, Expr):
        return of(run, ne(value, 0))
    if isinstance(value, Choice):
        return flow.as_test(flow.resolve(run, flow.map_choice(value, partial(of, run))))
    if isinstance(value, (Collection, OpenTuple)):
        return sequences.is_iterator(value) or of(run, sequences.length(value.items) > 0)
    if isinstance(value, Dict):
        return of(run, sequences.length(mappings.keys(run, value)) > 0)
    if isinstance(value, Instance):
        return _of_instance(run, value)
    if isinstance(value, Tensor):
        return _of_tensor(run, value)
    if not isinstance(value, (Atom, Routine, Many)):
        assert_never(value)
    return True


def _of_tensor(run: Run, tensor: Tensor) -> Test:
    if any(isinstance(size, int) and size > 1 for size in tensor.shape):
        text = f"is used as one truth value, but is {tensor}"
        return findings.fail(run, Violation(Fault(text, notes=("`.any()` or `.all()` makes it one",))))
    # A tensor of known elements may hold a setting, such as a count of steps.
    kind = DataDependent if tensor.content is None and not tensor.role else Unknown
    return kind(run.reason(Cause.RUN_TIME, "the value of a tensor"))


def _of_instance(run: Run, instance: Instance) -> Test:
    for method in ("__bool__", "__len__"):
        if instance.cls.find(method) is not MISSING:
            return of(run, calls.call_method(run, instance, method))
    if instance.cls.form == "enum" and instance.cls.builtins:
        return of(run, instance.store.get("value", Unknown()))
    is_container = instance.cls.open and OPEN in instance.store and not instance.cls.is_layer
    return run.unknown(Cause.NOT_FOLLOWED, "an object whose class is not followed") if is_container else True


def negation(test: Test) -> Test:
    if isinstance(test, (bool, Cond)):
        return negate(test)
    if isinstance(test, (Negation, Among)):
        return test.operand if isinstance(test, Negation) else test.negated()
    if isinstance(test, Unknown):
        return Negation(test)
    return flow.as_test(flow.map_choice(test, lambda one: negation(flow.as_test(one))))


def condition(run: Run, node: ast.expr) -> Test:
    """Evaluate an expression for its truth alone."""
    if type(node) is ast.BoolOp:
        tests = [partial(condition, run, value) for value in node.values]
        return connect(run, tests, conjunction=type(node.op) is ast.And)
    if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
        return negation(condition(run, node.operand))
    value = expressions.evaluate(run, node)
    if type(value) is Tensor:
        run.frame.node = node
    return of(run, value)


def connect(run: Run, tests: Sequence[Callable[[], Test]], *, conjunction: bool) -> Test:
    """`and` or `or` over tests, each made only where the earlier ones leave the answer open."""
    for position, make_test in enumerate(tests[:-1]):
        test = make_test()
        if test is not conjunction:
            if isinstance(test, bool):
                return test
            rest = partial(connect, run, tests[position + 1 :], conjunction=conjunction)
            return of(run, combine(run, test, rest, conjunction))
    return tests[-1]() if tests else conjunction


def among_either(left: Value, right: Value) -> Among | None:
    """`mode == "a" or mode == "b"` as one test."""
    if isinstance(left, Among) and isinstance(right, Among) and left.subject is right.subject:
        return Among(left.subject, left.values.rest().shared_with(right.values.rest()).rest())
    return None


def combine(run: Run, first: Test, rest: Callable[[], Value], conjunction: bool) -> Value:
    """`first and rest()`, or the same with `or`, where `first` is open. Two claims stay one claim."""
    seen: list[Value] = []

    def go_on() -> Value:
        seen.append(rest())
        return seen[0]

    arms = (go_on, lambda: not conjunction)
    joined = flow.alive(flow.branch(run, first, *(arms if conjunction else arms[::-1])))
    if seen and isinstance(first, Cond) and isinstance(seen[0], (bool, Cond)):
        return (all_of if conjunction else any_of)(first, seen[0])
    if seen and isinstance(first, Among) and isinstance(seen[0], Among):
        if not conjunction:
            return among_either(first, seen[0]) or joined
        if neither := among_either(first.negated(), seen[0].negated()):
            return neither.negated()
    return first if seen and seen[0] is conjunction else joined
