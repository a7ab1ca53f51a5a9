"""Types as values: what subscripting a tensor, a layer or a container gives."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from typed_nn.checker.values.objects import Applied, Class, Shaped, Value, Variable


def applied(origin: Value, args: tuple[Value, ...]) -> Applied:
    return Applied(origin, args, type_variables_in(args))


def is_type(value: Value) -> bool:
    return isinstance(value, (Shaped, Applied, Variable, Class, type))


def union(*members: Value) -> Applied:
    return applied("Union", tuple(one for member in members for one in members_of_union(member) or (member,)))


def members_of_union(value: Value) -> tuple[Value, ...]:
    return value.args if isinstance(value, Applied) and value.origin == "Union" else ()


def type_parameters(node: ast.AST) -> dict[str, Variable]:
    """The variables of `class C[T: int, *Ts]`."""
    return {
        parameter.name: Variable(
            parameter.name,
            _bound_of(parameter),
            variadic=type(parameter).__name__ == "TypeVarTuple",
        )
        for parameter in getattr(node, "type_params", ())
    }


def _bound_of(parameter: ast.AST) -> Value:
    bound = getattr(parameter, "bound", None)
    return int if getattr(bound, "id", None) == "int" else bound


def type_variables_in(values: Sequence[Value]) -> tuple[str, ...]:
    names: list[str] = []
    for value in values:
        if isinstance(value, Applied) and getattr(value.origin, "path", "") == "typing.Generic":
            return value.parameters
        if isinstance(value, (Variable, Shaped, Applied)):
            names += [value.name] if isinstance(value, Variable) else value.parameters
    return tuple(dict.fromkeys(names))


def with_parameters(value: Value, parameters: tuple[str, ...]) -> Value:
    if isinstance(value, Shaped):
        return Shaped(value.pattern, value.uses_type_variables, parameters)
    return Applied(value.origin, value.args, parameters) if isinstance(value, Applied) else value


def shaped_parts(value: Value) -> Iterator[Shaped]:
    if isinstance(value, Shaped):
        yield value
    elif isinstance(value, Applied):
        for argument in value.args:
            yield from shaped_parts(argument)
