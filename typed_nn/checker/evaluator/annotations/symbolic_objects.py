"""Makes an instance from its class alone, by running the constructor on symbolic arguments.

For `def __init__(self, cfg, heads: int)`, `heads` is a symbol, and so is each size that the file reads off
`cfg`. A record gets its fields in the same way, and a type such as `Linear[D, 10]` gives its layer's sizes.
"""

from __future__ import annotations

from collections.abc import Hashable

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations import conformance, generics, hints, signatures, symbolic_inputs
from typed_nn.checker.evaluator.calls import calls, records
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    OPEN,
    Applied,
    Class,
    Dict,
    Function,
    Instance,
    Keywords,
    OpenTuple,
    Value,
)
from typed_nn.rules.layers import LAYER_TYPES, SCALE_FACTOR, has_only_sizes
from typed_nn.rules.matching import Bindings
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown, unknown_tensor
from typed_nn.shapes.sizes import Role, Symbol


def sized(builder: symbolic_inputs.InputBuilder, cls: Class, args: tuple[Value, ...], name: str) -> Value:
    if not hints.is_sized_layer(cls):
        inner = Bindings()
        for variable, argument in zip(cls.type_variables, args, strict=False):
            if conformance.is_size_type(argument):
                inner.sizes[variable] = builder.size(hints.size_patterns(argument)[0])
        return instance(builder, cls, name, inner)
    kind = LAYER_TYPES[cls.name]
    sizes: Keywords = {}
    if SCALE_FACTOR in kind.parameters and args == (None,):
        args = (None, int)
    for parameter, argument in zip(kind.parameters, args, strict=False):
        if SCALE_FACTOR in kind.parameters and argument is None:
            continue
        if parameter == SCALE_FACTOR and (factor := hints.scale_factor(argument)):
            sizes[parameter] = factor
            continue
        axes = hints.size_patterns(argument)
        each = tuple(builder.size(axis) for axis in axes)
        is_tuple_type = isinstance(argument, Applied) and argument.origin is tuple
        is_known = conformance.is_size_type(argument) and not any(str(axis) == "_" for axis in axes)
        sizes[parameter] = (
            (each if is_tuple_type else each[0])
            if is_known
            else builder.run.unknown(Cause.NOT_FOLLOWED, f"any {parameter}")
        )
    for parameter in kind.parameters if len(args) < len(kind.required) else ():
        sizes.setdefault(parameter, builder.run.unknown(Cause.NOT_FOLLOWED, f"any {parameter}"))
    return _as_handed_in(builder.run, calls.call(builder.run, cls, [], sizes))


def instance(
    builder: symbolic_inputs.InputBuilder, cls: Class, name: str, bindings: Bindings | None = None
) -> Value:
    if hints.is_sized_layer(cls) and has_only_sizes(cls.name) and builder.builds_objects:
        return sized(builder, cls, (), name)
    if cls.module.stub and not (cls.array and builder.run.judge.scenario):
        return unknown_tensor(cls.array, builder.unknown(name).reason) if cls.array else builder.unknown(name)
    if cls.module.stub:
        return builder.unknown(name)
    is_record = cls.form in ("dataclass", "namedtuple", "typeddict") and not cls.is_layer
    if not builder.depth or cls.form in ("enum", "opaque") or cls.module.installed:
        return builder.unknown(name)
    if is_record and (builder.builds_objects or builder.role is Role.CONSTRUCTOR):
        # A typed dict is a plain dict at run time, so its names are the signature's own.
        if cls.form == "typeddict":
            return _record(builder.inner(bindings or builder.bindings, builder.scope), cls, name)
        return _record(builder.inner(bindings or Bindings(), name), cls, name)
    if not builder.builds_objects:
        return builder.unknown(name)
    if bindings or _has_annotated_methods(builder.run, cls):
        # How this object's sizes relate to others' is not known, so they get no names.
        unnamed = symbolic_inputs.InputBuilder(builder.run, bindings or Bindings(), depth=builder.depth - 1)
        built = construct(unnamed, cls)
        if bindings and isinstance(built, Instance):
            generics.remember(builder.run, built, cls, bindings)
        return _as_handed_in(builder.run, built)
    if builder.role is Role.CONSTRUCTOR and builder.symbols and _is_plain_configuration(cls):
        return construct(builder.inner(Bindings(), name), cls, f"{name}.")
    return builder.unknown(name)


