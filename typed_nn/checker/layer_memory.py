"""Remembers what the stubs' layer constructors gave, since a model builds the same few layers many times."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

from typed_nn.checker import instances
from typed_nn.checker.heap import Value
from typed_nn.checker.objects import Class, Instance
from typed_nn.checker.run import Run
from typed_nn.rules.values import Device, Tensor
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Traced

_CONSTANTS = frozenset({int, bool, float, str, type(None), DType, Device})
_LAYERS_KEPT = 4096


class _Given(int):
    """Stands for the traced size at this place among the arguments, whose origin differs between calls."""


class _Layer(NamedTuple):
    """What was spent and earned is repeated, so that budgets do not depend on what was checked before."""

    attributes: dict[Any, Value]
    varying: tuple[Any, ...]  # The attributes that each instance needs its own of.
    steps: int
    earned: int


_REMEMBERED: dict[Hashable, _Layer] = {}


class _NotConstant(Exception):
    pass


def _key(values: tuple[Value, ...], places: dict[int, int], sizes: list[Traced]) -> Hashable:
    """Also lists each traced size in `sizes`, with its place there in `places` under its id."""
    parts: list[object] = []
    for value in values:
        kind = type(value)
        if kind is Traced:
            if id(value) not in places:
                places[id(value)] = len(sizes)
                sizes.append(value)
            parts.append((int(value), places[id(value)]))
        elif kind in _CONSTANTS:
            parts.append((kind, value))
        elif kind is tuple:
            parts.append((kind, _key(value, places, sizes)))
        else:
            raise _NotConstant
    return tuple(parts)


def _template(value: Value, places: dict[int, int]) -> Value:
    kind = type(value)
    if kind is Traced and id(value) in places:
        return _Given(places[id(value)])
    if kind is tuple:
        return tuple([_template(item, places) for item in value])
    if kind is Tensor:
        return Tensor(_template(value.shape, places), value.dtype, value.device, role=value.role)
    if kind in _CONSTANTS:
        return value
    raise _NotConstant


def _filled(template: Value, sizes: list[Traced]) -> Value:
    kind = type(template)
    if kind is tuple:
        return tuple([_filled(item, sizes) for item in template])
    if kind is Tensor:
        return Tensor(_filled(template.shape, sizes), template.dtype, template.device, role=template.role)
    return sizes[template] if kind is _Given else template


def construct(run: Run, cls: Class, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    places: dict[int, int] = {}
    sizes: list[Traced] = []
    try:
        given = _key((*args, *kwargs.values()), places, sizes)
    except _NotConstant:
        return instances.construct(run, cls, args, kwargs)
    key = cls, cls.find("__init__"), given, tuple(kwargs), run.judge.default_dtype, run.judge.default_device
    if known := _REMEMBERED.get(key):
        run.budget.spend(known.steps)
        run.earn(known.earned)
        layer = Instance(run.heap, cls)
        layer.store = known.attributes | {
            name: _filled(known.attributes[name], sizes) for name in known.varying
        }
        return layer
    steps, earned, faults = run.budget.steps, run.budget.earned, run.failures + run.gaps
    layer = instances.construct(run, cls, args, kwargs)
    if isinstance(layer, Instance) and faults == run.failures + run.gaps:
        with suppress(_NotConstant):
            attributes = {name: _template(value, places) for name, value in layer.store.items()}
            varying = tuple(name for name, value in attributes.items() if type(value) not in _CONSTANTS)
            if len(_REMEMBERED) >= _LAYERS_KEPT:
                _REMEMBERED.clear()
            _REMEMBERED[key] = _Layer(
                attributes, varying, run.budget.steps - steps, run.budget.earned - earned
            )
    return layer
