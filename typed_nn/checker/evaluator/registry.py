"""What is known of libraries by name. The files of `library` fill these tables."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, TypeVar

from typed_nn.checker.values.objects import Native, Value

Action = TypeVar("Action", bound=Callable[..., Value])


class Effect(Enum):
    """What a function that is not followed does to its arguments."""

    NONE = auto()
    ELEMENTS = auto()  # It may write to tensors, which keep their shapes.
    ANY = auto()


class ArrayLibrary(NamedTuple):
    """Methods are found in the stub's class, and else among the package's functions."""

    class_name: str
    changing_methods: frozenset[str] = frozenset()  # Their result is what the array becomes.
    has_in_place_forms: bool = False  # Each `name` has a `name_` that writes to the array.
    scalars_are_values: bool = False  # `+=` on one of no axes makes a new one.
    holds_objects: bool = False  # The elements of one whose dtype is not known may be anything.

    def works_in_place(self, method: str) -> bool:
        is_in_place_form = self.has_in_place_forms and method.endswith("_") and not method.endswith("__")
        return is_in_place_form or method in self.changing_methods


# By dotted name: "builtins.len", "math.pi". Methods of built-in kinds stand as "list.append", and those of
# arrays as "library:name".
KNOWN: dict[str, Value] = {}
# Attributes that are computed, under the same kind of name. Those of a module are not given their owner.
GETTERS: dict[str, Callable[..., Value]] = {}
SETTERS: dict[str, Callable[..., Value]] = {}
# What a call of one of Python's own classes does.
CONSTRUCTORS: dict[type, Native] = {}
# By the name of their package.
ARRAYS: dict[str, ArrayLibrary] = {}
# Packages whose import shows that a file's annotations may have shapes.
ANNOTATION_PACKAGES: set[str] = set()
# By package: the module of `library` that is loaded once a program imports it. It may add to KNOWN alone.
ON_IMPORT: dict[str, str] = {}
# Methods that change nothing, for where it is not known which object they are called on.
PURE_METHODS = {"copy", "count", "get", "index", "items", "keys", "values"}

_EFFECTS: dict[str, Effect] = {}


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
    """Register `action(run, owner)` as what reading these attributes gives."""

    def register(action: Action) -> Action:
        GETTERS.update(dict.fromkeys(names, action))
        return action

    return register


def declare_effect(effect: Effect, *prefixes: str) -> None:
    """For the functions whose dotted names start so. The longest prefix counts."""
    _EFFECTS.update(dict.fromkeys(prefixes, effect))
    effect_of.cache_clear()


@lru_cache(maxsize=4096)
def effect_of(name: str) -> Effect:
    return _EFFECTS.get(max(filter(name.startswith, _EFFECTS), key=len, default=""), Effect.ANY)


def load_for(package: str) -> None:
    if package in ON_IMPORT:
        importlib.import_module(ON_IMPORT[package])
