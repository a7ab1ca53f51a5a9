"""Comparing trees by value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy
import torch
from torch.nn import Module

from typed_nn.params._trees import branches, by_path, join, parts


def equal(tree: object, other: object) -> bool:
    """Whether both hold the same at the same paths: leaves, buffers, and the containers' other values.

    Tensors must agree in shape, dtype and every element, on whichever devices they are.
    """
    for each in (tree, other):
        parts(each)  # Refuses what is no tree.
    ours, theirs = (by_path("params.equal", _values(each, "")) for each in (tree, other))
    return ours.keys() == theirs.keys() and all(_same(path, ours[path], theirs[path]) for path in ours)


def _values(node: object, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, Module):
        yield from node.named_parameters(path, remove_duplicate=False)
        yield from node.named_buffers(path, remove_duplicate=False)
    elif isinstance(node, torch.optim.Optimizer | torch.optim.lr_scheduler.LRScheduler):
        yield from _values(node.state_dict(), path)
    elif (items := branches(node)) is None:
        yield path, node
    else:
        for key, item in items:
            yield from _values(item, join(path, key))


def _same(path: str, left: Any, right: Any) -> bool:
    if isinstance(left, torch.Tensor) and isinstance(right, torch.Tensor):
        if (left.shape, left.dtype) != (right.shape, right.dtype):
            return False
        if left.is_meta or right.is_meta:
            raise ValueError(f"params.equal cannot compare {path or 'the tensor'}, which holds no data")
        return torch.equal(left.to_dense(), right.to_dense().to(left.device))
    if isinstance(left, numpy.ndarray) and isinstance(right, numpy.ndarray):
        return left.dtype == right.dtype and numpy.array_equal(left, right)
    is_array = any(isinstance(value, torch.Tensor | numpy.ndarray) for value in (left, right))
    return not is_array and bool(left == right)
