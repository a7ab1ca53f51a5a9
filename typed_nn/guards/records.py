"""The fields of dataclasses and NamedTuples."""

from __future__ import annotations

import dataclasses
from typing import Any, get_args, get_origin

from typing_extensions import Format, get_annotations

from typed_nn.guards.aliases import bind_parameters, substitute, type_parameters
from typed_nn.guards.scopes import Scope


def has_fields(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) or (issubclass(cls, tuple) and hasattr(cls, "_field_defaults"))


def field_defaults(cls: Any) -> dict[str, object]:
    """Every field, with `dataclasses.MISSING` where it has no default."""
    if dataclasses.is_dataclass(cls):
        return {field.name: field.default for field in dataclasses.fields(cls)}
    return {name: cls._field_defaults.get(name, dataclasses.MISSING) for name in cls._fields}


def own_annotations(cls: type) -> dict[str, object]:
    return get_annotations(cls, format=Format.FORWARDREF)


def field_annotations(cls: type, scope: Scope) -> dict[str, object]:
    """Each field's annotation, resolved where it is declared and in terms of this class's type parameters."""
    annotations: dict[str, object] = {}
    for base in filter(has_fields, reversed(cls.__bases__)):
        written = (one for one in vars(cls).get("__orig_bases__", ()) if get_origin(one) is base)
        arguments = get_args(next(written, None))
        bound = bind_parameters(base, type_parameters(base), arguments) if arguments else {}
        annotations |= {name: substitute(one, bound) for name, one in field_annotations(base, scope).items()}
    declaring, fields = scope.of_class(cls), field_defaults(cls)
    for name, annotation in own_annotations(cls).items():
        if name in fields:
            annotations[name] = declaring.resolve(annotation, f"{cls.__name__}.{name}")
    return annotations
