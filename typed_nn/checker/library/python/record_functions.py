"""The functions of `dataclasses` and `enum`, and `collections.namedtuple`."""

from __future__ import annotations

from functools import partial

from typed_nn.checker.evaluator.annotations import declarations
from typed_nn.checker.evaluator.calls import calls, records
from typed_nn.checker.evaluator.operations import classes, mappings, sequences, strings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.python import copying
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import all_are
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Choice,
    Class,
    Collection,
    Dict,
    Field,
    Instance,
    Keywords,
    Native,
    Value,
    keyed,
)
from typed_nn.checker.values.tuples import Record, has_many, is_tuple, tuple_like
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Unknown


@native("enum.auto")
def _auto(run: Run) -> Value:
    return records.AUTO


@native("collections.namedtuple")
def _namedtuple(run: Run, typename: Value, field_names: Value, *, defaults: Value = None) -> Value:
    names = strings.constant(field_names)
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    if not (isinstance(typename, str) and isinstance(names, (list, tuple)) and all_are(names, str)):
        return run.unknown(Cause.NOT_FOLLOWED, "a named tuple whose fields are not known")
    cls = Class(run.heap, typename, run.frame.module, run.frame.module, {}, run.frame.node)
    cls.form, cls.builtins = "namedtuple", (tuple,)
    given = () if defaults is None else sequences.items_of(run, defaults)
    last = [run.unknown(Cause.NOT_FOLLOWED, "a default")] * len(names) if has_many(given) else given[::-1]
    filled = dict(zip(reversed(names), last, strict=False))
    cls.fields = {name: Field(filled.get(name, MISSING)) for name in names}
    cls.store["_fields"] = tuple(names)
    return cls


@native("namedtuple._replace")
def _replace_in_tuple(run: Run, record: Record, **changes: Value) -> Value:
    return tuple_like(
        record, [changes.get(name, item) for name, item in zip(record.names, record, strict=True)]
    )


@native("namedtuple._asdict")
def _tuple_as_dict(run: Run, record: Record) -> Value:
    return Dict(run.heap, dict(zip(record.names, record, strict=True)))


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


def _initialise(cls: Class, run: Run, args: list[Value], kwargs: Keywords) -> None:
    instance, fields = args[0], records.fields_of(cls)
    if not isinstance(instance, Instance):
        return
    values = declarations.check_fields(run, cls, records.field_values(run, cls, args[1:], kwargs), instance)
    for name, value in values.items():
        if not fields[name].only_in_init:
            run.heap.write(instance, name, value)
    if instance.cls.find("__post_init__") is not MISSING:
        passed = [value for name, value in values.items() if fields[name].only_in_init]
        calls.call_method(run, instance, "__post_init__", *passed)


def _heir_of(run: Run, cls: Class) -> Class:
    """The heap cannot take back a change to a built class's form, so a subclass stands in for it."""
    heir = Class(run.heap, cls.name, cls.module, cls.scope, dict(cls.store), cls.node)
    heir.mro, heir.builtins, heir.annotations = (heir, *cls.mro), cls.builtins, cls.annotations
    heir.open, heir.intercepts, heir.is_layer = cls.open, cls.intercepts, cls.is_layer
    if "__init__" not in cls.store:
        run.heap.write(
            cls, "__init__", run.unknown(Cause.NOT_FOLLOWED, f"`{cls.name}` is made a dataclass later")
        )
    return heir


@native("dataclasses.dataclass")
def _dataclass(run: Run, cls: Value = None, **options: Value) -> Value:
    if cls is None:
        return Native("dataclass", lambda run, cls: _dataclass(run, cls, **options))
    if isinstance(cls, Class) and not (cls.module.stub and cls.is_built) and cls.form != "opaque":
        cls = _heir_of(run, cls) if cls.is_built else cls
        cls.form = "dataclass"
        records.collect_fields(cls, options.get("kw_only") is True)
        if options.get("init") is not False:
            cls.store.setdefault(
                "__init__", Native("__init__", partial(_initialise, cls), raw=True, binds=True)
            )
    return cls


def _unknown_dataclass(run: Run) -> Unknown:
    return run.unknown(Cause.NOT_FOLLOWED, "a dataclass that is not known")


def _field_values(instance: Value) -> dict[Value, Value] | None:
    if not isinstance(instance, Instance) or instance.cls.form != "dataclass":
        return None
    fields = records.fields_of(instance.cls)
    return {name: instance.store.get(name, Unknown()) for name in fields if not fields[name].only_in_init}


@native("dataclasses.replace")
def _replace(run: Run, instance: Value, **changes: Value) -> Value:
    values = _field_values(instance)
    if values is None or not isinstance(instance, Instance):
        return _unknown_dataclass(run)
    values |= keyed(changes)
    names = records.constructor_fields(instance.cls)
    return calls.call(run, instance.cls, [], {name: values[name] for name in names if name in values})


@native("dataclasses.is_dataclass")
def _is_dataclass(run: Run, value: Value) -> Value:
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, Unknown) or (isinstance(cls, Class) and cls.open):
        return classes.undecided(run)
    return isinstance(cls, Class) and cls.form == "dataclass"


@native("dataclasses.fields")
def _fields(run: Run, value: Value) -> Value:
    cls = value.cls if isinstance(value, Instance) else value
    if not isinstance(cls, Class) or cls.form != "dataclass" or cls.open:
        return _unknown_dataclass(run)
    described = Class(run.heap, "Field", cls.module, cls.module, {}, cls.node)
    found = []
    for name, field in records.fields_of(cls).items():
        if not field.only_in_init:
            found.append(Instance(run.heap, described))
            others = run.unknown(Cause.NOT_FOLLOWED, "a field's setting")
            found[-1].store.update({"name": name, "init": field.in_init, OPEN: others})
    return tuple(found)


@native("dataclasses.asdict")
def _asdict(run: Run, instance: Value) -> Value:
    return _unknown_dataclass(run) if _field_values(instance) is None else _with_dicts(run, instance)


def _with_dicts(run: Run, value: Value) -> Value:
    """A deep copy in which each dataclass is a dict, also inside lists, tuples and dicts."""
    run.budget.spend()
    inner = partial(_with_dicts, run)
    if isinstance(value, Choice):
        return flow.map_choice(value, inner)
    if type(value) is Many:
        return Many(inner(value.item), value.count)
    if is_tuple(value):
        return tuple_like(value, list(map(inner, value)))
    if isinstance(value, Collection) and value.kind == "list" and sequences.CLASS not in value.store:
        return run.new_list(tuple(map(inner, value.items)))
    entries = mappings.entries(value) if isinstance(value, Dict) else _field_values(value)
    if entries is None:
        return copying.deep_copy(run, value)
    return Dict(run.heap, {key: inner(item) for key, item in entries.items()})
