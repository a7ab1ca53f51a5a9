"""Python's values as JSON beside named tensors, with no pickle.

None, bools, ints, finite floats and strings stand for themselves. Any other value is a pair of a tag and a
body: `(1, {"a": 0.5})` is `["tuple", [1, ["dict", [["a", 0.5]]]]]`. The body of a tensor or an array is its
name in the file. A file never names a class to import. The class of a dataclass, a named tuple or an enum
comes from the template: the value at the same place in the tree that `load` is given.
"""

from __future__ import annotations

import base64
import io
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Container
from enum import Enum
from pathlib import Path, PurePath
from typing import Any

import numpy
import torch

from typed_nn.params._storage import why_unstorable
from typed_nn.params._trees import branches, join, reassemble, shallow_copy

_NO_TEMPLATE = object()
# Subclasses come before their bases.
_MAPPINGS: dict[str, Any] = {"Counter": Counter, "OrderedDict": OrderedDict, "dict": dict}
_SEQUENCES: dict[str, Any] = {"Size": torch.Size, "tuple": tuple, "list": list, "deque": deque}
_SETS: dict[str, Any] = {"set": set, "frozenset": frozenset}


class Encoder:
    """Gathers the tensors of the values that it encodes, and the paths of what it has to leave out."""

    def __init__(self, taken: Container[str]) -> None:
        self.tensors: dict[str, torch.Tensor] = {}
        self.unsaved: list[str] = []
        self._taken = taken

    def encode(self, value: Any, path: str) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, str):
            return value
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if isinstance(value, torch.Tensor):
            reason = why_unstorable(value)
            return self._leave_out(path, reason) if reason else ["tensor", self._store(value, path)]
        if kind in (numpy.ndarray, numpy.memmap) or isinstance(value, numpy.generic):
            return self._numpy(value, path)
        if isinstance(value, Enum):
            return ["enum", self.encode(value.value, path)]
        if kind is complex:
            return ["complex", repr(value)]
        if kind is bytes:
            return ["bytes", base64.b64encode(value).decode()]
        if isinstance(value, PurePath):
            return ["path", str(value)]
        if kind in (torch.dtype, torch.device):
            return [kind.__name__, str(value).removeprefix("torch.")]
        return self._container(value, path)

    def _container(self, value: Any, path: str) -> Any:
        if _has_fields(value):
            return [
                "fields",
                [[key, self.encode(item, join(path, key))] for key, item in branches(value) or ()],
            ]
        tables = _MAPPINGS | _SEQUENCES | _SETS
        tag = next((tag for tag, kind in tables.items() if isinstance(value, kind)), None)
        if tag in _MAPPINGS or tag in _SETS:
            before = len(self.unsaved)
            keys = [self.encode(key, path) for key in value]
            if len(self.unsaved) > before:
                del self.unsaved[before:]
                return self._leave_out(path, f"a {type(value).__name__} with keys that cannot be saved")
            if tag in _SETS:
                return [tag, keys]
            items = [self.encode(item, join(path, key)) for key, item in value.items()]
            return [tag, list(zip(keys, items, strict=True))]
        if tag:
            return [tag, [self.encode(item, join(path, at)) for at, item in enumerate(value)]]
        return self._leave_out(path, f"of type {type(value).__name__}")

    def _numpy(self, value: Any, path: str) -> Any:
        """In numpy's own format, which has all of its dtypes."""
        if value.dtype.hasobject:
            return self._leave_out(path, "an array of objects")
        numpy.save(stream := io.BytesIO(), value, allow_pickle=False)
        if isinstance(value, numpy.generic):
            return ["scalar", base64.b64encode(stream.getvalue()).decode()]
        return ["array", self._store(torch.frombuffer(stream.getbuffer(), dtype=torch.uint8), path)]

    def _store(self, tensor: torch.Tensor, name: str) -> str:
        while name in self._taken or name in self.tensors:
            name += "'"
        self.tensors[name] = tensor
        return name

    def _leave_out(self, path: str, reason: str) -> Any:
        self.unsaved.append(f"{path} is {reason}")
        return ["unsaved", None]


