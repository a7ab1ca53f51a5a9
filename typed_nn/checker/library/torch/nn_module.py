"""`torch.nn.Module`: calling one, listing what it holds, and its mode."""

from __future__ import annotations

import re
from typing import Protocol

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.calls.instances import Built
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library import intrinsics
from typed_nn.checker.library.torch import conversion, module_tree, slips
from typed_nn.checker.library.torch.module_tree import is_module
from typed_nn.checker.state import flow
from typed_nn.checker.state.inferring_judge import InferringJudge
from typed_nn.checker.state.path import OPAQUE
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import display
from typed_nn.checker.values.objects import (
    CONTENTS,
    MISSING,
    Bound,
    Dict,
    Function,
    Instance,
    Keywords,
    Marker,
    Value,
)
from typed_nn.checker.values.tuples import unknown_items
from typed_nn.rules.needs import Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.sizes import Dim, unknown_size

HANDED_IN = Marker("HANDED_IN")  # In a module from an unseen caller, which may have added to it.
_LISTINGS = ("named_modules", "named_children", "named_parameters", "named_buffers")
_INITIALISER = re.compile(r"_?init(ialize)?_(\w+_)?weights?(_|$)")


class Tracer(Protocol):
    def enter(self, layer: Instance) -> None: ...
    def leave(self, output: Value) -> None: ...


class Tracing:
    """A run's `tracer` is told of each call of a module."""

    is_incidental = True
    tracer: Tracer | None = None


@native("_checker.call_module", raw=True)
def _call(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    layer = args[0] if args else None
    if not isinstance(layer, Instance):
        return run.unknown(Cause.NOT_FOLLOWED, "a module that is not known")
    name = "_call_with_hooks" if "_hooks" in layer.store or layer.cls.find("_hooks") else "forward"
    if not layer.cls.module.stub and layer.cls.find("_call_impl") is not MISSING:
        name = "_call_impl"
    method = attributes.get(run, layer, name)
    if len(args) > 1 and layer.cls.module.stub and (fault := slips.wrong_input(layer, args[1])):
        return findings.fail(run, Violation(fault))
    if not layer.cls.module.stub and run.path.doubt != OPAQUE and all(map(display.is_whole, args[1:])):
        run.state(Built).pop(layer, None)
    tracer = run.state(Tracing).tracer
    if tracer:
        run.side_effects += 1
        tracer.enter(layer)
    output: Value = Unknown()
    try:
        output = calls.call(run, method, args[1:], kwargs)
    finally:
        if tracer:
            tracer.leave(output)
    if type(output) is Tensor and layer.cls.module.stub and "weight" in layer.store:
        if run.judge.mode != "any":
            run.judge.names.layer_outputs.update(_own_sizes(layer, output))
        elif isinstance(run.judge, InferringJudge):
            run.judge.widths.update(_own_sizes(layer, output))
    return output


def _own_sizes(layer: Instance, output: Tensor) -> list[Dim]:
    weight = layer.store["weight"]
    sizes = weight.shape if isinstance(weight, Tensor) else ()
    return [size for size in output.shape if size in sizes and not isinstance(size, Axes)]


@native("_checker.listed")
def _listed(run: Run, module: Value, kind: str, depth: Value, named: bool) -> Value:
    """An iterator over the "module", "child", "parameter" or "buffer" entries below a module.

    "children first" lists the modules in the order of `apply`.
    """
    if not isinstance(module, Instance) or intrinsics.passes_over(run, module, *_LISTINGS):
        return run.new_list(unknown_items(), "iterator")
    items: list[Value] = []
    follows_unknown = False
    below = module_tree.walk(
        run, module, depth if isinstance(depth, int) else -1, mirrored=kind == "children first"
    )
    for name, value, certain in below:
        if kind in ("parameter", "buffer"):
            wanted = isinstance(value, Tensor) and value.role in (kind, "unsure")
            certain = certain and wanted
        else:
            wanted = is_module(value) and (kind != "child" or value is not module)
        if wanted or isinstance(value, Unknown):
            item = (Unknown() if isinstance(value, Unknown) else name, value) if named else value
            if not (isinstance(value, Unknown) and follows_unknown):
                items.append(item if certain else Many(item, unknown_size()))
            follows_unknown = isinstance(value, Unknown)
    return run.new_list(tuple(items[::-1] if kind == "children first" else items), "iterator")


@native("_checker.children_by_name")
def _children_by_name(run: Run, module: Value) -> Value:
    if not isinstance(module, Instance):
        return Unknown()
    held = module.store.get(CONTENTS)
    if isinstance(held, Dict):
        return held
    view = Dict(run.heap, {}, module)
    view.shows = lambda value: is_module(flow.resolve(run, value))
    return view


@native("_checker.train_all")
def _train(run: Run, module: Value, mode: Value = True) -> Value:
    """`Module.train`, which calls each child's own version."""
    for inner in set_training(run, module, mode)[1:]:
        if not inner.cls.module.stub and type(inner.cls.find("train")) is Function:
            calls.call_method(run, inner, "train", mode)
    return module


def set_training(run: Run, module: Value, mode: Value) -> list[Instance]:
    """Returns the module and all below it."""
    modules = module_tree.modules(run, module) if is_module(module) else []
    for inner in modules:
        if inner.store.get("training", True) is not mode:
            run.heap.write(inner, "training", mode)
    return modules


@native("_checker.only_initialises")
def _only_initialises(run: Run, function: Value) -> bool:
    """Whether it is a package's own way to fill weights, which takes many steps and changes no shape."""
    if isinstance(function, Instance) and function.cls.extends_stub("partial"):
        function = function.store.get("func")
    function = function.function if isinstance(function, Bound) else function
    return (
        isinstance(function, Function)
        and function.module.installed
        and _INITIALISER.match(function.code.name) is not None
    )


def placed_anywhere(run: Run, module: Value, training: bool | None = None) -> Value:
    """A module as a caller may hand it in: on any device, in any precision, by default in either mode."""
    if is_module(module):
        run.heap.write(module, HANDED_IN, True)
        conversion.convert(run, module, conversion.ANYWHERE)
        set_training(
            run, module, run.unknown(Cause.RUN_TIME, "the mode of a module") if training is None else training
        )
    return module


@hooks.input_built.register
def _handed_in(run: Run, value: Value) -> None:
    placed_anywhere(run, value)
