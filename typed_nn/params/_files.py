"""Trees in safetensors files: weights under their `state_dict` names, and the rest of a training state."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch.nn import Module
from torch.nn.modules.batchnorm import _NormBase

from typed_nn.guards.errors import ShapeError
from typed_nn.params import _storage
from typed_nn.params._narrowing import why_narrowed
from typed_nn.params._state import Restorer, State
from typed_nn.params._trees import Tree, as_leaf, by_path, join, parts, rebuild, show
from typed_nn.params._values import Decoder, Encoder

_LONE_TENSOR = "tensor"


def _entries(subject: str, tree: object) -> tuple[dict[str, torch.Tensor], dict[str, object]]:
    """The weights, and the modules' extra state: what is in a `state_dict` and is no tensor."""
    named: list[tuple[str, object]] = []
    for path, part in parts(tree):
        if isinstance(part, torch.Tensor):
            named.append((path or _LONE_TENSOR, part))
        else:
            named += [(join(path, name), value) for name, value in part.state_dict(keep_vars=True).items()]
    entries = by_path(subject, named)
    weights = {name: value for name, value in entries.items() if isinstance(value, torch.Tensor)}
    return weights, {name: value for name, value in entries.items() if name not in weights}


def save(tree: object, path: str | os.PathLike[str]) -> None:
    """Write the weights, the plain values, and the state of optimizers and their like.

    The file is replaced whole or not at all. A warning names what it cannot hold.
    """
    weights, extras = _entries("params.save", tree)
    encoder = Encoder(taken=weights)
    notes: dict[str, Any] = {"extras": {name: encoder.encode(value, name) for name, value in extras.items()}}
    if encoder.unsaved:
        raise TypeError(f"params.save cannot write all of a module's state:{_listed(encoder.unsaved)}")
    state = State("params.save", tree, weights)
    notes |= state.notes(encoder)
    notes["tensors"] = list(encoder.tensors)
    notes = {key: table for key, table in notes.items() if table}
    _storage.write(path, _storage.Contents(weights | encoder.tensors, notes))
    if left_out := _listed([*encoder.unsaved, *state.out_of_reach()]):
        warnings.warn(f"params.save left out of {path}:{left_out}", stacklevel=2)


def load(like: Tree, path: str | os.PathLike[str]) -> Tree:
    """A tree like `like` with the file's values, in `like`'s dtypes and on its devices (the CPU for meta).

    Its optimizers and schedulers are bound to its own weights. A tied weight needs only one of its names in
    the file. `path` may also be an index of shards, or a folder with one index or file.
    """
    wanted, extras = _entries("params.load", like)
    state = State("params.load", like, wanted)
    stored, notes = _storage.read(path)
    decoder = Decoder({name: stored.pop(name) for name in notes.get("tensors", ())})
    saved_extras = notes.get("extras", {})
    stored |= _missing_counts(like, wanted, stored)
    _refuse(path, [*_mismatches(wanted, stored), *_unpaired(extras, saved_extras), *state.mismatches(notes)])
    _refuse(path, _conflicts(wanted, stored))

    loaded: dict[int, torch.Tensor] = {}  # By the id of the tensor that each replaces.
    for name, tensor in stored.items():
        if id(old := wanted[name]) not in loaded:
            loaded[id(old)] = _in_place_of(old, tensor)
    tree, held = _build(like, loaded, state)
    # What a `state_dict` has besides the modules' parameters and buffers.
    derived: dict[str, object] = {
        name: loaded[id(old)] for name, old in wanted.items() if id(old) not in held
    }
    derived |= {name: decoder.decode(saved_extras[name], old, name) for name, old in extras.items()}
    _hand_to_modules(tree, derived)

    restorer = Restorer(notes, decoder)
    tree = restorer.restore(tree, "")
    _refuse(path, restorer.faults)
    if gaps := _listed(restorer.gaps()):
        warnings.warn(f"params.load did not restore all from {path}:{gaps}", stacklevel=2)
    return tree


