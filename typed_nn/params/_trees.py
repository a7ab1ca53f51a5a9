"""Walking a tree, and copying it around other leaves."""

from __future__ import annotations

import copy
import dataclasses
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import torch
from torch.nn import Module, Parameter
from torch.nn.utils import parametrize
from torch.utils import _pytree as pytree

from typed_nn.guards.errors import ShapeError
from typed_nn.params._references import ATOMS, Search, Uncopyable, captures, copy_attributes, redirected
from typed_nn.shapes.axes import show_shape

Tree = TypeVar("Tree")
Item = TypeVar("Item")


class Leaf(NamedTuple):
    """`path` is the leaf's name in a `state_dict`: keys, indices and attributes joined by dots."""

    path: str
    tensor: torch.Tensor
    in_module: bool

    def __str__(self) -> str:
        return self.path or "the tensor"


def join(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def show(shape: Sequence[int]) -> str:
    return f"Tensor{show_shape(tuple(shape))}"


def branches(node: Any) -> list[tuple[object, Any]] | None:
    """A container's keys and items, or None for anything else."""
    if type(node) in ATOMS:
        return None
    if isinstance(node, dict):
        return list(node.items())
    if isinstance(node, tuple | list):
        return list(zip(getattr(node, "_fields", range(len(node))), node, strict=True))
    if isinstance(node, Module | torch.Tensor | type):
        return None
    if dataclasses.is_dataclass(node):
        names = [field.name for field in dataclasses.fields(node)]
        return [(name, getattr(node, name)) for name in names if hasattr(node, name)]
    if pytree._get_node_type(node) in pytree.SUPPORTED_NODES:
        return list(enumerate(_registered_level(node)[0]))
    return None


def reassemble(node: Any, items: list[tuple[Any, Any]]) -> Any:
    """A container like `node`, with these in place of its branches."""
    values = [value for _, value in items]
    if isinstance(node, tuple):
        return getattr(type(node), "_make", type(node))(values)
    if not isinstance(node, dict | list) and not dataclasses.is_dataclass(node):
        return _registered_level(node)[1].unflatten(values)
    assign: Any = type(node).__setitem__ if isinstance(node, dict | list) else object.__setattr__
    twin = shallow_copy(node)
    for key, value in items:
        assign(twin, key, value)
    return twin


def shallow_copy(container: Item) -> Item:
    twin = copy.copy(container)
    if isinstance(twin, dict) and getattr(container, "__dict__", None) is container:
        twin.__dict__ = twin  # A dict whose keys are its attributes.
    return twin


def _registered_level(node: object) -> tuple[list[Any], pytree.TreeSpec]:
    return pytree.tree_flatten(node, is_leaf=lambda item: item is not node)


def parts(tree: object) -> Iterator[tuple[str, Module | torch.Tensor]]:
    """The outermost modules and the bare tensors."""
    if not isinstance(tree, Module | torch.Tensor) and branches(tree) is None:
        raise TypeError(
            f"a tree is a module, a tensor, or a container or dataclass of them, not {type(tree).__name__}"
        )
    return _parts(tree, "")


def _parts(node: object, path: str) -> Iterator[tuple[str, Module | torch.Tensor]]:
    if isinstance(node, Module | torch.Tensor):
        yield path, node
    for key, item in branches(node) or ():
        yield from _parts(item, join(path, key))


def places(tree: object) -> Iterator[Leaf]:
    """Every leaf, a tied one at each of its paths."""
    for path, part in parts(tree):
        if isinstance(part, Module):
            for name, parameter in part.named_parameters(path, remove_duplicate=False):
                yield Leaf(name, parameter, in_module=True)
        else:
            yield Leaf(path, part, in_module=False)


def leaves(tree: object) -> list[Leaf]:
    """Every leaf once, at its first path."""
    first: dict[int, Leaf] = {}
    for leaf in places(tree):
        known = first.setdefault(id(leaf.tensor), leaf)
        if leaf.in_module and not known.in_module:
            first[id(leaf.tensor)] = known._replace(in_module=True)
    return list(first.values())


def by_path(subject: str, named: Iterable[tuple[str, Item]]) -> dict[str, Item]:
    items: dict[str, Item] = {}
    for path, item in named:
        if path in items:
            raise ValueError(f"{subject} cannot tell two leaves apart: both have the path {path}")
        items[path] = item
    return items


def aligned(subject: str, tree: object, other: object, what: str) -> list[torch.Tensor]:
    """The leaves of `other`, one for each of `tree`'s. The two must have the same paths, shapes and ties."""
    ours = by_path(subject, (leaf[:2] for leaf in places(tree)))
    theirs = by_path(subject, (leaf[:2] for leaf in places(other)))
    faults = [f"{path or 'a bare tensor'} is not in the tree" for path in theirs if path not in ours]
    first: dict[int, str] = {}
    for path, tensor in ours.items():
        if path not in theirs:
            faults.append(f"{path or 'a bare tensor'} is missing")
        elif theirs[path].shape != tensor.shape:
            faults.append(f"{path or 'it'} is {show(theirs[path].shape)}, not {show(tensor.shape)}")
        elif theirs[tied := first.setdefault(id(tensor), path)] is not theirs[path]:
            faults.append(f"{path} is not tied to {tied}")
    if faults:
        raise ShapeError(f"{subject} cannot match {what} to the tree: {'; '.join(faults)}")
    return [theirs[path] for path in first.values()]


def in_transform() -> bool:
    """Whether this runs inside `torch.func.grad`, `vmap` or their like, or in forward mode."""
    return torch._C._are_functorch_transforms_active() or torch.autograd.forward_ad._current_level >= 0


def with_leaves(tree: Tree, old: Sequence[Leaf], new: Sequence[torch.Tensor]) -> Tree:
    """A copy of the tree around new leaves, with copies of its buffers."""
    swaps = {id(leaf.tensor): as_leaf(tensor, leaf.tensor) for leaf, tensor in zip(old, new, strict=True)}
    return rebuild(tree, swaps, torch.clone)


def as_leaf(tensor: torch.Tensor, old: torch.Tensor) -> torch.Tensor:
    """A parameter in place of a parameter, unless wrapping it would cut it off from its derivatives."""
    if not isinstance(old, Parameter) or tensor.requires_grad or in_transform():
        return tensor
    return Parameter(tensor, requires_grad=old.requires_grad and is_differentiable(tensor))


def is_differentiable(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() or tensor.is_complex()


def rebuild(
    tree: Tree,
    swaps: dict[int, torch.Tensor],
    carry: Callable[[torch.Tensor], torch.Tensor],
    private: Sequence[object] = (),
) -> Tree:
    """Copy the containers and modules. A tensor whose id is in `swaps` is swapped; other buffers are carried.

    Unlike `deepcopy` it works on tensors that autograd is following, and it shares all other values, except
    the `private` ones and those that refer to what is copied.
    """
    copier = _Copier(tree, swaps, carry, private)
    try:
        twin: Tree = copier.copy(tree)
    except Uncopyable as kind:
        raise TypeError(
            f"the tree cannot be rebuilt: {copier.holder} holds a {kind} that refers to its modules or "
            "tensors and cannot be copied, so the new tree would use the old weights"
        ) from None
    return twin


class _Copier:
    def __init__(
        self,
        tree: object,
        swaps: dict[int, torch.Tensor],
        carry: Callable[[torch.Tensor], torch.Tensor],
        private: Sequence[object],
    ) -> None:
        self.holder = "it"  # Where the copy has got to, for a refusal.
        self._carry = carry
        self._twins: dict[int, Any] = dict(swaps)
        self._originals: list[object] = []  # Holding them keeps their ids from being used again.
        self._claimed: set[int] = set()
        self._targets = {*swaps, *map(id, private)}
        self._search = Search(self._targets)
        for _, part in parts(tree):
            if isinstance(part, Module):
                self._carry_all(part.buffers())
        self._claim([tree, *private])

    def _carry_all(self, tensors: Iterable[object]) -> None:
        for tensor in tensors:
            if isinstance(tensor, torch.Tensor) and id(tensor) not in self._twins:
                self._twins[id(tensor)] = self._carry(tensor)
                self._targets.add(id(tensor))

    def _claim(self, node: object) -> bool:
        """Mark what is copied in any case: modules, mutable containers, and whatever holds one.

        Returns whether `node` is marked.
        """
        if type(node) in ATOMS:
            return False
        if id(node) in self._claimed:
            return True
        if isinstance(node, Module):
            self._targets.add(id(node))
        if isinstance(node, Module | dict | list | set):
            self._claimed.add(id(node))
            self._originals.append(node)
        items = vars(node).items() if isinstance(node, Module) else branches(node) or ()
        are_claimed = [self._claim(item) for _, item in items]  # All of them, so `any` must not stop it.
        if any(are_claimed):
            self._claimed.add(id(node))
        return id(node) in self._claimed

    def copy(self, node: Any) -> Any:
        if type(node) in ATOMS:
            return node
        if id(node) not in self._twins:
            if id(node) not in self._claimed and not self._search.leads_to_target(node):
                return node
            self._originals.append(node)
            self._twins.setdefault(id(node), self._twin(node))
        return self._twins[id(node)]

    def _twin(self, node: Any) -> Any:
        if isinstance(node, Module):
            return self._module(node)
        if isinstance(node, dict | list):
            return self._container(node)
        if isinstance(node, set | frozenset):
            return type(node)(map(self.copy, node))
        if isinstance(node, torch.optim.Optimizer):
            # Two optimizers must not step the same moments.
            self._claim([node.state, node.param_groups])
            self._carry_all(pytree.tree_leaves(list(node.state.values())))
            self._carry_all(group.get("lr") for group in node.param_groups)
        elif isinstance(node, torch.optim.lr_scheduler.LRScheduler):
            # A schedule may be a trainer's method. That must go on reading the trainer, and not a copy of it.
            for held in pytree.tree_leaves(vars(node)):
                if (captured := captures(held)) and self._targets.isdisjoint(map(id, captured)):
                    self._twins.setdefault(id(held), held)
        elif not dataclasses.is_dataclass(node) and (items := branches(node)) is not None:
            return reassemble(node, [(key, self.copy(item)) for key, item in items])
        return redirected(node, self.copy, self._twins, self._targets)

    def _container(self, node: Any) -> Any:
        if not node and type(node) in (dict, OrderedDict):
            return node.copy()  # Most are a module's empty tables of hooks.
        twin = self._twins[id(node)] = shallow_copy(node)
        items = branches(node) or ()
        if isinstance(node, dict) and any(self.copy(key) is not key for key in node):
            twin.clear()
        for key, item in items:
            twin[self.copy(key)] = self.copy(item)
        copy_attributes(node, twin, self.copy)
        return twin

    def _module(self, module: Module) -> Module:
        if isinstance(module, torch.jit.ScriptModule):
            raise TypeError("a TorchScript module cannot be rebuilt; pass the module that it was made from")
        twin = self._twins[id(module)] = object.__new__(type(module))
        # The state protocol lets a module renew what depends on its tensors, as LSTM and compiled modules do.
        # A parametrized class refuses it.
        kind: Any = parametrize.type_before_parametrizations(module)
        state, outer = kind.__getstate__(module), self.holder
        if isinstance(state, dict):
            state = dict(state)
            for name, value in state.items():
                self.holder = f"{kind.__name__}.{name}"
                state[name] = self.copy(value)
        else:
            state = self.copy(state)
        self.holder = outer
        kind.__setstate__(twin, state)
        return twin
