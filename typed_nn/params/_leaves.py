"""Taking the leaves out of a tree, and putting others in."""

from __future__ import annotations

from collections.abc import Iterable

import torch

from typed_nn.guards.errors import ShapeError
from typed_nn.params._trees import Leaf, Tree, as_leaf, leaves, rebuild, show, with_leaves


def flatten(tree: object) -> list[torch.Tensor]:
    """The leaves themselves, in order. A tied one comes once."""
    return [leaf.tensor for leaf in leaves(tree)]


def replace(tree: Tree, tensors: Iterable[torch.Tensor]) -> Tree:
    """A tree like this one whose leaves are `tensors`, in the order of `flatten`. Gradients flow to them."""
    if isinstance(tensors, torch.Tensor):
        raise TypeError("params.replace takes a list of tensors; params.from_vector takes a single one")
    old, new = leaves(tree), list(tensors)
    if len(new) != len(old):
        surplus = f"the last leaf is {old[-1]}" if old else "the tree has no leaves"
        where = f"none is left for {old[len(new)]}" if len(new) < len(old) else surplus
        raise ShapeError(f"params.replace takes {len(old)} tensors, but gets {len(new)}: {where}")
    for leaf, tensor in zip(old, new, strict=True):
        require_tensor("params.replace", leaf, tensor)
        require_shape("params.replace", leaf, tensor)
    return with_leaves(tree, old, new)


def require_tensor(subject: str, leaf: Leaf, value: object) -> None:
    if not isinstance(value, torch.Tensor):
        raise TypeError(f"{subject} takes a tensor for {leaf}, but gets {type(value).__name__}")


def require_shape(subject: str, leaf: Leaf, tensor: torch.Tensor) -> None:
    if tensor.shape != leaf.tensor.shape:
        raise ShapeError(
            f"{subject} takes {show(leaf.tensor.shape)} for {leaf}, but gets {show(tensor.shape)}"
        )


def to_vector(tree: object) -> torch.Tensor:
    """All the leaves' elements in a row. Gradients flow back to the leaves."""
    rows = [tensor.reshape(-1) for tensor in flatten(tree)]
    return torch.cat(rows) if rows else torch.empty(0)


def from_vector(tree: Tree, vector: torch.Tensor) -> Tree:
    """The inverse of `to_vector`. Each leaf keeps its dtype and device, and gradients flow to the vector."""
    old = leaves(tree)
    counts = [leaf.tensor.numel() for leaf in old]
    if vector.shape != (sum(counts),):
        raise ShapeError(
            f"params.from_vector takes {show([sum(counts)])}, but gets {show(vector.shape)}"
            + _where_it_ends(old, vector)
        )
    pieces = [
        piece.reshape(like.shape).to(vector.device if like.is_meta else like.device, like.dtype, copy=True)
        for (_, like, _), piece in zip(old, torch.split(vector, counts), strict=True)
    ]
    return with_leaves(tree, old, pieces)


def _where_it_ends(old: list[Leaf], vector: torch.Tensor) -> str:
    if vector.dim() != 1 or not old:
        return ""
    left = len(vector)
    for leaf in old:
        left -= leaf.tensor.numel()
        if left < 0:
            return f": it runs out in {leaf}"
    return f": {left} left over after {old[-1]}"


def abstract(tree: Tree) -> Tree:
    """The same shapes and dtypes on the meta device, buffers too. It holds no data."""

    def hollow(tensor: torch.Tensor) -> torch.Tensor:
        return torch.empty_like(tensor, device="meta")

    return rebuild(tree, {id(tensor): as_leaf(hollow(tensor), tensor) for tensor in flatten(tree)}, hollow)


def forget_shape(tree: Tree) -> Tree:
    """The tree itself. To the checker it has the same ranks, and sizes that are unknown."""
    return tree
