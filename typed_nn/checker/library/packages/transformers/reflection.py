"""What transformers learns by inspecting classes and functions."""

from __future__ import annotations

import ast

from typed_nn.checker.evaluator.calls import calls, havoc, records
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import attributes, mappings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, OPEN, Class, Dict, Field, Instance, Value
from typed_nn.checker.values.unknowns import OneOf
from typed_nn.rules.values import Unknown

_MOST_WRAPPERS = 10


def _stored_as(config: Instance, name: Value) -> Value:
    aliases = config.cls.find("attribute_map")
    return aliases.store.get(name, name) if isinstance(aliases, Dict) else name


@native("_checker.config_alias")
def _config_alias(run: Run, config: Value, name: Value) -> Value:
    """A config's `__getattr__`. Unlike one in a stub, it can say that the attribute is missing."""
    if not isinstance(config, Instance):
        return Unknown()
    stored = _stored_as(config, name)
    return attributes.find(run, config, stored) if isinstance(stored, str) and stored != name else MISSING


@native("_checker.set_in_config")
def _set_in_config(run: Run, config: Value, name: Value, value: Value) -> None:
    if isinstance(config, Instance) and isinstance(name, str):
        is_open = OPEN in config.store  # Then `__getattr__` is not asked, so both names are kept.
        for key in {str(_stored_as(config, name)), *([name] if is_open else [])}:
            found = config.cls.find(key)
            if setter := getattr(found, "setter", None):
                calls.call(run, setter, [config, value], {})
            else:
                run.heap.write(config, key, value)


@native("_checker.fill_config")
def _fill_config(run: Run, config: Value, given: Value) -> Value:
    """Set a config's fields, and give the other keywords. If some are not known, no default holds."""
    if not isinstance(config, Instance) or not isinstance(given, Dict):
        return Unknown()
    rest = dict(mappings.entries(given))
    if OPEN in given.store:
        havoc.reachable(run, config)
        for name, value in rest.items():
            _set_in_config(run, config, name, value)
        return Unknown()
    declared = {
        name: base.find(name)
        for base in reversed(config.cls.mro)
        if base.module.stub or "__init__" not in base.store
        for name, annotation in base.annotations.items()
        if not ast.unparse(getattr(annotation, "value", annotation)).endswith("ClassVar")
    }
    for name, default in declared.items():
        value = rest.pop(name, imports.resolved(run, default))
        if isinstance(value, Field):
            value = value.default if value.factory is MISSING else calls.call(run, value.factory, [], {})
        if value is not MISSING:
            _set_in_config(run, config, name, value)
    return Dict(run.heap, rest)


@native("_checker.config_class_of")
def _config_class_of(run: Run, model: Value) -> Value:
    """A model's class names it in `config_class`, or in the annotation of `config`."""
    for base in model.mro if isinstance(model, Class) else ():
        if base.module.stub:
            continue
        if "config_class" in base.store:
            return imports.resolved(run, base.store["config_class"])
        if "config" in base.annotations:
            return imports.static_value(run, base.module, base.annotations["config"]) or Unknown()
    return Unknown()


@native("_checker.is_installed_class")
def _is_installed_class(run: Run, cls: Value) -> bool:
    return isinstance(cls, Class) and cls.module.installed


@native("_checker.parameter_names")
def _parameter_names(run: Run, routine: Value) -> Value:
    """The names of a function's parameters, seen through its decorators."""
    function = attributes.function_of(routine)
    for _ in range(_MOST_WRAPPERS):
        function = (function and attributes.function_of(function.store.get("__wrapped__"))) or function
    return tuple(function.code.parameters.names) if function else Unknown()


@native("_checker.options_of")
def _options_of(run: Run, cls: Value) -> Value:
    """The name of each field in a dataclass's constructor, its annotation as text, and if it is required."""
    if not isinstance(cls, Class) or cls.open:
        return Unknown()
    if any(base.node and "aliases" in ast.unparse(base.node) for base in cls.mro):
        return Unknown()  # A field's metadata, which is not kept, gives its option other names.
    written = {name: node for base in reversed(cls.mro) for name, node in base.annotations.items()}
    return tuple(
        (name, ast.unparse(written[name]).lower(), field.default is MISSING and field.factory is MISSING)
        for name, field in records.fields_of(cls).items()
        if field.in_init and name in written
    )


@native("_checker.as_read")
def _as_read(run: Run, item: Value) -> Value:
    """One of a batch's items, for code that only reads it."""
    if not isinstance(item, OneOf):
        return item
    if len(set(map(id, item.objects))) == 1:
        return item.objects[0]
    return mappings.covering(run, item.dicts) or item
