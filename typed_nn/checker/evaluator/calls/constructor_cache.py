"""Remembers what the stubs' layer constructors gave, since a model builds the same few layers many times.

A call whose arguments are all constants is summarised as the attributes that it set. A size in the summary
points to the argument that it came from, so the second `Linear(64, 64)` gets the origins of its own line.
"""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from typed_nn.checker.evaluator.calls import instances
from typed_nn.checker.state.path import OPAQUE
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Class, Instance, Keywords, Value
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.values import Device, Fields, Tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Dim, Traced

_CONSTANTS = frozenset({int, bool, float, str, type(None), DType, Device})
_LAYERS_KEPT = 4096


class _Given(int):
    """Stands for the traced size at this place among the arguments, whose origin differs between calls."""


class _Layer(NamedTuple):
    """What was spent and earned is repeated, so that budgets do not depend on what was checked before."""

    attributes: dict[Value, Value]
    varying: tuple[Value, ...]  # The attributes that each instance needs its own of.
    steps: int
    earned: int


_REMEMBERED: dict[object, _Layer] = {}


class _NotConstant(Exception):
    pass


def _key(values: tuple[Value, ...], places: dict[int, int], sizes: list[Traced]) -> Hashable:
    """Also lists each traced size in `sizes`, with its place there in `places` under its id."""
    parts: list[object] = []
    for value in values:
        if type(value) is Traced:
            if id(value) not in places:
                places[id(value)] = len(sizes)
                sizes.append(value)
            parts.append((int(value), places[id(value)]))
        elif type(value) in _CONSTANTS:
            parts.append((type(value), value))
        elif is_tuple(value) and not isinstance(value, Fields):
            parts.append((tuple, _key(value, places, sizes)))
        else:
            raise _NotConstant
    return tuple(parts)


def _place_of(size: Dim | Axes, places: dict[int, int]) -> int:
    if type(size) is Traced and id(size) in places:
        return _Given(places[id(size)])
    if type(size) is not int:
        raise _NotConstant
    return size


def _template(value: Value, places: dict[int, int]) -> Value:
    if type(value) is Traced:
        return _place_of(value, places)
    if is_tuple(value) and not isinstance(value, Fields):
        return tuple([_template(item, places) for item in value])
    if type(value) is Tensor:
        return Tensor(
            tuple([_place_of(size, places) for size in value.shape]),
            value.dtype,
            value.device,
            role=value.role,
        )
    if type(value) in _CONSTANTS:
        return value
    raise _NotConstant


def _filled(template: Value, sizes: list[Traced]) -> Value:
    if is_tuple(template):
        return tuple([_filled(item, sizes) for item in template])
    if type(template) is Tensor:
        shape = tuple([sizes[size] if type(size) is _Given else size for size in template.shape])
        return Tensor(shape, template.dtype, template.device, role=template.role)
    return sizes[template] if type(template) is _Given else template


def construct(run: Run, cls: Class, args: list[Value], kwargs: Keywords) -> Value:
    places: dict[int, int] = {}
    sizes: list[Traced] = []
    try:
        given = _key((*args, *kwargs.values()), places, sizes)
    except _NotConstant:
        return instances.construct(run, cls, args, kwargs)
    key = (
        cls,
        cls.find("__init__"),
        given,
        run.path.doubt == OPAQUE,
        tuple(kwargs),
        run.judge.default_dtype,
        run.judge.default_device,
    )
    if known := _REMEMBERED.get(key):
        run.budget.spend(known.steps)
        run.earn(known.earned)
        twin = Instance(run.heap, cls)
        twin.store = known.attributes | {
            name: _filled(known.attributes[name], sizes) for name in known.varying
        }
        return twin
    steps, earned, faults = run.budget.steps, run.budget.earned, run.diagnostics.faults + run.diagnostics.gaps
    layer = instances.construct(run, cls, args, kwargs)
    if isinstance(layer, Instance) and faults == run.diagnostics.faults + run.diagnostics.gaps:
        with suppress(_NotConstant):
            attributes = {name: _template(value, places) for name, value in layer.store.items()}
            varying = tuple(name for name, value in attributes.items() if type(value) not in _CONSTANTS)
            if len(_REMEMBERED) >= _LAYERS_KEPT:
                _REMEMBERED.clear()
            _REMEMBERED[key] = _Layer(
                attributes, varying, run.budget.steps - steps, run.budget.earned - earned
            )
    return layer
