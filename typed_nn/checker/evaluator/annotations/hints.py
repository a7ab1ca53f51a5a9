"""Reads annotations. Each is evaluated like any expression, so aliases and imports need no help."""

from __future__ import annotations

import ast
import types

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.syntax import expressions
from typed_nn.checker.source.parsing import SourceError, parse_expression
from typed_nn.checker.state import flow
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.path import PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.objects import Applied, Class, Collection, Module, Scope, Shaped, Value, Variable
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.checker.values.type_values import shaped_parts, type_variables_in, union
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.basics import MOST_AXES
from typed_nn.rules.layers import LAYER_TYPES, SCALE_FACTOR
from typed_nn.rules.needs import Fault
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown
from typed_nn.shapes import patterns
from typed_nn.shapes.patterns import (
    AnySize,
    AxisPattern,
    Computed,
    Fixed,
    Named,
    PatternError,
    Variadic,
)
from typed_nn.shapes.sizes import Expr

_ORIGINS: dict[str, Value] = {
    **dict.fromkeys(("List", "Sequence", "MutableSequence", "Collection"), list),
    **dict.fromkeys(("Dict", "Mapping", "MutableMapping"), dict),
    **dict.fromkeys(("Iterable", "Iterator", "Generator"), "Iterator"),
    "Tuple": tuple,
    "Callable": "Callable",
    "Literal": "Literal",
}
_WRAPPERS = frozenset({"Annotated", "Final", "ClassVar", "Unpack", "Required", "NotRequired", "ReadOnly"})
_NESTING = 8


def subscript(run: Run, owner: Value, index: Value) -> Value:
    """The type that `owner[index]` spells, or None if it is none."""
    args = tuple(index) if is_tuple(index) else (index,)
    try:
        spelled = _subscript(owner, args)
    except PatternError as error:
        fault = Fault(f"is malformed: {error}", code="shape-annotation")
        if run.frame.recorder and (found := findings.place(run, fault)):
            run.frame.recorder.candidates.append(found)
        return run.unknown(Cause.RAISES, "a malformed annotation")
    is_vast = isinstance(spelled, Shaped) and len(spelled.pattern.axes) > MOST_AXES
    return run.unknown(Cause.LIMIT, f"an annotation of more than {MOST_AXES} axes") if is_vast else spelled


def _subscript(owner: Value, args: tuple[Value, ...]) -> Value:
    if isinstance(owner, (Shaped, Applied)):
        return _substituted(owner, _assigned(owner.parameters, args, owner)) if owner.parameters else owner
    if spelled := hooks.type_subscripted(owner, args):
        return spelled
    if isinstance(owner, Class):
        if is_sized_layer(owner):
            _check_layer_arguments(owner.name, args)
        return type_values.applied(owner, args)
    if isinstance(owner, type):
        return type_values.applied(owner, args)
    if not isinstance(owner, External):
        return None
    package, _, name = owner.path.rpartition(".")
    if package not in ("typing", "collections.abc") or not args:
        return None
    if name in ("Union", "Optional"):
        return union(*args, *[None] * (name == "Optional"))
    return args[0] if name in _WRAPPERS else type_values.applied(_ORIGINS.get(name, owner), args)


def is_sized_layer(cls: Value) -> bool:
    return isinstance(cls, Class) and bool(cls.module.stub) and cls.name in LAYER_TYPES


def _check_layer_arguments(name: str, args: tuple[Value, ...]) -> None:
    parameters = LAYER_TYPES[name].parameters
    if len(args) > len(parameters):
        raise PatternError(f"{name} takes at most {len(parameters)} sizes ({', '.join(parameters)})")
    for parameter, argument in zip(parameters, args, strict=False):
        if parameter != SCALE_FACTOR or scale_factor(argument) is None:
            size_patterns(argument)


def scale_factor(argument: Value) -> float | tuple[float, ...] | None:
    """The factor that a layer's type argument spells in numbers, whole or not."""
    if isinstance(argument, Applied) and argument.origin is tuple:
        factors = tuple(item for item in argument.args if isinstance(item, (int, float)))
        return factors if len(factors) == len(argument.args) else None
    return argument if isinstance(argument, (int, float)) else None


def size_patterns(argument: Value) -> tuple[AxisPattern, ...]:
    """A layer's type argument: one size, or a `tuple[...]` of them."""
    if isinstance(argument, Applied) and argument.origin is tuple:
        return tuple(map(axis_pattern, argument.args))
    literal = argument.args[0] if isinstance(argument, Applied) and argument.origin == "Literal" else argument
    return (AnySize(),) if literal is None or literal in ("same", "valid") else (axis_pattern(argument),)


def axis_pattern(argument: Value) -> AxisPattern:
    if isinstance(argument, Applied) and argument.origin == "Literal":
        return axis_pattern(argument.args[0]) if len(argument.args) == 1 else AnySize()
    if isinstance(argument, Variable):
        return Variadic(argument.name) if argument.variadic else Named(argument.name)
    if isinstance(argument, str):
        return patterns.parse_size(argument)
    if argument is ... or (
        isinstance(argument, Applied) and argument.origin is tuple and ... in argument.args
    ):
        return Variadic(None)
    if isinstance(argument, int) and not isinstance(argument, bool) and argument >= 0:
        return Fixed(argument)
    if argument is int or isinstance(argument, (Unknown, Expr, Class, Applied)):
        return AnySize()
    shown = argument.__name__ if isinstance(argument, type) else argument
    raise PatternError(f"{shown if isinstance(shown, int | float | str | None) else 'this'} is not a size")


