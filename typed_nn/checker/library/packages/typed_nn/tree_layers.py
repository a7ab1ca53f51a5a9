"""`typed_nn.apply` and `typed_nn.sample`."""

from __future__ import annotations

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.annotations import declarations, hints, symbolic_inputs
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.packages.typed_nn.tree_leaves import Branch, Outline, branches, join
from typed_nn.checker.library.python import copying
from typed_nn.checker.library.torch import module_tree
from typed_nn.checker.library.torch.devices import as_device
from typed_nn.checker.library.torch.module_tree import is_module
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Applied, Class, Collection, Dict, Function, Instance, Value
from typed_nn.checker.values.tuples import column, has_many, is_tuple, tuple_like
from typed_nn.rules.layers import LAYER_TYPES, SCALE_FACTOR
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import ANY_DEVICE, Tensor, Unknown
from typed_nn.shapes.dtypes import DType

_LOST = Reason(Cause.NOT_FOLLOWED, "a tree of layers or inputs that is not known")


@native("_checker.tree_apply")
def _tree_apply(run: Run, subject: str, layers: Value, inputs: Value, training: Value = None) -> Value:
    """With `training` None, the layers run in the modes that they are in."""
    modules = [] if training is None else Outline(run, (layers,)).modules
    before = [module.store.get("training", True) for module in modules]
    for module in modules:
        run.heap.write(module, "training", training)
    try:
        outputs = _walk(run, layers, inputs, "")
    except Violation as violation:
        outputs = findings.fail(run, violation, subject)
    for module, mode in zip(modules, before, strict=True):
        run.heap.write(module, "training", mode)
    return outputs


def _walk(run: Run, layers: Value, inputs: Value, path: str) -> Value:
    layers, inputs = flow.collapse(run, layers), flow.collapse(run, inputs)
    if isinstance(layers, Unknown):
        return Unknown(layers.reason)
    if layers is None or isinstance(layers, str | int | float):
        return inputs
    group = _group(run, layers)
    if group is None:
        return _call(run, layers, inputs)
    if isinstance(inputs, Tensor):
        where = f"at {path}" if path else "at the top"
        raise Violation(Fault(f"has a group of layers {where}, but gets a single Tensor"))
    items = branches(run, inputs)
    if items is None or not all(isinstance(key, str | int) for key, _ in (*group, *items)):
        return Unknown(_LOST)
    if _is_sequence(layers) and _is_sequence(inputs):
        group = [(items[at][0] if at < len(items) else key, layer) for at, (key, layer) in enumerate(group)]
    known, given = dict(group), dict(items)
    faults = [
        f"no input for {join(path, key)}" for key, layer in group if key not in given and is_module(layer)
    ]
    faults += [f"no layer for {join(path, key)}" for key in given if key not in known]
    if faults:
        raise Violation(Fault(f"cannot match the inputs to the layers: {'; '.join(faults)}"))
    outputs = {key: _walk(run, known[key], item, join(path, key) or "") for key, item in items}
    return _reassembled(run, inputs, outputs)


def _is_sequence(value: Value) -> bool:
    is_list = is_module(value) and value.cls.extends_stub("ModuleList")
    return is_list or is_tuple(value) or isinstance(value, Collection)


def _group(run: Run, layers: Value) -> list[Branch] | None:
    if not is_module(layers):
        is_callable = isinstance(layers, Instance) and isinstance(layers.cls.find("__call__"), Function)
        return None if is_callable else branches(run, layers)
    forward = layers.cls.find("forward")
    is_container = layers.cls.extends_stub("ModuleList") or layers.cls.extends_stub("ModuleDict")
    if not is_container or not isinstance(forward, Function) or not forward.module.stub:
        return None
    pairs = module_tree.contents(run, layers)
    if has_many(pairs):
        return [(None, Unknown(_LOST))]
    names = range(len(pairs)) if _is_sequence(layers) else column(pairs, 0)
    return list(zip(names, column(pairs, 1), strict=True))


def _call(run: Run, layer: Value, inputs: Value) -> Value:
    """A plain tuple is the arguments of a layer that takes that many."""
    if not is_module(layer) or type(inputs) is not tuple or len(inputs) < 2:
        return calls.call(run, layer, [inputs], {})
    forward = layer.cls.find("forward")
    if not isinstance(forward, Function):
        return Unknown(_LOST)
    spreads = forward.code.parameters.vararg or len(inputs) < len(forward.code.parameters.positional)
    return calls.call(run, layer, list(inputs) if spreads else [inputs], {})


def _reassembled(run: Run, model: Value, items: dict[Value, Value]) -> Value:
    if is_tuple(model):
        return tuple_like(model, list(items.values()))
    if isinstance(model, Collection):
        return run.new_list(tuple(items.values()), model.kind)
    twin = mappings.copy(run, model) if isinstance(model, Dict) else copying.shallow_copy(run, model)
    if isinstance(twin, Dict | Instance):
        twin.store.update(items)
    return twin


@native("_checker.sample")
def _sample(run: Run, type: Value, **options: Value) -> Value:
    if text := _left_open(type):
        return findings.fail(run, Violation(Fault(f"needs every size, but {text} open")), "sample")
    if isinstance(type, Class) and type.is_layer:
        value = calls.call(run, type, [], {})
    else:
        value = symbolic_inputs.InputBuilder(run, declarations.frame_bindings(run)).make(type, "")
    outline = Outline(run, value)
    for module in outline.modules:
        if isinstance(module.store.get("training"), Unknown):
            run.heap.write(module, "training", True)
    dtype, device = (flow.collapse(run, options.get(name)) for name in ("dtype", "device"))
    dtype = run.judge.default_dtype if dtype is None else dtype
    if device is None:
        device = run.judge.default_device if options.get("generator") is None else ANY_DEVICE
    for tensor in (*(leaf.tensor for leaf in outline.leaves), *outline.buffers()):
        placed = tensor.with_device(as_device(device))
        if isinstance(dtype, DType) and dtype.must_be(tensor.dtype):
            placed = placed.with_dtype(dtype)
        elif tensor.role and options.get("dtype") is not None:
            placed = Tensor(placed.shape, device=placed.device)
        run.versions.replace(tensor, placed)
    return run.versions.current(value) if isinstance(value, Tensor) else value


def _left_open(wanted: Value) -> str:
    """Such as "Linear leaves out_features", for the first layer type that lacks a required argument."""
    origin, arguments = (wanted.origin, wanted.args) if isinstance(wanted, Applied) else (wanted, ())
    if origin is tuple:
        return next(filter(None, map(_left_open, arguments)), "")
    if not (isinstance(origin, Class) and origin.module.stub and hints.is_sized_layer(origin)):
        return ""
    missing = LAYER_TYPES[origin.name].required[len(arguments) :]
    if SCALE_FACTOR in LAYER_TYPES[origin.name].parameters and arguments in ((None,), (None, None)):
        missing = (SCALE_FACTOR,)
    return f"{origin.name} leaves {' and '.join(missing)}" if missing else ""
