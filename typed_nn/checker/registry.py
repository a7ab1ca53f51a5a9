"""The table of what the checker carries out itself. The modules in `library` fill it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from typed_nn.checker.heap import Value
from typed_nn.checker.objects import Descriptor, Native

Action = TypeVar("Action", bound=Callable[..., Value])

# By dotted name: "builtins.len", "math.pi". Methods of built-in kinds stand as "list.append".
KNOWN: dict[str, Value] = {}
# What a call of one of Python's own classes does.
CONSTRUCTORS: dict[type, Native] = {}


def native(*names: str, raw: bool = False) -> Callable[[Action], Action]:
    """Register `action(run, *args, **kwargs)` under these dotted names."""

    def register(action: Action) -> Action:
        for name in names:
            KNOWN[name] = Native(name.rpartition(".")[2], action, raw=raw, binds=name.startswith("_checker."))
        return action

    return register


def constructor(cls: type, *, raw: bool = False) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        CONSTRUCTORS[cls] = Native(cls.__name__, action, raw=raw)
        return action

    return register


def reading(*names: str) -> Callable[[Action], Action]:
    """Register a property of a built-in kind."""

    def register(action: Action) -> Action:
        KNOWN.update(dict.fromkeys(names, Descriptor("property", Native(names[0], action))))
        return action

    return register
