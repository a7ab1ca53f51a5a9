"""Objects that refer back into a tree, such as `lambda x: self.layer(x)` in a module.

A copy of the tree that shared that function would compute with the old weights. So `Search` follows an
object's references, as the garbage collector sees them, to find out whether they lead to a part of the tree.
If so, `redirected` copies the object around the new parts. Everything else stays shared.
"""

from __future__ import annotations

import dis
import functools
import gc
import weakref
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FrameType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import torch

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
# A graph knows its module, but the code that runs is generated from it, and takes `self`.
_DEAD_ENDS = (type, ModuleType, FrameType, CodeType, torch.Tensor, torch.fx.Graph)

Copy = Callable[[Any], Any]


class Search:
    """Whether objects lead to one of the targets, which are ids. Each object is looked at once."""

    def __init__(self, targets: Container[int]) -> None:
        self._targets = targets
        self._seen: dict[int, object] = {}  # Holding the objects keeps their ids from being used again.
        self._referrers: defaultdict[int, list[int]] = defaultdict(list)
        self._leading: set[int] = set()

    def leads_to_target(self, start: object) -> bool:
        pending, found = [start], []
        while pending:
            node = pending.pop()
            if id(node) in self._targets or id(node) in self._leading:
                found.append(id(node))
            elif id(node) not in self._seen:
                self._seen[id(node)] = node
                for referent in self._referents(node):
                    if type(referent) not in ATOMS:
                        self._referrers[id(referent)].append(id(node))
                        pending.append(referent)
        while found:
            self._leading.add(key := found.pop())
            found += self._referrers.pop(key, ())
        return id(start) in self._leading

    def _referents(self, node: Any) -> Iterable[object]:
        kind = type(node)
        if kind is FunctionType:
            named = _named_globals(node, self._targets).values()
            return [node.__closure__, node.__defaults__, node.__kwdefaults__, vars(node), *named]
        if kind is weakref.ref or kind is weakref.WeakMethod:
            # Only the tree would keep a copy of the referent alive. Schedulers refer so to their optimizer.
            referent = weakref.ref.__call__(node)
            is_held = id(referent) in self._targets or isinstance(referent, torch.optim.Optimizer)
            return [referent] if is_held else []
        return [] if issubclass(kind, _DEAD_ENDS) else gc.get_referents(node)


def captures(function: object) -> list[object]:
    """The objects that a method, a closure or a partial function is bound to."""
    if isinstance(function, MethodType):
        return [function.__self__]
    if isinstance(function, functools.partial):
        return [*captures(function.func), *function.args, *function.keywords.values()]
    return gc.get_referents(*function.__closure__ or ()) if isinstance(function, FunctionType) else []


class Uncopyable(Exception):
    """Its text says what kind of object it is about."""


def redirected(node: Any, copy: Copy, twins: dict[int, Any], targets: Container[int]) -> Any:
    """An object like `node` that refers to `copy` of each of its referents.

    Where references may go in a circle, the object enters `twins` before they are copied.
    """
    if isinstance(node, FunctionType):
        return _function(node, copy, twins, targets)
    if isinstance(node, CellType):
        cell = twins[id(node)] = CellType()
        cell.cell_contents = copy(node.cell_contents)
        return cell
    if isinstance(node, MethodType):
        return MethodType(copy(node.__func__), copy(node.__self__))
    if isinstance(node, BuiltinMethodType):
        return getattr(copy(node.__self__), node.__name__)
    if isinstance(node, weakref.ref):
        return type(node)(copy(node()))
    if isinstance(node, functools.partial):
        twin: Any = functools.partial.__new__(
            type(node), copy(node.func), *copy(node.args), **copy(node.keywords)
        )
    elif isinstance(node, functools._lru_cache_wrapper):
        return functools.lru_cache(**node.cache_parameters())(copy(node.__wrapped__))
    else:
        twin = _blank(type(node))
    twins[id(node)] = twin
    copy_attributes(node, twin, copy)
    return twin


def _blank(kind: type) -> object:
    # A finalizer would run for both objects, and close what they share.
    if not hasattr(kind, "__del__"):
        with suppress(TypeError):
            return (SimpleNamespace if issubclass(kind, SimpleNamespace) else object).__new__(kind)
    raise Uncopyable(kind.__name__)


def attributes(node: object) -> dict[str, Any]:
    """What is in the object's `__dict__` and slots."""
    found = dict(getattr(node, "__dict__", {}))
    for kind in type(node).__mro__:
        for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
            if isinstance(slot, MemberDescriptorType):
                with suppress(AttributeError):
                    found[name] = slot.__get__(node)
    return found


def copy_attributes(node: object, twin: object, copy: Copy) -> None:
    for name, value in attributes(node).items():
        if name in getattr(node, "__dict__", ()):
            vars(twin)[name] = copy(value)
        else:
            object.__setattr__(twin, name, copy(value))


class _Globals(dict[str, Any]):
    """Global variables of which some are replaced. The others are still read from their module."""

    def __init__(self, real: dict[str, Any]) -> None:
        self.real: dict[str, Any] = real.real if isinstance(real, _Globals) else real
        # Python reads names such as `__package__` without asking `__missing__`.
        super().__init__({name: value for name, value in real.items() if name.startswith("__")})
        if isinstance(real, _Globals):
            self.update(real)

    def __missing__(self, name: str) -> Any:
        return self.real[name]


def _function(node: FunctionType, copy: Copy, twins: dict[int, Any], targets: Container[int]) -> FunctionType:
    closure = node.__closure__ and tuple(map(copy, node.__closure__))
    moved = _named_globals(node, targets)
    if moved and _global_names(node.__code__, "STORE_GLOBAL"):
        raise Uncopyable("function with a `global` statement")
    scope = _Globals(node.__globals__) if moved else node.__globals__
    # A function that calls itself was copied with its closure.
    if id(node) not in twins:
        twin = twins[id(node)] = FunctionType(node.__code__, scope, closure=closure)
        scope.update({name: copy(value) for name, value in moved.items()})
        for name in ("__defaults__", "__kwdefaults__"):
            setattr(twin, name, copy(getattr(node, name)))
        for name in ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__"):
            setattr(twin, name, getattr(node, name))
        copy_attributes(node, twin, copy)
    function: FunctionType = twins[id(node)]
    return function


def _named_globals(function: FunctionType, targets: Container[int]) -> dict[str, object]:
    """The targets that the function reads as global variables, as one at the top of a script does."""
    scope, names = function.__globals__, _global_names(function.__code__, "LOAD_GLOBAL")
    return {name: scope[name] for name in names if name in scope and id(scope[name]) in targets}


@functools.lru_cache(maxsize=4096)
def _global_names(code: CodeType, opcode: str) -> frozenset[str]:
    inner = [_global_names(one, opcode) for one in code.co_consts if isinstance(one, CodeType)]
    return frozenset(step.argval for step in dis.get_instructions(code) if step.opname == opcode).union(
        *inner
    )
