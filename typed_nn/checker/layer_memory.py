"""Remembers what the stubs' layer constructors gave, since a model builds the same few layers many times."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from typed_nn.checker import instances
from typed_nn.checker.heap import Value
from typed_nn.checker.objects import Class, Instance
from typed_nn.checker.run import Run
from typed_nn.rules.values import Device, Tensor
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Traced, origin_of

_CONSTANTS = frozenset({int, bool, float, str, type(None), DType, Device})
_LAYERS_KEPT = 4096
_REMEMBERED: dict[Hashable, tuple[dict[Any, Value], int, int]] = {}


class _NotConstant(Exception):
    pass


def _key(value: Value) -> Hashable:
    kind = type(value)
    if kind is Traced:
        return value, origin_of(value)
    if kind in _CONSTANTS:
        return kind.__name__, value
    if kind is tuple:
        return tuple([_key(item) for item in value])
    raise _NotConstant


def _copied(attributes: dict[Any, Value]) -> dict[Any, Value]:
    return {
        name: Tensor(one.shape, one.dtype, one.device, role=one.role) if type(one) is Tensor else one
        for name, one in attributes.items()
    }


def construct(run: Run, cls: Class, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    judge = run.judge
    try:
        given = _key((*args, *kwargs.values()))
    except _NotConstant:
        return instances.construct(run, cls, args, kwargs)
    key = cls, cls.find("__init__"), given, tuple(kwargs), judge.default_dtype, judge.default_device
    if key in _REMEMBERED:
        # What was spent and earned is repeated too, so that budgets do not depend on what was checked before.
        attributes, steps, earned = _REMEMBERED[key]
        run.budget.spend(steps)
        run.earn(earned)
        layer = Instance(run.heap, cls)
        layer.store = _copied(attributes)
        return layer
    steps, earned, faults = run.budget.steps, run.budget.earned, run.failures + run.gaps
    layer = instances.construct(run, cls, args, kwargs)
    if isinstance(layer, Instance) and faults == run.failures + run.gaps:
        try:
            _key(tuple(one for one in layer.store.values() if type(one) is not Tensor))
        except _NotConstant:
            return layer
        if len(_REMEMBERED) >= _LAYERS_KEPT:
            _REMEMBERED.clear()
        _REMEMBERED[key] = _copied(layer.store), run.budget.steps - steps, run.budget.earned - earned
    return layer
