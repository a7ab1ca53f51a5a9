"""Dataclasses, named tuples and enums."""

from __future__ import annotations

import ast
from functools import partial
from typing import Any

from typed_nn.checker import (
    calls,
    comparisons,
    declarations,
    exceptions,
    sequences,
    texts,
    truth,
    unfollowed,
)
from typed_nn.checker.heap import MISSING, OPEN, Marker, Value
from typed_nn.checker.joining import like
from typed_nn.checker.objects import Class, Descriptor, Dict, Function, Instance, Native, Record, has_many
from typed_nn.checker.registry import native
from typed_nn.checker.run import Run
from typed_nn.rules.values import Unknown

_AUTO = Marker("AUTO")


class Field:
    __slots__ = ("default", "factory", "in_init", "keyword_only", "only_in_init")

    def __init__(self, default: Value = MISSING, factory: Value = MISSING, in_init: bool = True) -> None:
        self.default = default
        self.factory = factory
        self.in_init = in_init
        self.keyword_only = False
        self.only_in_init = False


def fields_of(cls: Class) -> dict[str, Field]:
    fields = cls.find(Field)
    return {} if fields is MISSING else fields


def constructor_fields(cls: Class) -> list[str]:
    return [name for name, field in fields_of(cls).items() if field.in_init]


def _collect_fields(cls: Class, keyword_only: bool = False) -> None:
    fields = {
        name: field for base in reversed(cls.mro[1:]) for name, field in base.store.get(Field, {}).items()
    }
    for name, annotation in cls.annotations.items():
        spelled = (
            ast.unparse(annotation) if isinstance(annotation, ast.Subscript | ast.Constant | ast.Name) else ""
        )
        keyword_only = keyword_only or "KW_ONLY" in spelled
        if "ClassVar" not in spelled and "KW_ONLY" not in spelled:
            default = cls.find(name)
            field = fields[name] = default if isinstance(default, Field) else Field(default)
            field.keyword_only = field.keyword_only or keyword_only
            field.only_in_init = "InitVar" in spelled
            if field is default:
                cls.store.pop(name, None)
                cls.store.update({name: field.default} if field.default is not MISSING else {})
    cls.store[Field] = fields


def finish_class(run: Run, cls: Class) -> None:
    """What the metaclasses of named tuples, typed dicts and enums do."""
    if cls.form == "typeddict" or (cls.form == "namedtuple" and cls.find(Field) is MISSING):
        _collect_fields(cls)
        cls.store["_fields"] = tuple(fields_of(cls))
    elif cls.form == "enum":
        members: dict[Value, Instance] = {}
        latest = 0
        for name, value in list(cls.store.items()):
            if isinstance(name, str) and name[0] != "_" and not isinstance(value, Function | Descriptor):
                if value is _AUTO:
                    value = name.lower() if str in cls.builtins else latest + 1
                latest = value if isinstance(value, int) else latest
                member = Instance(run.heap, cls)
                member.store.update(name=name, value=value, _name_=name, _value_=value)
                cls.store[name] = members.setdefault(
                    value if isinstance(value, int | str) else member, member
                )


@native("enum.auto")
def _auto(run: Run) -> Value:
    return _AUTO


def enum_member(run: Run, cls: Class, args: list[Value]) -> Value:
    if len(args) != 1:
        return Unknown("an enum made by a call")
    for member in cls.store.values():
        if isinstance(member, Instance) and member.cls is cls:
            found = member is args[0] or truth.of(run, comparisons.equal(run, member.store["value"], args[0]))
            if found is not False:
                return member if found is True else Unknown(f"a member of {cls.name} that is not known")
    return Unknown(f"a member of {cls.name} that is not known")


def _arguments(run: Run, cls: Class, args: list[Value], kwargs: dict[Any, Value]) -> dict[str, Value]:
    fields = fields_of(cls)
    positional = [name for name, field in fields.items() if field.in_init and not field.keyword_only]
    is_open = OPEN in kwargs or has_many(args)
    given = {} if has_many(args) else dict(zip(positional, args, strict=False))
    values = {}
    for name, field in fields.items():
        value = given.get(name, kwargs.get(name, MISSING))
        if value is MISSING and is_open and field.in_init:
            value = Unknown(f"the field `{name}` may be given")
        elif value is MISSING:
            value = field.default if field.factory is MISSING else calls.call(run, field.factory, [], {})
        if value is not MISSING:
            values[name] = value
        elif field.in_init:
            exceptions.throw(run, TypeError)
    return values


