"""The leaves of a tree of parameters, as far as they are known."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from typed_nn.checker.evaluator.calls import records
from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.library.torch import module_tree
from typed_nn.checker.library.torch.module_tree import is_module
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import same
from typed_nn.checker.values.objects import (
    OPEN,
    Choice,
    Collection,
    Dict,
    Instance,
    Obj,
    OpenTuple,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import Record, as_items, is_tuple, one_of
from typed_nn.rules.values import Many, Tensor, Unknown, UnknownFloat

Branch = tuple[Value, Value]


class Leaf(NamedTuple):
    """`path` is None where the leaf's place, or whether it is there, is not known."""

    path: str | None
    tensor: Tensor
    in_module: bool

    def __str__(self) -> str:
        return "a leaf" if self.path is None else self.path or "the tensor"


def join(path: str | None, key: Value) -> str | None:
    if path is None or not isinstance(key, str | int):
        return None
    return f"{path}.{key}" if path and key != "" else f"{path}{key}"


def branches(run: Run, node: Value) -> list[Branch] | None:
    """A container's keys and items, or None for anything else. A key that is not known is None."""
    if isinstance(node, Dict):
        pairs = mappings.pairs(run, node)
        return [(None, pair.item[1]) if isinstance(pair, Many) else pair for pair in pairs]
    if isinstance(node, Instance) and node.cls.form == "dataclass" and not is_module(node):
        names = [name for name, field in records.fields_of(node.cls).items() if not field.only_in_init]
        return [(name, node.store.get(name, Unknown())) for name in names]
    if isinstance(node, Record):
        return list(zip(node.names, node, strict=True))
    if (
        is_tuple(node)
        or isinstance(node, OpenTuple)
        or (isinstance(node, Collection) and node.kind == "list")
    ):
        found: list[Branch] = []
        for item in node.items if isinstance(node, OpenTuple | Collection) else as_items(node):
            is_lost = isinstance(item, Many) or (found and found[-1][0] is None)
            found.append((None if is_lost else len(found), one_of(item)))
        return found
    return None


def alike(run: Run, left: Value, right: Value, seen: set[tuple[int, int]] | None = None) -> bool:
    """Whether two trees differ in nothing but their identity."""
    seen = set() if seen is None else seen
    if type(left) is not type(right):
        return False
    if isinstance(left, Tensor) and isinstance(right, Tensor):
        left, right = run.versions.current(left), run.versions.current(right)
        return (left.shape, left.dtype, left.device) == (right.shape, right.dtype, right.device)
    if is_tuple(left) and is_tuple(right):
        return len(left) == len(right) and all(
            alike(run, *pair, seen) for pair in zip(left, right, strict=True)
        )
    if not isinstance(left, Instance | Collection | Dict) or not isinstance(right, Obj):
        return same(left, right)
    if (id(left), id(right)) in seen:
        return True
    seen.add((id(left), id(right)))
    return (
        getattr(left, "cls", None) is getattr(right, "cls", None)
        and left.store.keys() == right.store.keys()
        and all(alike(run, value, right.store[key], seen) for key, value in left.store.items())
    )


def single(run: Run, tree: Value) -> Value:
    """One of the trees that paths have left, if they are all alike."""
    first, *others = leaves(tree := flow.resolve(run, tree))
    return first if all(alike(run, first, other) for other in others) else tree


class Outline:
    """`leaves` are in the order of `params.flatten`.

    The tree is `whole` if no part of it is unknown, and `exact` if besides none of its modules came from a
    caller: the type of a layer does not say whether it has a bias.
    """

    def __init__(self, run: Run, tree: Value) -> None:
        self.run = run
        self.leaves: list[Leaf] = []
        self.modules: list[Instance] = []
        self.whole = True
        self.has_ties = False
        self._from_caller = False
        self._seen: set[int] = set()
        self._add(single(run, tree), "")

    @property
    def exact(self) -> bool:
        return self.whole and not self._from_caller

    def buffers(self) -> Iterator[Tensor]:
        for module in self.modules:
            for _, value, _ in module_tree.members(self.run, module):
                if isinstance(value, Tensor) and value.role == "buffer":
                    yield value

    def _is_new(self, value: Value) -> bool:
        is_new = id(value) not in self._seen
        self._seen.add(id(value))
        self.has_ties |= not is_new
        return is_new

    def _add(self, node: Value, path: str | None) -> None:
        self.run.budget.spend()
        node = flow.resolve(self.run, node)
        self.whole &= path is not None
        if isinstance(node, Choice):
            for one in leaves(node):
                self._add(one, None)
        elif isinstance(node, Tensor):
            tensor = self.run.versions.current(node)
            if node.library == "torch" and self._is_new(tensor):
                self.leaves.append(Leaf(path, tensor, in_module=False))
        elif is_module(node):
            self._add_module(node, path)
        elif (items := branches(self.run, node)) is not None:
            for key, item in items if isinstance(node, tuple | OpenTuple) or self._is_new(node) else ():
                self._add(item, join(path, key))
        elif _is_lost(node) or isinstance(node, Instance | Collection):
            # An object may be a dict's subclass, or be registered with torch as a container.
            self.whole = False

    def _add_module(self, root: Instance, path: str | None) -> None:
        for name, value, certain in module_tree.walk(self.run, root):
            if is_module(value):
                if self._is_new(value):
                    self.modules.append(value)
                self.whole &= certain and self._is_plain(value)
                self._from_caller |= isinstance(value.store.get("training"), Unknown)
            elif isinstance(value, Tensor) and value.role == "parameter":
                self.whole &= certain and isinstance(name, str)
                if self._is_new(value):
                    self.leaves.append(Leaf(join(path, name) if certain else None, value, in_module=True))
            elif _is_lost(value):
                self.whole = False
        held = [
            id(value)
            for module in self.modules
            for _, value, _ in module_tree.members(self.run, module)
            if is_module(value) or (isinstance(value, Tensor) and value.role == "parameter")
        ]
        self.has_ties |= len(set(held)) < len(held)

    def _is_plain(self, module: Instance) -> bool:
        """Whether nothing in the module's own attributes may be a parameter that is not known as one."""
        if module.cls.open or OPEN in module.store:
            return False
        if module.cls.extends_stub("ParameterList") or module.cls.extends_stub("ParameterDict"):
            # These wrap plain tensors, and the second may sort its keys.
            return False
        return not any(_is_lost(value) for name, value in module.store.items() if name != "training")


def _is_lost(value: Value) -> bool:
    return isinstance(value, Unknown) and not isinstance(value, UnknownFloat)
