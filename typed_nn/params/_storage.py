"""Named tensors on the disk: one safetensors file, or the shards that an index names."""

from __future__ import annotations

import functools
import json
import os
import re
import stat
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.torch
import torch

_VERSION_KEY = "typed_nn.version"
_NOTES_KEY = "typed_nn.state"
_RESERVED_NAME = "__metadata__"


class Contents(NamedTuple):
    """`notes` are JSON, and say what the file holds besides weights. Version 1 has none."""

    tensors: dict[str, torch.Tensor]
    notes: dict[str, Any]


@functools.cache
def _has_dtype(dtype: torch.dtype) -> bool:
    """Which dtypes safetensors has depends on its release."""
    try:
        safetensors.torch.save({"probe": torch.empty(1, dtype=dtype)})
    except (KeyError, safetensors.SafetensorError):
        return False
    return True


def why_unstorable(tensor: torch.Tensor) -> str | None:
    if tensor.is_nested or tensor.layout != torch.strided:
        return "a nested tensor" if tensor.is_nested else f"a {tensor.layout} tensor"
    if tensor.is_quantized or not (tensor.is_complex() or _has_dtype(tensor.dtype)):
        return f"a {tensor.dtype} tensor"
    return None


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    """Replace the file whole or not at all."""
    tensors, pairs = {}, []
    for name, tensor in contents.tensors.items():
        if name == _RESERVED_NAME:
            raise ValueError(
                f"params.save cannot name a tensor {name}: safetensors keeps that name for itself"
            )
        if tensor.is_meta:
            raise ValueError(f"params.save needs data, but {name} is on the meta device")
        if kind := why_unstorable(tensor):
            raise TypeError(f"params.save cannot write {name}: safetensors does not hold {kind}")
        # Copies, because safetensors refuses shared memory, and `load_state_dict` wants all tied names.
        tensors[name] = tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        if tensor.is_complex() and not _has_dtype(tensor.dtype):
            tensors[name] = torch.view_as_real(tensors[name])
            pairs.append(name)
    notes = contents.notes | ({"complex": pairs} if pairs else {})
    metadata = {"format": "pt", _VERSION_KEY: "2" if notes else "1"}
    if notes:
        metadata[_NOTES_KEY] = json.dumps(notes, separators=(",", ":"))
    try:
        _replace(path, tensors, metadata)
    except safetensors.SafetensorError as error:
        # Its errors carry the system's number only in their text.
        if number := re.search(r"(?:os error|code:) (\d+)", str(error)):
            raise OSError(int(number[1]), os.strerror(int(number[1])), os.fspath(path)) from error
        raise ValueError(f"params.save cannot write {path}: {error}") from error


def _replace(
    path: str | os.PathLike[str], tensors: dict[str, torch.Tensor], metadata: dict[str, str]
) -> None:
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"params.save cannot write {path}: there is no folder {target.parent}")
    if target.is_dir():
        raise IsADirectoryError(f"params.save writes a file, but {path} is a folder")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        # safetensors gives its file the mode 0600. An empty one shows what the umask gives.
        draft.touch()
        mode = stat.S_IMODE((target if target.exists() else draft).stat().st_mode)
        safetensors.torch.save_file(tensors, draft, metadata=metadata)
        with safetensors.safe_open(draft, framework="pt"):
            pass  # Some of its releases write a header that is too long for them to read.
        with draft.open("rb+") as written:
            draft.chmod(mode)
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read(path: str | os.PathLike[str]) -> Contents:
    """The tensors may be mapped from the file, so whoever keeps one copies it."""
    file = _file_in(Path(path)) if Path(path).is_dir() else Path(path)
    with file.open("rb") as stream:
        # A safetensors file opens with its header's length in eight bytes, of which the last is zero.
        is_index = file.suffix == ".json" and stream.read(8)[-1:] != b"\0"
    return _read_shards(file) if is_index else _read_file(file)


def _file_in(folder: Path) -> Path:
    found = sorted(folder.glob("*.safetensors.index.json")) or sorted(folder.glob("*.safetensors"))
    if len(found) != 1:
        holds = ", ".join(file.name for file in found) or "neither"
        raise IsADirectoryError(
            f"params.load takes one safetensors file or index, but {folder} is a folder that holds {holds}"
        )
    return found[0]


def _read_file(path: Path) -> Contents:
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            version = metadata.get(_VERSION_KEY, "1")
            if version not in ("1", "2"):
                raise ValueError(f"{path} has format version {version}, and this typed_nn reads 1 and 2")
            tensors = {name: file.get_tensor(name) for name in names}
        notes = json.loads(metadata.get(_NOTES_KEY, "{}"))
    except (safetensors.SafetensorError, json.JSONDecodeError) as error:
        raise ValueError(f"{path} is cut off, or is not a safetensors file: {error}") from error
    for name in notes.pop("complex", ()):
        tensors[name] = torch.view_as_complex(tensors[name])
    return Contents(tensors, notes)


def _read_shards(index: Path) -> Contents:
    try:
        homes = {name: Path(shard) for name, shard in json.loads(index.read_bytes())["weight_map"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{index} is not an index of shards, which is JSON with a weight_map") from error
    shards = {}
    for shard in dict.fromkeys(homes.values()):
        if shard.anchor or ".." in shard.parts:
            raise ValueError(f"{index} names a shard outside its folder: {shard}")
        # The index is not resolved: in the hub's cache it is a link, and the shards lie beside the link.
        if not (index.parent / shard).is_file():
            raise FileNotFoundError(f"{index} names the shard {shard}, which is not in its folder")
        shards[shard] = _read_file(index.parent / shard).tensors
    for name, shard in homes.items():
        if name not in shards[shard]:
            raise ValueError(f"{index} says that {name} is in {shard}, but it is not")
    return Contents({name: shards[shard][name] for name, shard in homes.items()}, {})
