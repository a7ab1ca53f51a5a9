"""`state_dict` and `load_state_dict`.

A module's layout lists the keys that it surely has, and the places where it may have others: below an
attribute that is unknown, or a layer that renames its weights. A state dict is an ordinary dict, open if
there is such a place. A key is missing or unexpected only if neither side leaves room for it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from typed_nn.checker import limits
from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.intrinsics import passes_over
from typed_nn.checker.library.torch import buffers, conversion, module_tree, nn_module
from typed_nn.checker.library.torch.module_tree import is_module
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_of_values
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Class,
    Dict,
    Instance,
    Keywords,
    Marker,
    Value,
    keyed,
)
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown, UnknownFloat

_RENAMED = Marker("RENAMED")  # In a module: its keys are not the names of its attributes.
_SAVING = ("state_dict", "_save_to_state_dict", "get_extra_state")
_LOADING = ("_load_from_state_dict", "set_extra_state")
_BYPASSING = ("__setattr__", "__dict__", "_non_persistent_buffers_set")
_KEYS_SHOWN = 3


class _Layout:
    def __init__(self, run: Run, root: Instance, own_ways: Sequence[str]) -> None:
        """A module that overrides one of the methods `own_ways` may have any keys."""
        self.tensors: dict[str, Tensor] = {}
        self.possible: list[str] = []  # Tensors that may not be registered.
        self.vague: list[str] = []  # Prefixes.
        self._run, self._own_ways = run, own_ways
        self._add(root, "", ())

    def _add(self, module: Instance, prefix: str, above: tuple[Instance, ...]) -> None:
        self._run.budget.spend()
        # The root's own `state_dict` is the caller.
        own_ways = [name for name in self._own_ways if above or name != "state_dict"]
        is_overridden = any(
            name in cls.store for cls in module.cls.mro if not _is_torch(cls) for name in own_ways
        )
        is_irregular = is_overridden or _RENAMED in module.store or any(map(_hides_members, module.cls.mro))
        if is_irregular or module in above or len(above) > limits.CALL_DEPTH:
            self.vague.append(prefix)
            return
        may_have_more = module.cls.open or nn_module.HANDED_IN in module.store
        if may_have_more or any(cls.module.stub and not _is_torch(cls) for cls in module.cls.mro):
            self.vague.append(prefix)
        for name, value in module.store.items():
            if isinstance(name, str) and name != "training" and _may_be_layer(value):
                self.vague.append(f"{prefix}{name}.")
        members = list(module_tree.members(self._run, module))
        for name, value, certain in sorted(members, key=lambda member: _place(member[1])):
            if not isinstance(name, str):
                self.vague.append(prefix)
            elif is_module(value) and certain:
                self._add(value, f"{prefix}{name}.", (*above, module))
            elif is_module(value) or _may_be_layer(value):
                self.vague.append(f"{prefix}{name}.")
            elif type(value) is Tensor and value.library == "torch":
                is_saved = value.role == "parameter" or buffers.is_persistent(module, name, value)
                if is_saved and certain:
                    self.tensors[prefix + name] = value
                elif is_saved is not False:
                    self.possible.append(prefix + name)

    def has_room_for(self, key: str) -> bool:
        return key in self.tensors or key in self.possible or f"{key}.".startswith(tuple(self.vague))


def _is_torch(cls: Class) -> bool:
    return bool(cls.module.stub) and cls.module.name.startswith(("torch.", "typed_nn."))


def _hides_members(cls: Class) -> bool:
    """Whether the user's class may set an attribute without registering it, which the heap does not tell."""
    if cls.module.installed or not isinstance(cls.node, ast.ClassDef):
        return False
    names = {node.attr for node in ast.walk(cls.node) if isinstance(node, ast.Attribute)}
    return "__setattr__" in cls.store or not names.isdisjoint(_BYPASSING)


def _may_be_layer(value: Value) -> bool:
    if isinstance(value, Instance):
        return value.cls.open and not value.cls.is_layer
    return isinstance(value, Unknown) and not isinstance(value, UnknownFloat)


