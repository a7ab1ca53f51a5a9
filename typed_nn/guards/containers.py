"""Specs for what holds shaped values: sequences, mappings, unions and iterators."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from types import GeneratorType
from typing import Any

import torch
import typeguard
from torch import nn

from typed_nn.guards.specs import UNSEEN, Demands, ShapedTensor, Spec, wrong_kind
from typed_nn.rules.matching import Bindings, mismatch
from typed_nn.rules.needs import Fault, Violation

# torch's containers act as sequences and mappings without being registered as such.
_TORCH_SEQUENCES = (nn.ModuleList, nn.ParameterList, nn.Sequential)
_TORCH_MAPPINGS = (nn.ModuleDict, nn.ParameterDict)
# Above `@contextmanager`, a function that is annotated as an iterator gives a context manager.
_STREAM_METHODS = ("__iter__", "__aiter__", "__getitem__", "__enter__", "__aenter__")


class Each(Spec):
    """Every item of a list, a set, a `tuple[X, ...]` or the like."""

    def __init__(self, cls: type, item: Spec) -> None:
        self.cls = cls
        self.item = item
        abstract = cls.__module__ == "collections.abc"
        self._accepted: Any = (cls, *_TORCH_SEQUENCES) if abstract else (cls,)

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, self._accepted):
            return wrong_kind(value)
        return tuple(map(self.item.digest, value))

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        for index, item in enumerate(digest):
            demands.add(self.item, item, f"{what}[{index}]")

    def __str__(self) -> str:
        return f"{self.cls.__name__}[{self.item}{', ...' * (self.cls is tuple)}]"


class Stream(Spec):
    """An `Iterable`, `Iterator` or `Generator`. It is looked into only where that uses nothing up.

    The guard of a generator function applies `item` to each yield and `final` to what it returns.
    """

    def __init__(self, cls: type, item: Spec | None, final: Spec | None = None) -> None:
        self.cls = cls
        self.item = item
        self.final = final

    def digest(self, value: Any) -> Hashable:
        if not any(hasattr(type(value), method) for method in _STREAM_METHODS):
            return wrong_kind(value)
        if isinstance(value, torch.Tensor):
            return self._digest_rows(value) if self.cls is Iterable else wrong_kind(value)
        held = isinstance(value, Collection) and type(value).__module__ in ("builtins", "collections")
        if self.item is None or not (held or isinstance(value, (list, tuple, *_TORCH_SEQUENCES))):
            return UNSEEN
        return tuple(map(self.item.digest, value))

    def _digest_rows(self, tensor: torch.Tensor) -> Hashable:
        whole = self.item.digest(tensor) if isinstance(self.item, ShapedTensor) else UNSEEN
        if not isinstance(whole, tuple):
            return UNSEEN
        shape, element = whole
        return ((shape[1:], element),) if shape else wrong_kind(tensor)

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        assert self.item is not None
        for index, item in enumerate(digest):
            demands.add(self.item, item, f"{what}[{index}]")

    def __str__(self) -> str:
        return f"{self.cls.__name__}[{self.item or '...'}]"


def is_fresh_generator(value: object) -> bool:
    return isinstance(value, GeneratorType) and value.gi_frame is not None and not value.gi_suspended


class Items(Spec):
    """A tuple of a fixed length. A spec is None where that item holds no shape."""

    def __init__(self, items: Sequence[Spec | None]) -> None:
        self.items = items

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, tuple):
            return wrong_kind(value)
        if len(value) != len(self.items):
            return len(value)
        pairs = zip(self.items, value, strict=True)
        return tuple([UNSEEN if spec is None else spec.digest(item) for spec, item in pairs])

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        if isinstance(digest, int):
            raise Violation(Fault(mismatch(what, self, f"a tuple of {digest}")))
        for index, (spec, item) in enumerate(zip(self.items, digest, strict=True)):
            if spec is not None:
                demands.add(spec, item, f"{what}[{index}]")

    def __str__(self) -> str:
        return f"tuple[{', '.join('_' if spec is None else str(spec) for spec in self.items)}]"


class Values(Spec):
    """Every value of a mapping."""

    def __init__(self, cls: type, item: Spec) -> None:
        self.cls = cls
        self.item = item
        self._accepted: Any = (cls, *_TORCH_MAPPINGS) if cls.__module__ == "collections.abc" else (cls,)

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, self._accepted):
            return wrong_kind(value)
        # A digest is remembered, so it must not keep the user's objects alive.
        return tuple(
            [
                (key if type(key) in (str, int) else None, self.item.digest(item))
                for key, item in value.items()
            ]
        )

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        for index, (key, item) in enumerate(digest):
            demands.add(self.item, item, f"{what}[item {index}]" if key is None else f"{what}[{key!r}]")

    def __str__(self) -> str:
        return f"{self.cls.__name__}[_, {self.item}]"


class Keyed(Spec):
    """The entries of a TypedDict, where present."""

    def __init__(self, name: str, entries: Mapping[str, Spec]) -> None:
        self.name = name
        self.entries = entries

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, Mapping):
            return wrong_kind(value)
        return tuple(
            [spec.digest(value[key]) if key in value else UNSEEN for key, spec in self.entries.items()]
        )

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        for (key, spec), item in zip(self.entries.items(), digest, strict=True):
            demands.add(spec, item, f"{what}[{key!r}]")

    def __str__(self) -> str:
        return self.name


class Defaulted(Spec):
    """Lets a marker such as None through, where it is the default of a parameter or a field."""

    def __init__(self, spec: Spec, default: object) -> None:
        self.spec = spec
        self.default = default

    def digest(self, value: Any) -> Hashable:
        return UNSEEN if value is self.default else self.spec.digest(value)

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        self.spec.add_demands(digest, what, demands)

    def __str__(self) -> str:
        return str(self.spec)


def with_default(spec: Spec, default: object) -> Spec:
    return spec if isinstance(default, int | tuple | torch.Tensor | nn.Module) else Defaulted(spec, default)


class Either(Spec):
    """A union. A value of one of the `plain` members, which hold no shape, has nothing to check."""

    def __init__(self, shaped: Sequence[Spec], plain: Iterable[Any]) -> None:
        self.shaped = shaped
        self.plain = tuple(plain)
        self._optional = type(None) in self.plain
        self._others = tuple(member for member in self.plain if member is not type(None))
        # Spares typeguard the usual case, a tensor given for `Tensor[...] | float`.
        self._tensor_is_shaped = all(member in (int, float, bool, complex, str) for member in self._others)

    def digest(self, value: Any) -> Hashable:
        if value is None and self._optional:
            return UNSEEN
        ask_typeguard = self._others and not (self._tensor_is_shaped and isinstance(value, torch.Tensor))
        if ask_typeguard and any(_is_of_type(value, member) for member in self._others):
            return UNSEEN
        digests = tuple([spec.digest(value) for spec in self.shaped])
        return digests[0] if all(isinstance(digest, type) for digest in digests) else digests

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        pairs = zip(self.shaped, digest, strict=True)
        candidates = [(spec, own) for spec, own in pairs if not isinstance(own, type)]
        if len(candidates) == 1:
            demands.add(*candidates[0], what)
            return
        viable, faults = [], []
        for spec, own in candidates:
            alternative = Demands()
            try:
                alternative.add(spec, own, what)
                alternative.match([Bindings()])
            except Violation as violation:
                faults.append(violation.fault)
            else:
                viable.append(alternative)
        if not viable:
            notes = tuple(f"as one alternative, it {fault.text}" for fault in faults[1:])
            raise Violation(faults[0]._replace(notes=notes))
        if len(viable) > 1:
            demands.choices.append(viable)
        else:
            demands.shapes += viable[0].shapes
            demands.choices += viable[0].choices

    def __str__(self) -> str:
        plain = (
            "None" if member is type(None) else getattr(member, "__name__", "...") for member in self.plain
        )
        return " | ".join((*map(str, self.shaped), *plain))


def _is_of_type(value: object, annotation: Any) -> bool:
    try:
        typeguard.check_type(
            value,
            annotation,
            collection_check_strategy=typeguard.CollectionCheckStrategy.ALL_ITEMS,
            forward_ref_policy=typeguard.ForwardRefPolicy.IGNORE,
            typecheck_fail_callback=None,
        )
    except typeguard.TypeCheckError:
        return False
    return True


class Both(Spec):
    """A class and its sized bases, all of which the value must fit."""

    def __init__(self, specs: Sequence[Spec]) -> None:
        self.specs = specs

    def digest(self, value: Any) -> Hashable:
        digests = tuple([spec.digest(value) for spec in self.specs])
        return next((digest for digest in digests if isinstance(digest, type)), digests)

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        for spec, own in zip(self.specs, digest, strict=True):
            demands.add(spec, own, what)

    def __str__(self) -> str:
        return str(self.specs[0])
