"""The functions of `typing`, and those of `typed_nn` that take a type."""

from __future__ import annotations

import ast

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.annotations import declarations, hints
from typed_nn.checker.evaluator.registry import KNOWN, native
from typed_nn.checker.source.excerpts import excerpt
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Keywords, Shaped, Value, Variable
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.needs import Fault
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.patterns import Pattern, PatternError, parse_axes

KNOWN["typing.TYPE_CHECKING"] = False
KNOWN["typing_extensions"] = External("typing")


@native("typing.TypeVar")
def _type_variable(
    run: Run, name: Value, *constraints: Value, bound: Value = None, **options: Value
) -> Value:
    return Variable(name, constraints or bound) if isinstance(name, str) else Unknown()


@native("typing.TypeVarTuple")
def _type_variable_tuple(run: Run, name: Value, **options: Value) -> Value:
    return Variable(name, variadic=True) if isinstance(name, str) else Unknown()


@native("typing.reveal_type", "builtins.reveal_type")
def _reveal_type(run: Run, value: Value) -> Value:
    frame = run.frame
    if frame.recorder and frame.node:
        frame.recorder.reveal(frame.node, value, frame)
    return value


def _argument(run: Run, position: int) -> ast.expr | None:
    node = run.frame.node
    return node.args[position] if isinstance(node, ast.Call) and len(node.args) > position else None


def _type(run: Run, value: Value, position: int) -> Value:
    """A type given as an argument, which may be quoted."""
    frame = run.frame
    is_quoted = isinstance(value, str) and frame.module.may_have_shapes
    return hints.evaluate(run, frame.module, frame.scope, _argument(run, position)) if is_quoted else value


def _name(run: Run) -> str:
    argument = _argument(run, 0)
    return excerpt(argument) if argument else "the value"


@native("typing.assert_type")
def _assert_type(run: Run, value: Value, wanted: Value) -> Value:
    declarations.check_value(run, _name(run), _type(run, wanted, 1), value)
    return value


@native("typing.cast")
def _cast(run: Run, wanted: Value, value: Value) -> Value:
    return declarations.cast(run, _type(run, wanted, 0), value)


@native("_checker.assert_shape")
def _assert_shape(run: Run, x: Value, shape: Value) -> Value:
    if isinstance(shape, str):
        try:
            shape = Shaped(
                Pattern(parse_axes(shape), library=x.library if isinstance(x, Tensor) else "torch"), False
            )
        except PatternError as error:
            findings.report(run, Fault(f"gets a malformed shape: {error}", code="shape-annotation"))
            return x
    return declarations.check_value(run, _name(run), shape, x, is_claim=False)


@native(
    *("_checker.unchanged", "typing.final", "typing.overload", "typing.override", "typing.no_type_check"),
    *("typing.runtime_checkable", "abc.abstractmethod", "enum.unique", "jaxtyping.jaxtyped"),
    *("beartype.beartype", "typeguard.typechecked", "functools.total_ordering"),
    raw=True,
)
def _unchanged(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """A decorator that changes no shape, bare or with keywords."""
    return args[0] if args else KNOWN["_checker.unchanged"]
