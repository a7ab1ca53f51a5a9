"""What a tree holds besides weights: plain values, and objects with a `state_dict`, such as optimizers.

A value is a part of the tree that has no tensor, module or such object in it. It is saved whole, so a list
comes back as long as it was. An object is copied with the tree, which binds it to the new weights, and then
gets its state through its own `load_state_dict`.
"""

from __future__ import annotations

import copy
import dataclasses
from collections import deque
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy
import torch
from torch.nn import Module
from torch.optim import Optimizer

from typed_nn.params._narrowing import why_narrowed
from typed_nn.params._references import ATOMS, attributes
from typed_nn.params._trees import as_leaf, branches, by_path, join, parts, reassemble, show
from typed_nn.params._values import Decoder, Encoder, refill


def _has_state(node: object) -> bool:
    """A container of weights is walked like any other, even if it has these methods."""
    return (
        hasattr(type(node), "state_dict")
        and hasattr(type(node), "load_state_dict")
        and not any(parts([node]))
    )


def _is_value(node: object) -> bool:
    if type(node) in ATOMS:
        return True
    if isinstance(node, Module | torch.Tensor) or _has_state(node):
        return False
    return all(_is_value(item) for _, item in branches(node) or ())


def _entries(node: object, path: str) -> Iterator[tuple[str, Any]]:
    if _is_value(node) or _has_state(node):
        yield path, node
    else:
        for key, item in branches(node) or ():
            yield from _entries(item, join(path, key))


class State:
    """A tree's values and objects, by path. `weights` are its other tensors, by their names in the file."""

    def __init__(self, subject: str, tree: object, weights: dict[str, torch.Tensor]) -> None:
        entries = by_path(subject, _entries(tree, ""))
        self._values = {path: node for path, node in entries.items() if not _has_state(node)}
        self._objects = {path: node for path, node in entries.items() if _has_state(node)}
        self._tree = tree
        self._weights = weights
        self._names = {id(tensor): name for name, tensor in weights.items()}

    def notes(self, encoder: Encoder) -> dict[str, Any]:
        return {
            "values": {path: encoder.encode(value, path) for path, value in self._values.items()},
            "objects": {path: self._record(node, path, encoder) for path, node in self._objects.items()},
        }

    def _record(self, node: Any, path: str, encoder: Encoder) -> dict[str, Any]:
        record = {"class": _torch_name(node), "state": encoder.encode(node.state_dict(), path)}
        if isinstance(node, Optimizer):
            # Its state goes by the position of each parameter, which `load` has to hold to the same one.
            record["parameters"] = [
                [[self._names.get(id(tensor)), tensor.shape] for tensor in group["params"]]
                for group in node.param_groups
            ]
        return record

    def out_of_reach(self) -> Iterator[str]:
        """Optimizers and schedulers that only a module holds, whose `state_dict` leaves them out."""
        saved = set(map(id, self._objects.values()))
        for root, part in parts(self._tree):
            for path, module in part.named_modules(prefix=root) if isinstance(part, Module) else ():
                for name, value in vars(module).items():
                    if (
                        isinstance(value, Optimizer | torch.optim.lr_scheduler.LRScheduler)
                        and id(value) not in saved
                    ):
                        yield f"{join(path, name)} is in a module; put it beside that module in the tree too"

    def mismatches(self, notes: dict[str, Any]) -> Iterator[str]:
        for path, record in notes.get("objects", {}).items():
            node = self._objects.get(path)
            if record["class"] and _torch_name(node) not in (None, record["class"]):
                yield f"{path} is {record['class']} in the file, not {_torch_name(node)}"
            elif isinstance(node, Optimizer) and "parameters" in record:
                yield from self._other_parameters(path, node, record["parameters"])

    def _other_parameters(self, path: str, optimizer: Optimizer, saved: list[Any]) -> Iterator[str]:
        groups = [group["params"] for group in optimizer.param_groups]
        ours, theirs = list(map(len, groups)), list(map(len, saved))
        if ours != theirs:
            yield f"{path} has groups of {theirs} parameters in the file, not of {ours}"
            return
        for group, records in zip(groups, saved, strict=True):
            for tensor, (name, shape) in zip(group, records, strict=True):
                own = self._names.get(id(tensor))
                if own and name in self._weights and self._weights[name] is not tensor:
                    yield f"{path} steps {name} in the file where it steps {own} in the tree"
                elif tuple(shape) != tensor.shape:
                    yield f"{path} steps {show(shape)} in the file where it steps {show(tensor.shape)}"

    def private(self, swaps: dict[int, Any]) -> list[object]:
        """What `restore` may change in place, so that the new tree must not share it with this one.

        Copies of the tensors and arrays among it are added to `swaps`.
        """
        found: dict[int, object] = {}
        for node in self._objects.values():
            _gather_held(node, found, swaps)
        _gather_containers(self._tree, found)
        return list(found.values())