def with_settings(
    builder: symbolic_inputs.InputBuilder, constructor: Function, name: str, configuration: Unknown
) -> Unknown:
    """Give a name to each size that the file reads off a constructor's argument of unknown type."""
    assert builder.symbols
    uses = builder.symbols.uses
    known: dict[Hashable, Value] = {}
    keys = uses.read_from(constructor.module, name)
    integers = uses.integers(builder.run, constructor) if keys else frozenset()
    for key, is_item in keys:
        label = f"{name}[{key!r}]" if is_item else f"{name}.{key}"
        builder.symbols.spellings[label] = key
        setting = builder.make(int if key in integers else Unknown(), label)
        known[("item", key) if is_item else key] = setting
        _name_sizes(builder, {key: setting})
        builder.run.judge.names.settings.add(builder.symbol(label, builder.role, axis=False))
    return Unknown(configuration.reason, configuration.size, known, configuration.free)


def _as_handed_in(run: Run, value: Value) -> Value:
    hooks.input_built(run, value)
    return value


def _has_annotated_methods(run: Run, cls: Class) -> bool:
    methods = (value for base in cls.mro for value in base.store.values() if isinstance(value, Function))
    return any(signatures.signature_of(run, method).has_shapes for method in methods)


def _record(builder: symbolic_inputs.InputBuilder, cls: Class, name: str) -> Value:
    types = hints.declared(builder.run, cls)
    labels = {f"{name}.{field}" if name else field: field for field in records.constructor_fields(cls)}
    if builder.symbols:
        builder.symbols.spellings.update(labels)
    # Beside required fields, a default such as -1 often only waits to be filled in.
    defaults = {field: records.default_of(cls, field) for field in labels.values()}
    defaults = defaults if all(defaults.values()) and not builder.variant.is_part else {}
    fields = {
        field: builder.make(types.get(field, Unknown()), label)
        for label, field in labels.items()
        if not builder.leaves_out(label, types.get(field), defaults.get(field))
    }
    _name_sizes(builder, fields)
    return calls.call(builder.run, cls, [], dict(fields.items()))


def _name_sizes(builder: symbolic_inputs.InputBuilder, arguments: dict[str, Value]) -> None:
    """Note which size each of a constructor's parameters stands for, as a namesake of an axis."""
    for name, value in arguments.items() if builder.role is Role.CONSTRUCTOR else ():
        size = value.size if type(value) is Unknown else value
        if isinstance(size, Symbol) and size.role is Role.CONSTRUCTOR:
            builder.run.judge.names.namesakes.setdefault(name, size)


def construct(builder: symbolic_inputs.InputBuilder, cls: Class, prefix: str = "") -> Value:
    """An instance built from symbolic arguments."""
    initialise = cls.find("__init__")
    while isinstance(initialise, Function) and isinstance(initialise.store.get("__wrapped__"), Function):
        initialise = initialise.store["__wrapped__"]
    if not isinstance(initialise, Function) or not initialise.code.parameters.positional:
        is_record = cls.form in ("dataclass", "namedtuple")
        return _record(builder, cls, "") if is_record else calls.call(builder.run, cls, [], {})
    code = initialise.code
    variables: dict[Value, Value] = {code.parameters.positional[0]: None}
    builder.arguments(initialise, variables, prefix)
    _name_sizes(builder, {name: variables[name] for name in code.parameters.names})
    args = [variables[name] for name in code.parameters.positional[1:]]
    rest, others = variables.get(code.parameters.vararg), variables.get(code.parameters.kwarg)
    args += rest.items if isinstance(rest, OpenTuple) else ()
    kwargs: Keywords = {
        name: variables[name] for name in code.parameters.names[len(code.parameters.positional) :]
    }
    if isinstance(others, Dict) and OPEN in others.store:
        kwargs[OPEN] = others.store[OPEN]
    return calls.call(builder.run, cls, args, kwargs)


def _is_plain_configuration(cls: Class) -> bool:
    """Whether it is an ordinary class whose constructor takes its settings."""
    initialise = cls.find("__init__")
    if cls.open or cls.is_layer or len(cls.mro) > 1 or not isinstance(initialise, Function):
        return False
    return len(initialise.code.parameters.names) > 1 and not initialise.code.parameters.kwarg
