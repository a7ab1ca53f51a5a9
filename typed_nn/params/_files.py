"""Trees in safetensors files, under their `state_dict` names."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterator
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch.nn import Module

from typed_nn.guards.errors import ShapeError
from typed_nn.params._trees import Tree, as_leaf, by_path, join, parts, rebuild, show

_VERSION_KEY = "typed_nn.version"
_VERSION = "1"
_LONE_TENSOR = "tensor"


def _entries(tree: object) -> Iterator[tuple[str, torch.Tensor]]:
    for path, part in parts(tree):
        if isinstance(part, torch.Tensor):
            yield path or _LONE_TENSOR, part
            continue
        for name, value in part.state_dict(keep_vars=True).items():
            if not isinstance(value, torch.Tensor):
                raise TypeError(
                    f"safetensors holds only tensors, but {join(path, name)} is {type(value).__name__}"
                )
            yield join(path, name), value


def save(tree: object, path: str | os.PathLike[str]) -> None:
    """Write the leaves and the persistent buffers. The file is replaced whole or not at all."""
    entries = by_path("params.save", _entries(tree))
    if hollow := [name for name, tensor in entries.items() if tensor.is_meta]:
        raise ValueError(f"params.save needs data, but {hollow[0]} is on the meta device")
    # Copies, because safetensors refuses shared memory, and `load_state_dict` wants all tied names.
    tensors = {
        name: tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        for name, tensor in entries.items()
    }
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"params.save cannot write {path}: there is no folder {target.parent}")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        safetensors.torch.save_file(tensors, draft, metadata={"format": "pt", _VERSION_KEY: _VERSION})
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def load(like: Tree, path: str | os.PathLike[str]) -> Tree:
    """A tree like `like` with the file's values, in `like`'s dtypes and on its devices (the CPU for meta).

    A tied weight needs only one of its names in the file.
    """
    wanted = by_path("params.load", _entries(like))
    stored = _read(path, wanted)
    values: dict[int, torch.Tensor] = {}
    for name, tensor in stored.items():
        old = wanted[name]
        if id(old) not in values:
            values[id(old)] = as_leaf(
                tensor.to("cpu" if old.is_meta else old.device, old.dtype, copy=True), old
            )
    return _build(like, wanted, values)


def _read(path: str | os.PathLike[str], wanted: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    if Path(path).is_dir():
        raise IsADirectoryError(f"params.load takes a safetensors file, but {path} is a folder")
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            version = (file.metadata() or {}).get(_VERSION_KEY, _VERSION)
            if version != _VERSION:
                raise ValueError(f"{path} has format version {version}, and this typed_nn reads {_VERSION}")
            names = file.keys()
            _refuse(
                path, _mismatches(wanted, {name: tuple(file.get_slice(name).get_shape()) for name in names})
            )
            stored: dict[str, torch.Tensor] = {name: file.get_tensor(name) for name in names}
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is cut off, or is not a safetensors file: {error}") from error
    _refuse(path, _conflicts(wanted, stored))
    return stored


def _mismatches(wanted: dict[str, torch.Tensor], shapes: dict[str, tuple[int, ...]]) -> Iterator[str]:
    present = {id(tensor) for name, tensor in wanted.items() if name in shapes}
    for name, tensor in wanted.items():
        if id(tensor) not in present:
            yield f"{name} is missing from the file"
        elif name in shapes and shapes[name] != tensor.shape:
            yield f"{name} is {show(shapes[name])} in the file, not {show(tensor.shape)}"
    yield from (f"{name} is in the file, but not in the tree" for name in shapes if name not in wanted)


def _conflicts(wanted: dict[str, torch.Tensor], stored: dict[str, torch.Tensor]) -> Iterator[str]:
    first: dict[int, str] = {}
    for name, tensor in stored.items():
        if not torch.can_cast(tensor.dtype, wanted[name].dtype):
            yield f"{name} is {tensor.dtype} in the file, which {wanted[name].dtype} cannot hold"
        tied = first.setdefault(id(wanted[name]), name)
        if (
            tied != name
            and not torch.isclose(tensor, stored[tied].to(tensor.dtype), 0, 0, equal_nan=True).all()
        ):
            yield f"{name} is tied to {tied}, but they differ in the file"


def _refuse(path: str | os.PathLike[str], faults: Iterator[str]) -> None:
    if lines := "".join(f"\n  {fault}" for fault in faults):
        raise ShapeError(f"params.load cannot match {path} to the tree:{lines}")


def _build(like: Tree, wanted: dict[str, torch.Tensor], values: dict[int, torch.Tensor]) -> Tree:
    held: dict[int, tuple[str, torch.Tensor]] = {}
    for path, part in parts(like):
        named = (
            [*part.named_parameters(path), *part.named_buffers(path)]
            if isinstance(part, Module)
            else [(path, part)]
        )
        held |= {id(tensor): (name, tensor) for name, tensor in named}
    unsaved = [(name, tensor) for key, (name, tensor) in held.items() if key not in values]
    if hollow := [name for name, tensor in unsaved if tensor.is_meta]:
        raise ValueError(
            f"params.load has no data for {', '.join(hollow)}: on the meta device, and never saved"
        )
    copies = {id(tensor): as_leaf(tensor.detach().clone(), tensor) for _, tensor in unsaved}
    tree = rebuild(like, copies | values, torch.clone)
    # Extra state, and what a `state_dict` hook derives, can only go back through the module itself.
    derived = {name: values[id(tensor)] for name, tensor in wanted.items() if id(tensor) not in held}
    for path, part in parts(tree):
        prefix = join(path, "")
        own = {name.removeprefix(prefix): value for name, value in derived.items() if name.startswith(prefix)}
        if own and isinstance(part, Module):
            part.load_state_dict(own, strict=False)
    return tree
