"""Arithmetic on trees, leaf by leaf."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Sequence

import torch

from typed_nn.guards.errors import ShapeError
from typed_nn.params._leaves import require_shape, require_tensor
from typed_nn.params._trees import (
    Leaf,
    Tree,
    aligned,
    in_transform,
    is_differentiable,
    leaves,
    show,
    with_leaves,
)


def recording(operands: Iterable[object]) -> torch.set_grad_enabled:
    """Let autograd record only if something other than a `Parameter` asks for gradients.

    Parameters count as values, so that a loop of updates gives trainable layers and not one endless graph.
    """
    followed = in_transform() or any(
        isinstance(operand, torch.Tensor)
        and operand.requires_grad
        and not isinstance(operand, torch.nn.Parameter)
        for operand in operands
    )
    return torch.set_grad_enabled(followed and torch.is_grad_enabled())


def map(function: Callable[..., torch.Tensor], tree: Tree, *others: object) -> Tree:
    """Call `function` on each leaf, and on the leaves at the same path in `others`.

    A module's parameter must keep its shape; a bare tensor need not.
    """

    def checked(tensor: torch.Tensor, leaf: Leaf, *rest: torch.Tensor) -> torch.Tensor:
        result = function(tensor, *rest)
        require_tensor("params.map", leaf, result)
        if not leaf.in_module:
            return result
        require_shape("params.map", leaf, result)
        # `p.float()` or `p.detach()` gives the old memory, which `update_` would change in both trees.
        # Only a new tensor that autograd follows is kept as it is, since its maker may want its gradient.
        is_new = result._base is None and all(result is not each for each in (tensor, *rest))
        return result if is_new and result.requires_grad else result.clone()

    columns = [aligned("params.map", tree, other, "the other tree") for other in others]
    return _leafwise(checked, tree, leaves(tree), *columns)


def _leafwise(function: Callable[..., torch.Tensor], tree: Tree, *columns: Sequence[object]) -> Tree:
    """Each column holds a further argument of `function` for each leaf."""
    old = leaves(tree)
    new = []
    for leaf, *rest in zip(old, *columns, strict=True):
        with recording([leaf.tensor, *rest]):
            new.append(function(leaf.tensor, *rest))
    return with_leaves(tree, old, new)


def zeros_like(tree: Tree) -> Tree:
    return _leafwise(torch.zeros_like, tree)


def ones_like(tree: Tree) -> Tree:
    return _leafwise(torch.ones_like, tree)


def abs(tree: Tree) -> Tree:
    return _leafwise(torch.abs, tree)


def add(tree: Tree, other: Tree | complex | torch.Tensor) -> Tree:
    return _combine("params.add", torch.add, tree, other)


def sub(tree: Tree, other: Tree | complex | torch.Tensor) -> Tree:
    return _combine("params.sub", torch.sub, tree, other)


def mul(tree: Tree, other: Tree | complex | torch.Tensor) -> Tree:
    return _combine("params.mul", torch.mul, tree, other)


def div(tree: Tree, other: Tree | complex | torch.Tensor) -> Tree:
    return _combine("params.div", torch.div, tree, other)


def _combine(subject: str, operator: Callable[..., torch.Tensor], tree: Tree, other: object) -> Tree:
    if _is_number(other):
        return _leafwise(operator, tree, [other] * len(leaves(tree)))
    return _leafwise(operator, tree, aligned(subject, tree, other, "the other tree"))


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Number) or (isinstance(value, torch.Tensor) and value.dim() == 0)


def update(tree: Tree, step: complex | torch.Tensor, grads: Tree) -> Tree:
    """`tree + step * grads`. Integer leaves, which have no gradient, stay as they are."""
    changes = _changes("params.update", tree, step, grads)
    return _leafwise(_moved, tree, [step] * len(changes), changes)


def update_(tree: Tree, step: complex | torch.Tensor, grads: Tree) -> Tree:
    """`update` in place, unseen by autograd. Returns the tree."""
    changes = _changes("params.update_", tree, step, grads)
    targets = [leaf.tensor for leaf in leaves(tree)]
    with torch.no_grad():
        # All sums come first, so that a failure changes nothing and `grads` may share leaves with the tree.
        sums = [_moved(target, step, change) for target, change in zip(targets, changes, strict=True)]
        for target, value in zip(targets, sums, strict=True):
            target.copy_(value)
    return tree


def _changes(subject: str, tree: object, step: object, grads: object) -> list[torch.Tensor]:
    if isinstance(step, torch.Tensor) and step.dim() != 0:
        raise ShapeError(f"{subject} takes a number as its step, but gets {show(step.shape)}")
    if not _is_number(step):
        raise TypeError(f"{subject} takes a number as its step, but gets {type(step).__name__}")
    return aligned(subject, tree, grads, "the gradients")


def _moved(tensor: torch.Tensor, step: complex | torch.Tensor, change: torch.Tensor) -> torch.Tensor:
    return (tensor + change * step).to(tensor.dtype) if is_differentiable(tensor) else tensor.clone()