def _assigned(names: tuple[str, ...], args: tuple[Value, ...], owner: Value) -> dict[str, tuple[Value, ...]]:
    """The arguments of a generic alias by name. A variadic one takes the surplus."""
    runs = {
        axis.name for shaped in shaped_parts(owner) for axis in shaped.pattern.axes if type(axis) is Variadic
    }
    assigned, position = {}, 0
    for name in names:
        count = max(len(args) - len(names) + 1, 0) if name in runs else 1
        assigned[name] = args[position : position + count] or (() if name in runs else (int,))
        position += count
    return assigned


def _substituted(value: Value, assigned: dict[str, tuple[Value, ...]]) -> Value:
    if isinstance(value, Variable):
        return (assigned.get(value.name) or (value,))[0]
    if isinstance(value, Applied):
        return type_values.applied(
            value.origin, tuple(_substituted(argument, assigned) for argument in value.args)
        )
    if not isinstance(value, Shaped) or not value.uses_type_variables:
        return value
    replacements = {name: tuple(map(axis_pattern, given)) for name, given in assigned.items()}
    axes: list[AxisPattern] = []
    for axis in value.pattern.axes:
        if isinstance(axis, Computed):
            used = {name: replacements[name][0] for name in axis.names if replacements.get(name)}
            vague = any(isinstance(given, (AnySize, Variadic)) for given in used.values())
            axes.append(
                AnySize() if vague else axis.rename({name: str(given) for name, given in used.items()})
            )
        else:
            axes += replacements.get(getattr(axis, "name", ""), (axis,))
    parameters = type_variables_in([argument for given in assigned.values() for argument in given])
    return Shaped(value.pattern._replace(axes=patterns.checked_axes(axes)), True, parameters)


def evaluate(run: Run, module: Module, scope: Scope, node: ast.expr | None) -> Value:
    """The type that an annotation spells, with its quoted parts read. Unknown if there is none."""
    if node is None:
        return Unknown()
    run.push(Frame(module, scope))
    try:
        return _unquoted(run, _evaluated(run, node), node, _NESTING)
    finally:
        run.pop()


def _evaluated(run: Run, node: ast.expr) -> Value:
    handlers, run.handlers = run.handlers, []
    try:
        return flow.collapse(
            run, expressions.evaluate(run, node.value if isinstance(node, ast.Starred) else node)
        )
    except PathEnded:
        return Unknown()
    finally:
        run.handlers = handlers


def _unquoted(run: Run, value: Value, place: ast.expr, depth: int) -> Value:
    if not depth:
        return Unknown()
    if isinstance(value, str):
        try:
            expression = parse_expression(value)
        except SourceError:
            return Unknown()
        for node in ast.walk(expression):
            ast.copy_location(node, place)
        return _unquoted(run, _evaluated(run, expression), place, depth - 1)
    if isinstance(value, Collection):
        return type_values.applied(
            tuple, tuple(_unquoted(run, item, place, depth - 1) for item in value.items)
        )
    if not isinstance(value, Applied) or isinstance(value.origin, Class) or value.origin == "Literal":
        return None if value is types.NoneType else value
    args = tuple(_unquoted(run, argument, place, depth - 1) for argument in value.args)
    return union(*args) if value.origin == "Union" else type_values.applied(value.origin, args)


def declared(run: Run, cls: Class) -> dict[str, Value]:
    """The types of a class's annotated attributes, its bases' first."""
    if cls.types is None:
        cls.types = {}
        for base in reversed(cls.mro):
            if base.module.may_have_shapes or base.form:
                for name, node in base.annotations.items():
                    cls.types[name] = evaluate(run, base.module, base.scope, node)
    return cls.types


def fields(run: Run, cls: Class, args: tuple[Value, ...]) -> dict[str, Value]:
    """The types of a generic record's fields, for these type arguments."""
    assigned: dict[str, tuple[Value, ...]] = {
        name: (given,) for name, given in zip(cls.type_variables, args, strict=False)
    }
    try:
        return {name: _substituted(field, assigned) for name, field in declared(run, cls).items()}
    except PatternError:
        return {}


def applied_bases(run: Run, cls: Class) -> list[Applied]:
    """Those of a class's bases that have type arguments."""
    nodes = [node for node in getattr(cls.node, "bases", ()) if not isinstance(node, ast.Call)]
    bases = [evaluate(run, cls.module, cls.scope, node) for node in nodes]
    return [base for base in bases if isinstance(base, Applied)]


def has_shapes(run: Run, value: Value, depth: int = 3) -> bool:
    if isinstance(value, Shaped):
        return True
    if isinstance(value, Variable):
        return value.is_size
    if isinstance(value, Applied):
        sized = is_sized_layer(value.origin) or any(isinstance(argument, int) for argument in value.args)
        return (sized and value.origin != "Literal") or any(has_shapes(run, one, depth) for one in value.args)
    if depth and isinstance(value, Class) and value.form in ("dataclass", "namedtuple", "typeddict"):
        return any(has_shapes(run, field, depth - 1) for field in declared(run, value).values())
    return False
