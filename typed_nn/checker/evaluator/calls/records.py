"""Classes whose instances are made from fields or members: dataclasses, named tuples and enums."""

from __future__ import annotations

import ast
from contextlib import suppress

from typed_nn.checker.evaluator.annotations import declarations
from typed_nn.checker.evaluator.calls import calls, havoc
from typed_nn.checker.evaluator.operations import comparisons, truth
from typed_nn.checker.source.parsing import SourceError, last_name, parse_expression
from typed_nn.checker.state import raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Class,
    Descriptor,
    Field,
    Function,
    Instance,
    Keywords,
    Marker,
    Value,
)
from typed_nn.checker.values.tuples import Record, has_many
from typed_nn.rules.reasons import Cause

AUTO = Marker("AUTO")


def fields_of(cls: Class) -> dict[str, Field]:
    return next((base.fields for base in cls.mro if base.fields is not None), {})


def constructor_fields(cls: Class) -> list[str]:
    return [name for name, field in fields_of(cls).items() if field.in_init]


def default_of(cls: Class, name: str) -> ast.expr | None:
    """The expression that gives a field its default."""
    field = fields_of(cls)[name]
    if field.default is MISSING and field.factory is MISSING:
        return None
    statements = (node for base in cls.mro for node in getattr(base.node, "body", ()))
    return next(
        (one.value for one in statements if isinstance(one, ast.AnnAssign) and last_name(one.target) == name),
        None,
    )


def collect_fields(cls: Class, keyword_only: bool = False) -> None:
    fields = {name: field for base in reversed(cls.mro[1:]) for name, field in (base.fields or {}).items()}
    for name, annotation in cls.annotations.items():
        qualifier = _outermost_name(annotation)
        keyword_only = keyword_only or qualifier == "KW_ONLY"
        if qualifier not in ("ClassVar", "KW_ONLY"):
            default = cls.find(name)
            field = fields[name] = (
                Field(default.default, default.factory, default.in_init)
                if isinstance(default, Field)
                else Field(default)
            )
            field.keyword_only = keyword_only or (isinstance(default, Field) and default.keyword_only)
            field.only_in_init = qualifier == "InitVar"
            if isinstance(default, Field):
                cls.store.pop(name, None)
                cls.store.update({name: field.default} if field.default is not MISSING else {})
    cls.fields = fields


def _outermost_name(annotation: ast.expr) -> str:
    """The `ClassVar` of `typing.ClassVar[int]`, quoted or not."""
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        with suppress(SourceError):
            return last_name(parse_expression(annotation.value))
    return last_name(annotation)


def finish_class(run: Run, cls: Class) -> None:
    """What the metaclasses of named tuples, typed dicts and enums do."""
    if cls.form == "typeddict" or (cls.form == "namedtuple" and all(base.fields is None for base in cls.mro)):
        collect_fields(cls)
        cls.store["_fields"] = tuple(fields_of(cls))
    elif cls.form == "enum":
        members: dict[Value, Instance] = {}
        latest = 0
        for name, value in list(cls.store.items()):
            if isinstance(name, str) and name[0] != "_" and not isinstance(value, (Function, Descriptor)):
                if value is AUTO:
                    value = name.lower() if str in cls.builtins else latest + 1
                latest = value if isinstance(value, int) else latest
                member = Instance(run.heap, cls)
                member.store.update(name=name, value=value, _name_=name, _value_=value)
                cls.store[name] = members.setdefault(
                    value if isinstance(value, (int, str)) else member, member
                )


def enum_member(run: Run, cls: Class, args: list[Value]) -> Value:
    if len(args) != 1:
        return run.unknown(Cause.NOT_FOLLOWED, "an enum made by a call")
    for member in cls.store.values():
        if isinstance(member, Instance) and member.cls is cls:
            found = member is args[0] or truth.of(run, comparisons.equal(run, member.store["value"], args[0]))
            if found is not False:
                return (
                    member
                    if found is True
                    else run.unknown(Cause.RUN_TIME, f"a member of {cls.name} that is not known")
                )
    return run.unknown(Cause.RUN_TIME, f"a member of {cls.name} that is not known")


def field_values(run: Run, cls: Class, args: list[Value], kwargs: Keywords) -> dict[str, Value]:
    fields = fields_of(cls)
    positional = [name for name, field in fields.items() if field.in_init and not field.keyword_only]
    is_open = OPEN in kwargs or has_many(args)
    given = {} if has_many(args) else dict(zip(positional, args, strict=False))
    values = {}
    for name, field in fields.items():
        value = given.get(name, kwargs.get(name, MISSING))
        if value is MISSING and is_open and field.in_init:
            value = run.unknown(Cause.NOT_FOLLOWED, f"the field `{name}` may be given")
        elif value is MISSING:
            value = field.default if field.factory is MISSING else calls.call(run, field.factory, [], {})
        if value is not MISSING:
            values[name] = value
        elif field.in_init:
            raising.throw(run, TypeError)
    return values


def named_tuple(run: Run, cls: Class, args: list[Value], kwargs: Keywords) -> Value:
    if cls.find("__new__") is not MISSING:
        return havoc.call(
            run,
            cls,
            args,
            kwargs,
            run.reason(Cause.NOT_FOLLOWED, f"the constructor of `{cls.name}` is not followed"),
        )
    fields = declarations.check_fields(run, cls, field_values(run, cls, args, kwargs))
    record = Record(fields.values())
    record.cls, record.names = cls, tuple(fields)
    return record
