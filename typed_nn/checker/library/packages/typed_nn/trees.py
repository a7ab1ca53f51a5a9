"""`typed_nn.params`: the parts that its stub cannot spell. Faults are worded as at run time."""

from __future__ import annotations

import ast
from collections.abc import Callable

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.packages.typed_nn.tree_leaves import Leaf, Outline, alike, branches, single
from typed_nn.checker.library.python import copying
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import display
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import Collection, Dict, Function, Instance, Scope, Value
from typed_nn.checker.values.tuples import has_many, is_tuple
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import ANY_DEVICE, Many, Tensor, Unknown, UnknownFloat, unknown_tensor
from typed_nn.shapes.axes import Axes, Shape, numel
from typed_nn.shapes.dtypes import ANY_DTYPE, DType
from typed_nn.shapes.sizes import Dim, unknown_size


class _Latest(dict[object, Value]):
    """The last tree that was made at each place in a loop."""


def _copy(run: Run, tree: Value) -> tuple[Value, Outline]:
    twin = copying.deep_copy(run, single(run, tree))
    outline = Outline(run, twin)
    for module in outline.modules:
        for name in [name for name, value in module.store.items() if _is_closure(value)]:
            run.heap.write(module, name, run.unknown(Cause.NOT_FOLLOWED, "a closure that is bound anew"))
    return twin, outline


def _is_closure(value: Value) -> bool:
    """Whether it is a function that names an object. That is the old tree's here, but the copy's in a run."""
    if not isinstance(value, Function) or value.module.stub:
        return False
    names = {node.id for node in ast.walk(value.code.node) if isinstance(node, ast.Name)}
    named = list(value.defaults.values())
    scope: Scope | None = value.scope
    while scope:
        named += [scope.store[name] for name in names if name in scope.store]
        scope = scope.parent
    return any(isinstance(one, Instance | Collection | Dict | Tensor) for one in named)


def _as_result(run: Run, twin: Value) -> Value:
    """In a loop the last result stands for a new one like it, so that `net = update(net, ...)` settles."""
    if isinstance(twin, Tensor):
        return run.versions.current(twin)
    if not run.path.forks or not any(frame.loops for frame in run.stack):
        return twin
    latest, site = run.state(_Latest), tuple(frame.node for frame in run.stack)
    if site not in latest or not alike(run, latest[site], twin):
        latest[site] = twin
    return latest[site]


def _changed(run: Run, tree: Value, change: Callable[[Tensor], Tensor]) -> tuple[Value, Outline]:
    twin, outline = _copy(run, tree)
    for tensor in dict.fromkeys((*(leaf.tensor for leaf in outline.leaves), *outline.buffers())):
        run.versions.replace(tensor, change(tensor))
    return _as_result(run, twin), outline


def _require_shape(run: Run, got: Tensor, wanted: Shape, text: str) -> Shape:
    return same_shape(run.judge, got.shape, wanted, lambda: Fault(text))


@native("_checker.tree_copy")
def _tree_copy(run: Run, tree: Value, anywhere: Value = False) -> Value:
    """What was on the meta device, or with `anywhere` all of it, may then be on any device."""

    def placed(tensor: Tensor) -> Tensor:
        return tensor.with_device(ANY_DEVICE) if anywhere or tensor.device.kind == "meta" else tensor

    return _changed(run, tree, placed)[0]


@native("_checker.tree_forget")
def _tree_forget(run: Run, tree: Value) -> Value:
    def forgotten(value: Value) -> Value:
        if is_tuple(value):
            return tuple(map(forgotten, value))
        return unknown_size() if is_size(value) else value

    def blank(tensor: Tensor) -> Tensor:
        return tensor.with_shape(
            tuple([Axes() if isinstance(size, Axes) else unknown_size() for size in tensor.shape])
        )

    twin, outline = _changed(run, tree, blank)
    for layer in outline.modules:
        kind = display.layer_type(layer)
        for name in (*kind.required, "kdim", "vdim", "head_dim", "output_size") if kind else ():
            if name in layer.store:
                run.heap.write(layer, name, forgotten(layer.store[name]))
    return twin


@native("_checker.tree_flatten")
def _tree_flatten(run: Run, tree: Value) -> Value:
    outline = Outline(run, tree)
    known = tuple(leaf.tensor for leaf in outline.leaves)
    return run.new_list(known if outline.whole else (Many(unknown_tensor(), unknown_size()),))


@native("_checker.tree_replace")
def _tree_replace(run: Run, tree: Value, tensors: Value) -> Value:
    twin, outline = _copy(run, tree)
    old, new = outline.leaves, [flow.collapse(run, item) for item in sequences.consume(run, tensors)]
    try:
        if outline.exact and not has_many(new) and len(new) != len(old):
            surplus = f"the last leaf is {old[-1]}" if old else "the tree has no leaves"
            where = f"none is left for {old[len(new)]}" if len(new) < len(old) else surplus
            raise Violation(Fault(f"takes {len(old)} tensors, but gets {len(new)}: {where}"))
        paired = outline.whole and not has_many(new) and len(new) == len(old)
        for position, leaf in enumerate(old):
            run.versions.replace(leaf.tensor, _in_place_of(run, leaf, new[position] if paired else None))
    except Violation as violation:
        return findings.fail(run, violation, "params.replace")
    return _as_result(run, twin)


