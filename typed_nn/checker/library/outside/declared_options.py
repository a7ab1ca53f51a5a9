"""The parameters of a function and the fields of a dataclass, of which libraries make a command line."""

from __future__ import annotations

import ast

from typed_nn.checker.evaluator.annotations import hints
from typed_nn.checker.evaluator.calls import calls, records
from typed_nn.checker.evaluator.operations import sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.source.parsing import dotted_name, last_name
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Applied, Class, Function, Module, Native, Scope, Value
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Fields, Unknown


@native("_checker.parameters_of")
def _parameters_of(run: Run, owner: Value) -> Value:
    """A record of each parameter that a call takes by keyword.

    It has a `name`, a `default` that is `...` if there is none, a `kind` and `metadata`. A kind is a pair:
    `(int, ())`, or for `list[int]`, `(list, ((int, ()),))`. The metadata is what `Annotated` adds.
    """
    if isinstance(owner, Class) and not owner.open:
        initialise = owner.find("__init__")
        if owner.form == "dataclass" and isinstance(initialise, Native):
            return tuple(_field(run, owner, name) for name in records.constructor_fields(owner))
        if isinstance(initialise, Function) and initialise.code.node.args.args:
            return _of_function(run, initialise, 1)
    wrapped = owner.store.get("__wrapped__", owner) if isinstance(owner, Function) else None
    if isinstance(wrapped, Function) and "__wrapped__" not in wrapped.store:
        return _of_function(run, wrapped, 0)
    return _not_known(run)


@native("_checker.members_of_enum")
def _members_of_enum(run: Run, cls: Value) -> Value:
    """Anything that is no enum has none."""
    return sequences.items_of(run, cls) if isinstance(cls, Class) and cls.form == "enum" else ()


def _not_known(run: Run) -> Unknown:
    return run.unknown(Cause.NOT_FOLLOWED, "a command whose parameters are not known")


def _of_function(run: Run, function: Function, skipped: int) -> Value:
    spec = function.code.node.args
    if spec.posonlyargs or spec.vararg or spec.kwarg:
        return _not_known(run)
    return tuple(
        _record(run, one.arg, function.defaults.get(one.arg, ...), function, one.annotation)
        for one in (*spec.args[skipped:], *spec.kwonlyargs)
    )


def _field(run: Run, cls: Class, name: str) -> Value:
    field = records.fields_of(cls)[name]
    default = field.default if field.factory is MISSING else calls.call(run, field.factory, [], {})
    base = next(base for base in cls.mro if name in base.annotations)
    return _record(run, name, ... if default is MISSING else default, base, base.annotations[name])


def _record(run: Run, name: str, default: Value, owner: Function | Class, node: ast.expr | None) -> Value:
    record = Fields[Value](
        (
            name,
            default,
            _kind(hints.evaluate(run, owner.module, owner.scope, node)) if node else None,
            _metadata(run, owner.module, owner.scope, node) if node else (),
        )
    )
    record.names = ("name", "default", "kind", "metadata")
    return record


def _kind(hint: Value) -> Value:
    if not isinstance(hint, Applied):
        return hint, ()
    return hint.origin, hint.args if hint.origin == "Literal" else tuple(map(_kind, hint.args))


def _metadata(run: Run, module: Module, scope: Scope, node: ast.expr) -> Value:
    """Types drop it, so it is read from the syntax. That of an alias from another file is unknown."""
    for statement in module.tree.body if module.tree and isinstance(node, ast.Name) else ():
        match statement:
            case ast.Assign([ast.Name(name)], ast.Subscript() as spelled) if name == last_name(node):
                node = spelled
                break
    match node:
        case ast.Subscript(form, ast.Tuple([_, *extras])) if last_name(form) == "Annotated":
            return tuple(
                hints.evaluate(run, module, scope, one) for one in extras if not isinstance(one, ast.Constant)
            )
    if dotted_name(node) or isinstance(node, ast.Constant):
        hint = hints.evaluate(run, module, scope, node)
        own = hint.__name__ if isinstance(hint, type) else hint.name if isinstance(hint, Class) else None
        if isinstance(hint, Applied) or own not in (None, last_name(node), getattr(node, "value", None)):
            return (run.unknown(Cause.NOT_FOLLOWED, "what an alias adds to a type"),)
    return ()
