"""Derivatives with respect to trees, on `torch.func`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

import torch

from typed_nn.guards.errors import ShapeError
from typed_nn.params._apply import call_layers
from typed_nn.params._arithmetic import recording
from typed_nn.params._kernels import forward_mode, reverse_mode
from typed_nn.params._trees import (
    Tree,
    aligned,
    branches,
    is_differentiable,
    leaves,
    reassemble,
    show,
    with_leaves,
)

Input = TypeVar("Input")
Output = TypeVar("Output")
Layer = TypeVar("Layer", bound=torch.nn.Module)
Recurrent = TypeVar("Recurrent", bound=torch.nn.RNNBase)
Rest = ParamSpec("Rest")


class _Variables:
    """A tree as `torch.func` wants it: a list of its floating leaves, and ways back to a tree."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self.leaves = leaves(tree)
        self.tensors = self.pick([leaf.tensor for leaf in self.leaves])

    def pick(self, tensors: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        return [new for leaf, new in zip(self.leaves, tensors, strict=True) if is_differentiable(leaf.tensor)]

    def point(self, tensors: Sequence[torch.Tensor]) -> Any:
        return self._filled(tensors, lambda constant: constant)

    def derivative(self, tensors: Sequence[torch.Tensor]) -> Any:
        # Autograd may hand out one expanded tensor for several leaves, which must not become a tie.
        return self._filled([tensor.to_dense().clone() for tensor in tensors], torch.zeros_like)

    def _filled(
        self, tensors: Sequence[torch.Tensor], constant: Callable[[torch.Tensor], torch.Tensor]
    ) -> Any:
        rest = iter(tensors)
        new = [next(rest) if is_differentiable(old) else constant(old) for _, old, _ in self.leaves]
        return with_leaves(self.tree, self.leaves, new)


class _OnLeaves:
    """A function of a tree, as one from floating leaves to floating leaves. It keeps its result's outline."""

    result: _Variables

    def __init__(self, function: Callable[[Any], Any], argument: _Variables) -> None:
        self.function = function
        self.argument = argument

    def __call__(self, tensors: list[torch.Tensor]) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
        self.result = _Variables(self.function(self.argument.point(tensors)))
        return self.result.tensors, [leaf.tensor for leaf in self.result.leaves]

    def value(self, tensors: list[torch.Tensor]) -> Any:
        return with_leaves(self.result.tree, self.result.leaves, tensors)


@overload
def vjp(  # type: ignore[overload-overlap]
    layer: Recurrent, x: Input
) -> tuple[Any, Callable[[Any], tuple[Recurrent, Input]]]: ...


@overload
def vjp(
    layer: Layer, x: torch.Tensor
) -> tuple[torch.Tensor, Callable[[Any], tuple[Layer, torch.Tensor]]]: ...


@overload
def vjp(layer: Tree, x: Input) -> tuple[Any, Callable[[Any], tuple[Tree, Input]]]: ...


def vjp(layer: Any, x: Any) -> tuple[Any, Callable[[Any], tuple[Any, Any]]]:
    """The output `y`, and a function from `dy` to a layer of gradients and `dx`.

    `layer` and `x` may be matching trees, as for `apply`. The layer runs in the mode that it is in, on copies
    of its buffers. The gradient of an integer tensor is zero.
    """
    argument = _Variables((layer, _untied(x)))
    run = _OnLeaves(lambda point: _untied(call_layers("params.vjp", *point)), argument)
    with recording(argument.tensors), reverse_mode([layer]):
        linearized: Any = torch.func.vjp(run, argument.tensors, has_aux=True)
        _, pull, outputs = linearized
        y = run.value(outputs)

    def pullback(dy: Any) -> tuple[Any, Any]:
        cotangents = run.result.pick(aligned("the pullback of params.vjp", y, dy, "dy"))
        with recording(argument.tensors + cotangents):
            grads, dx = argument.derivative(pull(cotangents)[0])
        return grads, dx

    return y, pullback


def _untied(node: Any) -> Any:
    """Each place with a tensor of its own, so that self-attention on `(x, x, x)` has three derivatives."""
    if isinstance(node, torch.Tensor):
        with recording([node]):
            return node.view_as(node) if torch.is_grad_enabled() else node.detach()
    items = branches(node)
    return node if items is None else reassemble(node, [(key, _untied(item)) for key, item in items])


def grad(
    function: Callable[Concatenate[Tree, Rest], torch.Tensor],
) -> Callable[Concatenate[Tree, Rest], Tree]:
    """The gradient of a scalar function with respect to its first argument, as a tree like that argument."""

    def gradient(tree: Tree, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Tree:
        argument = _Variables(tree)

        def loss(tensors: list[torch.Tensor]) -> torch.Tensor:
            value: object = function(argument.point(tensors), *args, **kwargs)
            if isinstance(value, torch.Tensor) and value.dim() == 0:
                return value
            got = show(value.shape) if isinstance(value, torch.Tensor) else type(value).__name__
            raise ShapeError(f"params.grad takes a function that returns Tensor[()], but it returns {got}")

        given = [*args, *kwargs.values()]
        with recording(argument.tensors + given), reverse_mode([tree, *given]):
            grads: Tree = argument.derivative(torch.func.grad(loss)(argument.tensors))
        return grads

    return gradient


def jvp(function: Callable[[Tree], Output], tree: Tree, tangents: Tree) -> tuple[Output, Output]:
    """`function(tree)`, and its derivative in the direction of `tangents`."""
    argument = _Variables(tree)
    direction = argument.pick(aligned("params.jvp", tree, tangents, "the tangents"))
    run = _OnLeaves(function, argument)
    with recording(argument.tensors + direction), forward_mode():
        pushed: Any = torch.func.jvp(run, (argument.tensors,), (direction,), has_aux=True)
        _, changes, outputs = pushed
        return run.value(outputs), run.result.derivative(changes)