def named_tuple(run: Run, cls: Class, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    if cls.find("__new__") is not MISSING:
        return unfollowed.call(run, cls, args, kwargs, f"the constructor of `{cls.name}` is not followed")
    record = Record.of(**declarations.hold_fields(run, cls, _arguments(run, cls, args, kwargs)))
    assert isinstance(record, Record)
    record.cls = cls
    return record


@native("collections.namedtuple")
def _namedtuple(run: Run, typename: Value, field_names: Value, *, defaults: Value = None) -> Value:
    names = texts.constant(field_names)
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in (typename, *names)):
        return Unknown("a named tuple whose fields are not known")
    cls = Class(run.heap, typename, run.frame.module, run.frame.module, {}, run.frame.node)
    cls.form, cls.builtins = "namedtuple", (tuple,)
    given = () if defaults is None else sequences.items_of(run, defaults)
    last = [Unknown("a default")] * len(names) if has_many(given) else given[::-1]
    filled = dict(zip(reversed(names), last, strict=False))
    cls.store.update(
        {Field: {name: Field(filled.get(name, MISSING)) for name in names}, "_fields": tuple(names)}
    )
    return cls


@native("tuple._replace")
def _replace_in_tuple(run: Run, record: Value, **changes: Value) -> Value:
    if not isinstance(record, Record):
        return Unknown()
    return like(record, [changes.get(name, item) for name, item in zip(record.names, record, strict=True)])


@native("tuple._asdict")
def _tuple_as_dict(run: Run, record: Value) -> Value:
    return (
        Dict(run.heap, dict(zip(record.names, record, strict=True)))
        if isinstance(record, Record)
        else Unknown()
    )


@native("dataclasses.field")
def _field(
    run: Run,
    *,
    default: Value = MISSING,
    default_factory: Value = MISSING,
    init: Value = True,
    **others: Value,
) -> Value:
    field = Field(default, default_factory, init is not False)
    field.keyword_only = others.get("kw_only") is True
    return field


def _initialise(cls: Class, run: Run, args: list[Value], kwargs: dict[Any, Value]) -> None:
    instance, fields = args[0], fields_of(cls)
    if not isinstance(instance, Instance):
        return
    values = declarations.hold_fields(run, cls, _arguments(run, cls, args[1:], kwargs), instance)
    for name, value in values.items():
        if not fields[name].only_in_init:
            run.heap.write(instance, name, value)
    if instance.cls.find("__post_init__") is not MISSING:
        passed = [value for name, value in values.items() if fields[name].only_in_init]
        calls.call_method(run, instance, "__post_init__", *passed)


@native("dataclasses.dataclass")
def _dataclass(run: Run, cls: Value = None, **options: Value) -> Value:
    if cls is None:
        return Native("dataclass", lambda run, cls: _dataclass(run, cls, **options))
    if isinstance(cls, Class) and not cls.module.stub and cls.form != "opaque":
        cls.form = "dataclass"
        _collect_fields(cls, options.get("kw_only") is True)
        if options.get("init") is not False:
            cls.store.setdefault(
                "__init__", Native("__init__", partial(_initialise, cls), raw=True, binds=True)
            )
    return cls


def _field_values(instance: Value) -> dict[Any, Value] | None:
    if not isinstance(instance, Instance) or instance.cls.form != "dataclass":
        return None
    fields = fields_of(instance.cls)
    return {name: instance.store.get(name, Unknown()) for name in fields if not fields[name].only_in_init}


@native("dataclasses.replace")
def _replace(run: Run, instance: Value, **changes: Value) -> Value:
    values = _field_values(instance)
    if values is None:
        return Unknown("a dataclass that is not known")
    return calls.call(
        run,
        instance.cls,
        [],
        {name: values[name] for name in constructor_fields(instance.cls) if name in values} | changes,
    )


@native("dataclasses.is_dataclass")
def _is_dataclass(run: Run, value: Value) -> Value:
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, Unknown) or (isinstance(cls, Class) and cls.open):
        return Unknown("a class that is not known")
    return isinstance(cls, Class) and cls.form == "dataclass"


@native("dataclasses.fields")
def _fields(run: Run, value: Value) -> Value:
    cls = value.cls if isinstance(value, Instance) else value
    if not isinstance(cls, Class) or cls.form != "dataclass" or cls.open:
        return Unknown("a dataclass that is not known")
    described = Class(run.heap, "Field", cls.module, cls.module, {}, cls.node)
    found = []
    for name, field in fields_of(cls).items():
        if not field.only_in_init:
            found.append(Instance(run.heap, described))
            found[-1].store.update({"name": name, "init": field.in_init, OPEN: Unknown("a field's setting")})
    return tuple(found)


@native("dataclasses.asdict")
def _asdict(run: Run, instance: Value) -> Value:
    values = _field_values(instance)
    if values is None:
        return Unknown("a dataclass that is not known")
    nested = {name: _asdict(run, value) for name, value in values.items() if _field_values(value) is not None}
    return Dict(run.heap, values | nested)