def _missing_counts(
    like: object, wanted: dict[str, torch.Tensor], stored: dict[str, torch.Tensor]
) -> dict[str, torch.Tensor]:
    """Many published files have no `num_batches_tracked`. As in torch, a norm then keeps its own."""
    modules = (module for _, part in parts(like) if isinstance(part, Module) for module in part.modules())
    counts = {id(module.num_batches_tracked) for module in modules if isinstance(module, _NormBase)}
    counts -= {id(tensor) for name, tensor in wanted.items() if name in stored}
    return {
        name: torch.zeros_like(tensor, device="cpu") if tensor.is_meta else tensor
        for name, tensor in wanted.items()
        if id(tensor) in counts
    }


def _mismatches(wanted: dict[str, torch.Tensor], stored: dict[str, torch.Tensor]) -> Iterator[str]:
    present = {id(tensor) for name, tensor in wanted.items() if name in stored}
    for name, tensor in wanted.items():
        if id(tensor) not in present:
            yield f"{name} is missing from the file"
        elif name in stored and stored[name].shape != tensor.shape:
            yield f"{name} is {show(stored[name].shape)} in the file, not {show(tensor.shape)}"
    yield from (f"{name} is in the file, but not in the tree" for name in stored if name not in wanted)


def _unpaired(wanted: dict[str, object], stored: dict[str, object]) -> Iterator[str]:
    yield from (f"{name} is missing from the file" for name in wanted if name not in stored)
    yield from (f"{name} is in the file, but not in the tree" for name in stored if name not in wanted)


def _conflicts(wanted: dict[str, torch.Tensor], stored: dict[str, torch.Tensor]) -> Iterator[str]:
    first: dict[int, str] = {}
    for name, tensor in stored.items():
        if reason := why_narrowed(tensor, wanted[name].dtype):
            yield f"{name} {reason}"
        tied = first.setdefault(id(wanted[name]), name)
        if (
            tied != name
            and not torch.isclose(tensor, stored[tied].to(tensor.dtype), 0, 0, equal_nan=True).all()
        ):
            yield f"{name} is tied to {tied}, but they differ in the file"


def _listed(lines: Iterable[str]) -> str:
    return "".join(f"\n  {line}" for line in lines)


def _refuse(path: str | os.PathLike[str], faults: Iterable[str]) -> None:
    if lines := _listed(faults):
        raise ShapeError(f"params.load cannot match {path} to the tree:{lines}")


def _in_place_of(old: torch.Tensor, tensor: torch.Tensor) -> torch.Tensor:
    new = as_leaf(tensor.to("cpu" if old.is_meta else old.device, old.dtype, copy=True), old)
    # A bare tensor may be trained too.
    return new.requires_grad_() if old.requires_grad and old.is_leaf and not new.requires_grad else new


def _build(like: Tree, loaded: dict[int, torch.Tensor], state: State) -> tuple[Tree, set[int]]:
    """The new tree, and the ids of the tensors that `like` holds itself."""
    held: dict[int, tuple[str, torch.Tensor]] = {}
    for path, part in parts(like):
        named = (
            [*part.named_parameters(path), *part.named_buffers(path)]
            if isinstance(part, Module)
            else [(path, part)]
        )
        held |= {id(tensor): (name, tensor) for name, tensor in named}
    unsaved = [(name, tensor) for key, (name, tensor) in held.items() if key not in loaded]
    if hollow := [name for name, tensor in unsaved if tensor.is_meta]:
        raise ValueError(
            f"params.load has no data for {', '.join(hollow)}: on the meta device, and never saved"
        )
    swaps = {id(tensor): as_leaf(tensor.detach().clone(), tensor) for _, tensor in unsaved} | loaded
    private = state.private(swaps)
    return rebuild(like, swaps, torch.clone, private), set(held)


def _hand_to_modules(tree: object, derived: dict[str, object]) -> None:
    """Extra state, and what a `state_dict` hook derives, can only go back through the module itself."""
    for path, part in parts(tree):
        prefix = join(path, "")
        own = {name.removeprefix(prefix): value for name, value in derived.items() if name.startswith(prefix)}
        if own and isinstance(part, Module):
            part.load_state_dict(own, strict=False)