def _place(value: Value) -> int:
    """torch lists a module's parameters, then its buffers, then its children."""
    return 2 if type(value) is not Tensor else int(value.role != "parameter")


@native("_checker.renames_state")
def _renames_state(run: Run, module: Value) -> Value:
    if is_module(module):
        run.heap.write(module, _RENAMED, True)
    return module


@native("_checker.compiled", raw=True)
def _compiled(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """A module stands for its compiled wrapper too, whose keys have a prefix."""
    flow.map_choice(args[0] if args else kwargs.get("model"), lambda one: _renames_state(run, one))
    return calls.call(run, registry.KNOWN["_checker.unchanged"], args, kwargs)


@native("_checker.state_of")
def _state_of(run: Run, module: Value) -> Value:
    lost = run.unknown(Cause.NOT_FOLLOWED, "a part of a state dict that is not known")
    if not isinstance(module, Instance):
        return lost
    layout = _Layout(run, module, _SAVING)
    entries = keyed({name: one.with_shape(one.shape) for name, one in layout.tensors.items()})
    entries.update({name: any_of_values([lost, MISSING]) for name in layout.possible})
    return Dict(run.heap, entries | ({OPEN: lost} if layout.vague else {}))


@native("_checker.has_tied_weights")
def _has_tied_weights(run: Run, module: Value) -> bool:
    tensors = list(_Layout(run, module, ()).tensors.values()) if isinstance(module, Instance) else []
    return len(set(map(id, tensors))) < len(tensors)


@native("_checker.load_state")
def _load_state(run: Run, module: Value, state: Value, strict: Value, assign: Value) -> Value:
    if not isinstance(module, Instance):
        return Unknown()
    for inner in module_tree.modules(run, module):
        passes_over(run, inner, "_load_from_state_dict")
    if assign is not False:
        conversion.convert(run, module, conversion.ANYWHERE)
    state = flow.collapse(run, state)
    if isinstance(state, Dict):
        for fault in _faults(run, _Layout(run, module, _LOADING), state, strict is True):
            return findings.fail(run, Violation(fault))
    return run.unknown(Cause.NOT_FOLLOWED, "the keys that were not loaded")


def _faults(run: Run, layout: _Layout, state: Dict, strict: bool) -> Iterator[Fault]:
    pairs = [pair for pair in mappings.pairs(run, state) if not isinstance(pair, Many)]
    given = {key: value for key, value in pairs if isinstance(key, str)}
    for name, own in layout.tensors.items():
        tensor = given.get(name)
        if type(tensor) is Tensor and (fault := _misfit(name, own, run.versions.current(tensor))):
            yield fault
    if not strict:
        return
    # torch fills in a batch norm's counter, which old checkpoints lack.
    wanted = [name for name in layout.tensors if not name.endswith("num_batches_tracked")]
    missing = [name for name in wanted if mappings.contains(run, state, name) is False]
    unexpected = [name for name in given if not layout.has_room_for(name)]
    if missing:
        instead = f"; it has {_listed(unexpected)} instead" if unexpected else ""
        yield Fault(f"needs {_listed(missing)}, which the state dict lacks{instead}")
    if unexpected:
        yield Fault(f"has no place for {_listed(unexpected)} of the state dict")


def _misfit(name: str, own: Tensor, given: Tensor) -> Fault | None:
    ours, theirs = ([size for size in one.shape if isinstance(size, int)] for one in (own, given))
    is_known = len(ours) == len(own.shape) and len(theirs) == len(given.shape)
    # A vector may stand for a scalar, as it did in old checkpoints.
    if not is_known or ours == theirs or (not ours and len(theirs) == 1):
        return None
    clash = next((pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]), ())
    return Fault(f"has {name}: {own}, but gets {given}", clash)


def _listed(keys: list[str]) -> str:
    more = f" and {len(keys) - _KEYS_SHOWN} more" if len(keys) > _KEYS_SHOWN else ""
    return ", ".join(keys[:_KEYS_SHOWN]) + more
