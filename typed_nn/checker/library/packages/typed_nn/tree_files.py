"""`params.load`: the weights keep the template's shapes, and all else is the file's to say."""

from __future__ import annotations

from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.packages.typed_nn.tree_leaves import Outline, branches
from typed_nn.checker.library.torch.module_tree import is_module
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    Choice,
    Collection,
    Dict,
    Function,
    Instance,
    Marker,
    Obj,
    Value,
)
from typed_nn.checker.values.tuples import as_items, is_tuple, tuple_like
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown


@native("_checker.tree_restore")
def _tree_restore(run: Run, twin: Value) -> Value:
    """`twin` is a copy of the template, which this changes."""
    for module in Outline(run, twin).modules:
        method = module.cls.find("set_extra_state")
        has_extra_state = isinstance(method, Function) and not method.module.stub
        for name, value in list(module.store.items()) if has_extra_state else ():
            if isinstance(name, str) and not _has_weights(run, value):
                run.heap.write(module, name, _from_file(run))
    return _restored(run, twin, set())


def _from_file(run: Run) -> Unknown:
    return run.unknown(Cause.RUN_TIME, "a value that params.load restores")


def _has_weights(run: Run, node: Value) -> bool:
    outline = Outline(run, node)
    return bool(outline.leaves or outline.modules)


def _restored(run: Run, node: Value, seen: set[Obj]) -> Value:
    if is_module(node) or (isinstance(node, Tensor) and node.library == "torch"):
        return node
    if isinstance(node, Choice):
        return Choice(node.fork, tuple([_restored(run, one, seen) for one in node.values]))
    if isinstance(node, Many):
        return Many(_restored(run, node.item, seen), node.count)
    is_record = isinstance(node, Instance) and node.cls.form == "dataclass"
    if not is_record and (branches(run, node) is None or not _has_weights(run, node)):
        # A module may hold the same container or object, and then sees the change.
        if isinstance(node, Collection | Dict | tuple):
            havoc.reachable(run, node, _from_file(run).reason)
        elif isinstance(node, Instance) and (
            node.cls.builtins or node.cls.find("load_state_dict") is not MISSING
        ):
            _forget_attributes(run, node)
        return _from_file(run)
    if is_tuple(node):
        return tuple_like(node, [_restored(run, item, seen) for item in as_items(node)])
    if not isinstance(node, Collection | Dict | Instance):
        return _from_file(run)
    if node not in seen:
        seen.add(node)
        if isinstance(node, Collection):
            run.heap.write(node, ITEMS, tuple([_restored(run, item, seen) for item in node.items]))
        else:
            for key, item in list(node.store.items()):
                run.heap.write(node, key, _restored(run, item, seen))
    return node


def _forget_attributes(run: Run, instance: Instance) -> None:
    for name in [] if instance.cls.form == "enum" else list(instance.store):
        if not isinstance(name, Marker):
            run.heap.write(instance, name, _from_file(run))
