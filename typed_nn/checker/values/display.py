"""Values as people read them."""

from __future__ import annotations

import ast

from typed_nn.checker.source.excerpts import excerpt
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import TYPE_ARGUMENTS, Choice, Collection, Instance, Value, leaves
from typed_nn.checker.values.tuples import Size, is_tuple, one_of
from typed_nn.rules.basics import open_at
from typed_nn.rules.layers import LAYER_TYPES, LayerType
from typed_nn.rules.layouts import Axis, Factor, factors_of
from typed_nn.rules.matching import Bindings
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes, show_size
from typed_nn.shapes.sizes import Role, Symbol, is_known

_ITEMS_SHOWN = 6


def show(value: Value, depth: int = 3) -> str:
    """The type of a tensor, a sized layer, or a container of them. Empty for anything else."""
    if isinstance(value, Tensor):
        return repr(value)
    if isinstance(value, Instance):
        return _show_layer(value)
    if isinstance(value, Choice):
        texts = [show(leaf, depth) or ("None" if leaf is None else "?") for leaf in leaves(value)]
        return " | ".join(dict.fromkeys(texts)) if any("[" in text for text in texts) else ""
    if not depth or isinstance(value, Size) or not (is_tuple(value) or isinstance(value, Collection)):
        return ""
    items = value.items if isinstance(value, Collection) else value
    texts = [show(one_of(item), depth - 1) for item in items[:_ITEMS_SHOWN]]
    if not any(texts):
        return ""
    if isinstance(value, Collection):
        has_others = any(show(one_of(item), depth - 1) not in texts for item in items[_ITEMS_SHOWN:])
        return f"list[{' | '.join([*dict.fromkeys(text or '?' for text in texts), *['...'] * has_others])}]"
    texts = [text or _show_plain(item) for text, item in zip(texts, items, strict=False)]
    return f"tuple[{', '.join(texts + ['...'] * (len(items) > _ITEMS_SHOWN))}]"


def _show_plain(value: Value) -> str:
    return "None" if value is None else "int" if is_size(value) else "?"


def layer_type(value: Instance) -> LayerType | None:
    return next((LAYER_TYPES[c.name] for c in value.cls.mro if c.module.stub and c.name in LAYER_TYPES), None)


def _show_layer(layer: Instance) -> str:
    kind, cls = layer_type(layer), layer.cls
    if isinstance(bound := layer.store.get((TYPE_ARGUMENTS, cls)), Bindings) and bound.sizes:
        sizes = (_show_argument(bound.sizes.get(name, ...), 0) for name in cls.type_variables)
        return f"{cls.name}[{', '.join(sizes)}]"
    if kind is None or not layer.cls.module.stub:
        return ""
    shown = [_show_argument(layer.store.get(name, Unknown()), kind.rank) for name in kind.parameters]
    defaults = [str(default) if default is not None else shown[0] for _, default in kind.optional]
    while defaults and shown[-1] == defaults.pop():
        shown.pop()
    return f"{layer.cls.name}[{', '.join(shown)}]"


def _show_argument(value: Value, rank: int) -> str:
    if is_tuple(value):
        parts = [_show_argument(part, rank) for part in value]
        return (
            parts[0] if len(set(parts)) == 1 and (rank or len(parts) == 1) else f"tuple[{', '.join(parts)}]"
        )
    if isinstance(value, Unknown):
        return show_size(value.size)
    if isinstance(value, float):
        return f"{value:g}"
    return show_size(value) if is_size(value) else repr(value) if isinstance(value, str | None) else "?"


def is_whole(value: Value, depth: int = 3) -> bool:
    """Whether no part of any shape in the value is unknown."""
    if isinstance(value, Tensor):
        return all(bool(size.name) if isinstance(size, Axes) else is_known(size) for size in value.shape)
    if isinstance(value, Many):
        return is_whole(value.item, depth)
    if isinstance(value, (Collection, Choice)):
        value = value.items if isinstance(value, Collection) else value.values
    if depth and is_tuple(value):
        return all(is_whole(item, depth - 1) for item in value[:_ITEMS_SHOWN])
    return not isinstance(value, Unknown)


def factor_label(factor: Factor) -> str:
    """The code's own word for a factor, or else its size."""
    name = excerpt(factor.name) if isinstance(factor.name, ast.expr) else factor.name
    if isinstance(factor.size, Symbol) and factor.size.role is not Role.UNKNOWN:
        name = name if name and "." in str(factor.size) else None
    return (name if name and name != "-1" else show_size(factor.size)).removeprefix("self.")


def show_axis(axis: Axis) -> str:
    """A merged axis, outermost factor first: "(heads, d)"."""
    texts = [
        f"{factor_label(one)} copies" if "copies" in one.roles else factor_label(one)
        for one in factors_of(axis)
    ]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def merged_axes(tensor: Tensor) -> tuple[str, ...]:
    """What each axis of several factors is made of: "dim 2 is (heads, d)"."""
    rows = enumerate(tensor.layout.axes)
    gap = open_at(tensor.shape)
    return tuple(
        f"dim {at if gap is None or at < gap else at - len(tensor.shape)} is {show_axis(axis)}"
        for at, axis in rows
        if len(axis) > 1
    )