def _in_place_of(run: Run, leaf: Leaf, new: Value) -> Tensor:
    if not isinstance(new, Tensor):
        return Tensor(leaf.tensor.shape)
    new = run.versions.current(new)
    text = f"takes {leaf.tensor} for {leaf}, but gets {new}"
    return Tensor(_require_shape(run, new, leaf.tensor.shape, text), new.dtype, new.device)


def _count(outline: Outline) -> Dim:
    total: Dim = 0
    for leaf in outline.leaves:
        total = total + numel(leaf.tensor.shape)
    return total if outline.exact else unknown_size()


@native("_checker.tree_to_vector")
def _tree_to_vector(run: Run, tree: Value) -> Value:
    outline = Outline(run, tree)
    dtypes: set[DType] = {leaf.tensor.dtype for leaf in outline.leaves}
    devices = {leaf.tensor.device for leaf in outline.leaves}
    return Tensor(
        (_count(outline),),
        dtypes.pop() if outline.whole and len(dtypes) == 1 else ANY_DTYPE,
        devices.pop() if len(devices) == 1 else ANY_DEVICE,
    )


@native("_checker.tree_from_vector")
def _tree_from_vector(run: Run, tree: Value, vector: Value) -> Value:
    vector, wanted = flow.collapse(run, vector), Tensor((_count(Outline(run, tree)),))
    try:
        if isinstance(vector, Tensor):
            _require_shape(run, vector, wanted.shape, f"takes {wanted}, but gets {vector}")
    except Violation as violation:
        return findings.fail(run, violation, "params.from_vector")
    return _tree_copy(run, tree)


def _aligned(run: Run, ours: Outline, other: Value, what: str) -> list[Value]:
    """For each of our leaves the other tree's, or an unknown."""
    theirs = Outline(run, other)
    found = {leaf.path: leaf.tensor for leaf in theirs.leaves if leaf.path is not None}
    opening = f"cannot match {what} to the tree"
    # A tied leaf is listed under one path only, so that ties leave the sets of paths open.
    if ours.exact and theirs.exact and not ours.has_ties and not theirs.has_ties:
        paths = [leaf.path for leaf in ours.leaves]
        faults = [f"{path or 'a bare tensor'} is not in the tree" for path in found if path not in paths]
        faults += [f"{path or 'a bare tensor'} is missing" for path in paths if path not in found]
        if faults:
            raise Violation(Fault(f"{opening}: {'; '.join(faults)}"))
    for path, tensor, _ in ours.leaves:
        if path in found:
            _require_shape(
                run, found[path], tensor.shape, f"{opening}: {path or 'it'} is {found[path]}, not {tensor}"
            )
    return [found[path] if path in found else Tensor(tensor.shape) for path, tensor, _ in ours.leaves]


@native("_checker.tree_match")
def _tree_match(run: Run, subject: str, tree: Value, other: Value, what: str) -> None:
    try:
        _aligned(run, Outline(run, tree), other, what)
    except Violation as violation:
        findings.fail(run, violation, subject)


@native("_checker.tree_map")
def _tree_map(run: Run, function: Value, tree: Value, others: Value) -> Value:
    if not is_tuple(others):
        return run.unknown(Cause.NOT_FOLLOWED, "the number of trees is not known")
    twin, outline = _copy(run, tree)
    try:
        columns = [_aligned(run, outline, other, "the other tree") for other in others]
        for leaf, *rest in zip(outline.leaves, *columns, strict=True):
            result = flow.collapse(run, calls.call(run, function, [_copy(run, leaf.tensor)[0], *rest], {}))
            run.versions.replace(leaf.tensor, _in_place_of(run, leaf, result) if leaf.in_module else result)
    except Violation as violation:
        return findings.fail(run, violation, "params.map")
    return _as_result(run, twin)


@native("_checker.tree_combine")
def _tree_combine(run: Run, subject: str, operator: Value, tree: Value, other: Value) -> Value:
    """Arithmetic with a tree or a number. The operator is asked only for the dtype."""
    twin, outline = _copy(run, tree)
    other = flow.collapse(run, other)
    if isinstance(other, Tensor) and other.rank is None:
        other = Unknown()
    is_number = (
        is_size(other)
        or isinstance(other, float | UnknownFloat)
        or (isinstance(other, Tensor) and not other.shape)
    )
    try:
        column = (
            [other] * len(outline.leaves) if is_number else _aligned(run, outline, other, "the other tree")
        )
    except Violation as violation:
        return findings.fail(run, violation, subject)
    for leaf, operand in zip(outline.leaves, column, strict=True):
        result = calls.call(run, operator, [leaf.tensor, operand], {})
        run.versions.replace(leaf.tensor, leaf.tensor.with_dtype(getattr(result, "dtype", ANY_DTYPE)))
    return _as_result(run, twin)


@native("_checker.require_scalar")
def _require_scalar(run: Run, subject: str, value: Value, text: str) -> None:
    """`text` is followed by what the value is instead."""
    value = flow.collapse(run, value)
    try:
        if isinstance(value, Tensor):
            _require_shape(run, value, (), f"{text} {value}")
        elif branches(run, value) is not None:
            raise Violation(Fault(f"{text} {display.show(value) or 'a container'}"))
    except Violation as violation:
        findings.fail(run, violation, subject)