def _torch_name(node: object) -> str | None:
    """Other classes may be renamed, and their files should still open."""
    return type(node).__name__ if type(node).__module__.startswith("torch.") else None


def _is_mutable(node: object) -> bool:
    is_record = dataclasses.is_dataclass(node) and not isinstance(node, type | Module)
    return is_record or isinstance(node, dict | list | set | deque)


def _gather_containers(node: object, found: dict[int, object]) -> None:
    if _is_mutable(node):
        found[id(node)] = node
    for _, item in branches(node) or ():
        _gather_containers(item, found)


def _gather_held(node: Any, found: dict[int, object], swaps: dict[int, Any]) -> None:
    """The object, and the tensors, containers and like objects that its `load_state_dict` may write to."""
    if id(node) in found or id(node) in swaps:
        return
    if isinstance(node, torch.Tensor):
        swaps[id(node)] = as_leaf(node.detach().clone(), node)
    elif isinstance(node, numpy.ndarray | numpy.random.Generator | torch.Generator):
        swaps[id(node)] = copy.deepcopy(node)
    elif isinstance(node, Optimizer):
        found[id(node)] = node  # Its parameters are not its own, and `rebuild` copies the rest.
    elif _has_state(node) or _is_mutable(node) or _is_callable_object(node):
        found[id(node)] = node
        for _, item in (*(branches(node) or ()), *attributes(node).items()):
            # An optimizer is copied only if it is in the tree, or steps what is.
            if not isinstance(item, Optimizer):
                _gather_held(item, found, swaps)
    elif isinstance(node, tuple):
        for item in node:
            _gather_held(item, found, swaps)


def _is_callable_object(node: object) -> bool:
    """A module, or such an object as `LambdaLR` keeps the attributes of."""
    return isinstance(getattr(type(node), "__call__", None), FunctionType)  # noqa: B004


class Restorer:
    """Puts a file's values and states into a tree that was rebuilt with `State.private`."""

    def __init__(self, notes: dict[str, Any], decoder: Decoder) -> None:
        self.faults: list[str] = []
        self._values, self._objects = dict(notes.get("values", {})), dict(notes.get("objects", {}))
        self._has_only_weights = not notes
        self._decoder = decoder
        self._missing: list[str] = []
        self._refilled: set[int] = set()

    def gaps(self) -> list[str]:
        unused = [f"{path} is in the file, but not in the tree" for path in (*self._values, *self._objects)]
        return [*(f"{path} is not in the file" for path in self._missing), *unused, *self._decoder.gaps]

    def restore(self, node: Any, path: str) -> Any:
        if _has_state(node):
            if path in self._objects:
                self._load_state(node, self._objects.pop(path)["state"], path)
            else:
                self._missing.append(path)
            return node
        if _is_value(node):
            if path in self._values:
                return self._in_place(node, self._decoder.decode(self._values.pop(path), node, path))
            # Its items were saved one by one if an optimizer was among them.
            if not branches(node) or not any(saved.startswith(join(path, "")) for saved in self._values):
                self._missing += [] if self._has_only_weights else [path]
                return node
        items = branches(node)
        if items is None:
            return node
        restored = [(key, self.restore(item, join(path, key))) for key, item in items]
        return self._in_place(node, reassemble(node, restored))

    def _in_place(self, old: object, new: object) -> object:
        """The container stays the same object, for the sake of closures and modules that hold it too."""
        if new is old or type(new) is not type(old) or not _is_mutable(old) or id(old) in self._refilled:
            return new
        self._refilled.add(id(old))
        return refill(old, new)

    def _load_state(self, node: Any, record: Any, path: str) -> None:
        state = self._decoder.decode(record, node.state_dict(), path)
        if isinstance(node, Optimizer):
            self.faults += _narrowed_moments(node, state, path)
        try:
            node.load_state_dict(state)
        except Exception as error:
            error.add_note(f"params.load was giving {path} its state")
            raise


def _narrowed_moments(optimizer: Optimizer, state: dict[str, Any], path: str) -> Iterator[str]:
    """torch casts all but the step to the dtype of the parameter."""
    stepped = (tensor for group in optimizer.param_groups for tensor in group["params"])
    for at, parameter in enumerate(stepped):
        for key, value in state.get("state", {}).get(at, {}).items():
            is_cast = key != "step" and isinstance(value, torch.Tensor) and parameter.is_floating_point()
            if is_cast and (reason := why_narrowed(value, parameter.dtype)):
                yield f"{path}.state.{at}.{key} {reason}"