class Decoder:
    """`gaps` say what could not be brought back as it was."""

    def __init__(self, tensors: dict[str, torch.Tensor]) -> None:
        self.gaps: list[str] = []
        self._tensors = tensors

    def decode(self, record: Any, like: Any, path: str) -> Any:
        """The value in new containers. `like` is the template, and stands in for what was not saved."""
        if not isinstance(record, list):
            return record
        tag, body = record
        if tag in _MAPPINGS:
            return self._mapping(_MAPPINGS[tag], body, like, path)
        if tag in _SEQUENCES or tag in _SETS:
            return self._sequence((_SEQUENCES | _SETS)[tag], body, like, path)
        match tag:
            case "fields":
                return self._fields(dict(body), like, path)
            case "tensor":
                has_place = isinstance(like, torch.Tensor) and not like.is_meta
                return self._tensors[body].to(like.device if has_place else "cpu", copy=True)
            case "array":
                return numpy.load(io.BytesIO(self._tensors[body].numpy().tobytes()), allow_pickle=False)
            case "scalar":
                return numpy.load(io.BytesIO(base64.b64decode(body)), allow_pickle=False)[()]
            case "enum":
                value = self.decode(body, _NO_TEMPLATE, path)
                if isinstance(like, Enum):
                    return type(like)(value)
                self.gaps.append(f"{path} comes as its value, since the tree has no enum there")
                return value
            case "float":
                return float(body)
            case "complex":
                return complex(body)
            case "bytes":
                return base64.b64decode(body)
            case "path":
                return (type(like) if isinstance(like, PurePath) else Path)(body)
            case "device":
                return torch.device(body)
            case "dtype" if isinstance(vars(torch).get(body), torch.dtype):
                return vars(torch)[body]
            case "unsaved":
                if like is _NO_TEMPLATE:
                    self.gaps.append(f"{path} was not saved, and comes as None")
                return None if like is _NO_TEMPLATE else like
        raise ValueError(f"params.load cannot read the {tag} at {path}")

    def _mapping(self, kind: Any, body: list[Any], like: Any, path: str) -> Any:
        templates = like if isinstance(like, dict) else {}
        some_key = next(iter(templates), _NO_TEMPLATE)
        spare = (
            like.default_factory() if isinstance(like, defaultdict) and like.default_factory else _NO_TEMPLATE
        )
        items = {}
        for key_record, record in body:
            key = self.decode(key_record, some_key, path)
            items[key] = self.decode(record, templates.get(key, spare), join(path, key))
        if isinstance(like, kind) and type(like) is not kind:
            return refill(shallow_copy(like), items)
        return kind(items)

    def _sequence(self, kind: Any, body: list[Any], like: Any, path: str) -> Any:
        templates = list(like) if isinstance(like, kind) else []
        # A list that has grown takes the classes of its new items from the last that the template has.
        last = templates[-1] if templates else _NO_TEMPLATE
        spare = last if isinstance(last, Enum) or branches(last) is not None else _NO_TEMPLATE
        items = [
            self.decode(record, templates[at] if at < len(templates) else spare, join(path, at))
            for at, record in enumerate(body)
        ]
        if isinstance(like, kind) and kind in (list, deque):
            return refill(shallow_copy(like), items)
        return kind(items)

    def _fields(self, records: dict[Any, Any], like: Any, path: str) -> Any:
        if not _has_fields(like):
            self.gaps.append(f"{path} comes as a dict, since the tree has no value of its class there")
            return self._mapping(dict, list(records.items()), like, path)
        items = dict(branches(like) or ())
        self.gaps += [f"{join(path, key)} is not in the file" for key in items if key not in records]
        for key, record in records.items():
            if key in items:
                items[key] = self.decode(record, items[key], join(path, key))
            else:
                self.gaps.append(f"{join(path, key)} is in the file, but not in the tree")
        return reassemble(like, list(items.items()))


def _has_fields(node: object) -> bool:
    """Whether it is a container whose class fixes its keys."""
    is_builtin = isinstance(node, dict | list | deque | tuple)
    return hasattr(node, "_fields") if is_builtin else branches(node) is not None


def refill(container: Any, contents: Any) -> Any:
    """Put the contents in place of those of a dict, set, list, deque or dataclass."""
    if not isinstance(container, dict | set | list | deque):
        for name, value in branches(contents) or ():
            object.__setattr__(container, str(name), value)
        return container
    container.clear()
    if isinstance(container, dict):
        for key, value in contents.items():
            container[key] = value
    elif isinstance(container, set):
        container.update(contents)
    else:
        container.extend(contents)
    return container
