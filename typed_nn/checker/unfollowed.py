"""Code that is not followed may have changed whatever it was handed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from typed_nn.checker.heap import OPEN, Marker, Value
from typed_nn.checker.joining import is_tuple
from typed_nn.checker.objects import (
    ITEMS,
    STALE,
    Bound,
    Choice,
    Class,
    Collection,
    Dict,
    External,
    Instance,
    Module,
    Native,
    OpenTuple,
    unknown_items,
)
from typed_nn.checker.run import Run
from typed_nn.rules.values import Many, Unknown

# Libraries that leave their arguments as they are, and the parts of them that do not.
_HARMLESS = (
    *("builtins.", "logging.", "warnings.", "os.", "sys.", "time.", "json.", "pickle.", "pprint.", "re."),
    *("inspect.", "typing.", "random.", "statistics.", "math.", "itertools.", "pathlib.", "yaml.", "numpy."),
    *(
        "matplotlib.",
        "collections.",
        "torch.optim.",
        "torch.nn.init.",
        "torch._C.",
        "torch.onnx.",
        "torch.jit.",
    ),
    *(
        "torch.nn.utils.clip_",
        "torch.utils.tensorboard.",
        "torch.distributed.",
        "torch.autograd.",
        "torch.save",
    ),
    *("torch.cuda.", "torch.amp.", "torch.testing.", "torch.profiler.", "torch.fx.wrap", "torch.export."),
)
_HARMFUL = ("random.shuffle", "numpy.random.shuffle", "builtins.exec", "torch.distributed.tensor")


class _Member(Unknown):
    """An attribute of an unknown. Calling it may change its owner."""

    __slots__ = ("owner",)

    def __init__(self, owner: Unknown) -> None:
        super().__init__(owner.reason)
        self.owner = owner


def member(owner: Unknown, name: str) -> Unknown:
    return owner.part(name, _Member)


def call(
    run: Run, function: Value, args: Sequence[Value], kwargs: dict[Any, Value], reason: str = ""
) -> Unknown:
    run.gaps += 1
    if isinstance(function, External):
        path = function.path
        if path.startswith(_HARMLESS) and not path.startswith(_HARMFUL):
            return External(f"{path}()")
    reason = reason or getattr(function, "reason", "") or "a call that is not followed"
    if isinstance(function, _Member):
        function.owner.forget_parts()
    if len(args) > 1 and isinstance(args[0], Class | Module) and isinstance(args[1], str):
        # The way of `mock.patch.object` and `monkeypatch.setattr`.
        run.heap.write(args[0], args[1], Unknown(reason))
    seen: set[int] = set()
    for value in (*args, *kwargs.values()):
        forget(run, value, reason, seen)
    return External(f"{function.path}()") if isinstance(function, External) else Unknown(reason)


def forget(
    run: Run, value: Value, reason: str = "it may have been changed", seen: set[int] | None = None
) -> None:
    seen = set() if seen is None else seen
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, Collection | Dict | Instance):
            if id(value) not in seen and not (isinstance(value, Instance) and value.cls.form == "enum"):
                seen.add(id(value))
                pending += _wipe(run, value.holder if isinstance(value, Dict) else value, reason)
        elif is_tuple(value):
            pending += value
        elif isinstance(value, OpenTuple | Choice):
            pending += value.items if isinstance(value, OpenTuple) else value.values
        elif isinstance(value, Many):
            pending.append(value.item)
        elif isinstance(value, Bound) and isinstance(value.receiver, Collection | Dict):
            pending.append(value.receiver)


def _wipe(run: Run, target: Value, reason: str) -> list[Value]:
    if STALE in target.store:
        return []
    held = list(target.store.values())
    run.spend(len(held) >> 3)
    if isinstance(target, Collection):
        run.heap.write(target, ITEMS, unknown_items(reason))
    elif isinstance(target, Dict):
        for marker in (OPEN, STALE):
            run.heap.write(target, marker, Unknown(reason))
    elif not isinstance(target, Module):
        for key in [key for key in target.store if not isinstance(key, Marker)]:
            run.heap.write(target, key, Unknown(reason))
        run.heap.write(target, OPEN, Unknown(reason))
    return held


def _unknown_init(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> None:
    """The constructor of a base that is not followed may set any attribute, and does set its keywords'."""
    instance = args[0]
    if isinstance(instance, Instance):
        for key in (
            list(instance.store) if OPEN in kwargs else [key for key in kwargs if key in instance.store]
        ):
            run.heap.write(instance, key, Unknown("a base class that is not followed"))
        run.heap.write(instance, OPEN, Unknown("a base class that is not followed"))


UNKNOWN_INIT = Native("__init__", _unknown_init, raw=True)
