"""The shapes and dtypes in the headers of safetensors, npy and npz files. No element is read."""

from __future__ import annotations

import io
import json
import re
import zipfile
import zlib
from typing import IO, Any

from typed_nn.checker import limits
from typed_nn.checker.library.outside import disk
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Dict, Value, keyed
from typed_nn.rules import promotion
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import CPU, Library, Tensor

# In the order in which a safetensors file holds them.
SAFETENSORS_DTYPES = {
    "U64": "uint64",
    "I64": "int64",
    "F64": "float64",
    "C64": "complex64",
    "F32": "float32",
    "U32": "uint32",
    "I32": "int32",
    "BF16": "bfloat16",
    "F16": "float16",
    "U16": "uint16",
    "I16": "int16",
    "I8": "int8",
    "U8": "uint8",
    "BOOL": "bool",
}
_NUMPY_KINDS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}
_NPY_HEADER = re.compile(
    rb"\{'descr': '[<>|=]([biufc])(\d\d?)', 'fortran_order': \w+, 'shape': \(([\d, ]*)\)"
)
_NPY_BYTES = 512
_ZIP_BYTES = 2_000_000  # zipfile reads ahead by some kilobytes for each array.
_ARRAYS = 256
_AXES = 64
_MALFORMED = (
    *(ValueError, TypeError, LookupError, RuntimeError, OverflowError, EOFError, OSError),
    *(zipfile.BadZipFile, zlib.error),
)


def _array(shape: Any, dtype: str, library: Library) -> Tensor:
    is_valid = isinstance(shape, list) and all(type(size) is int and 0 <= size < 2**63 for size in shape)
    if not is_valid or len(shape) > _AXES:
        raise ValueError
    return Tensor(tuple(shape), promotion.named(dtype), CPU, library)


def _safetensors(run: Run, file: IO[bytes]) -> Value:
    length = int.from_bytes(file.read(8), "little")
    if length > limits.CONFIG_BYTES:
        raise ValueError
    run.budget.spend(length // limits.BYTES_PER_STEP)
    header = dict(json.loads(file.read(length)))
    header.pop("__metadata__", None)
    arrays: dict[Value, Value] = {}
    for name, entry in sorted(header.items(), key=lambda pair: pair[1]["data_offsets"]):
        dtype = SAFETENSORS_DTYPES.get(entry["dtype"])
        # Some narrow types are packed, so that the tensor has another shape than the header.
        arrays[name] = _array(entry["shape"], dtype, "torch") if dtype else _unread(run)
    return Dict(run.heap, arrays)


def _npy(run: Run, start: bytes) -> Value:
    """Strings, records and pickled objects stay unknown."""
    is_npy = start.startswith(b"\x93NUMPY")
    found = _NPY_HEADER.match(start, 10 if start[6:7] == b"\x01" else 12) if is_npy else None
    if not found:
        return _unread(run)
    kind = _NUMPY_KINDS[found[1].decode()]
    shape = [int(size) for size in found[3].replace(b",", b" ").split()]
    return _array(shape, kind if kind == "bool" else f"{kind}{8 * int(found[2])}", "numpy")


class _Rationed(io.RawIOBase):
    """A file of which only so much may be read, whatever sizes its contents claim."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._left = file, _ZIP_BYTES

    def read(self, size: int = -1, /) -> bytes:
        content = self._file.read(self._left + 1 if size < 0 else min(size, self._left + 1))
        self._left -= len(content)
        if self._left < 0:
            raise ValueError
        return content

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return self._file.seek(offset, whence)

    def seekable(self) -> bool:
        return True


def _numpy(run: Run, file: IO[bytes]) -> Value:
    start = file.read(_NPY_BYTES)
    if not start.startswith(b"PK"):
        return _npy(run, start)
    arrays: dict[str, Value] = {}
    with zipfile.ZipFile(_Rationed(file)) as archive:
        members = archive.infolist()
        # The other methods unpack without a bound.
        if len(members) > _ARRAYS or any(one.compress_type > zipfile.ZIP_DEFLATED for one in members):
            raise ValueError
        run.budget.spend(len(members))
        for member in members:
            with archive.open(member) as inner:
                arrays[member.filename.removesuffix(".npy")] = _npy(run, inner.read(_NPY_BYTES))
    return Dict(run.heap, keyed(arrays))


def _unread(run: Run) -> Value:
    run.diagnostics.gaps += 1
    return run.unknown(Cause.RUN_TIME, "what a file holds is not known")


def read(run: Run, name: Value, form: Value) -> Value:
    """An array, or a dict of them, from a file in the form "safetensors" or "numpy". Else an unknown."""
    reader = _safetensors if form == "safetensors" else _numpy if form == "numpy" else None
    path = disk.locate(run, name) if reader else None
    try:
        if reader and path:
            with disk.opened(run, path) as file:
                return reader(run, file)
    except _MALFORMED:
        pass
    return _unread(run)
