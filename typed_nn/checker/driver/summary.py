"""A model's layers with their outputs and parameter counts, without running it."""

from __future__ import annotations

import ast
import os
from collections.abc import Sequence

from typed_nn.checker import limits
from typed_nn.checker.commands import default_command, split_target
from typed_nn.checker.diagnostics import verdicts
from typed_nn.checker.driver import model_calls
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.library.outside import asking
from typed_nn.checker.library.torch import module_tree, nn_module
from typed_nn.checker.report import LayerRow, ModelSummary
from typed_nn.checker.source.parsing import SourceError, parse, parse_expression
from typed_nn.checker.source.sources import Location
from typed_nn.checker.state import flow
from typed_nn.checker.state.budget import OutOfSteps
from typed_nn.checker.state.importer import Importer
from typed_nn.checker.state.path import PathEnded
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import display
from typed_nn.checker.values.joining import all_are
from typed_nn.checker.values.objects import (
    CONTENTS,
    Collection,
    Dict,
    Instance,
    Module,
    Value,
)
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.values import Tensor
from typed_nn.shapes import witnesses
from typed_nn.shapes.axes import Axes, numel
from typed_nn.shapes.sizes import is_known


class _Trace:
    """The calls of layers, as a tree. `open` holds each call under way, with the rows of its inner calls."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.open: list[tuple[Instance | None, list[LayerRow]]] = [(None, [])]

    def enter(self, layer: Instance) -> None:
        self.open.append((layer, []))

    def leave(self, output: Value) -> None:
        layer, children = self.open.pop()
        assert layer
        parent, siblings = self.open[-1]
        named = module_tree.named_modules(self.run, parent) if parent else ()
        name = next((name for name, inner in named if inner is layer and isinstance(name, str)), "")
        kind, shown = display.show(layer) or layer.cls.name, display.show(_as_tuple(output)) or "?"
        siblings.append(LayerRow(name, kind, shown, _parameter_count(self.run, layer), tuple(children)))


def _as_tuple(output: Value) -> Value:
    """The values of a dict, or of an instance of its subclass. Any other output stays as it is."""
    held = output.store.get(CONTENTS) if isinstance(output, Instance) else output
    return tuple(mappings.entries(held).values()) if isinstance(held, Dict) else output


def _parameter_count(run: Run, layer: Instance) -> int | None:
    if not module_tree.is_complete(run, layer):
        return None
    counts = [numel(tensor.shape) for _, tensor in module_tree.named_tensors(run, layer, "parameter")]
    return sum(counts) if all_are(counts, int) else None


def summarize(
    importer: Importer, root: str | None, target: str, inputs: Sequence[tuple[str, str | None]]
) -> ModelSummary:
    place, text = split_target(target)
    script = Module("__main__", os.path.abspath("<summary>"), Location(None, None, False))
    run = Run(importer, script, Recorder(script, False))
    try:
        command = default_command(os.path.abspath(place) if place.endswith(".py") else script.path)
        with importer.own_modules_afresh({}), importer.process.of(command, root):
            run.budget.start(limits.RUN)
            asking.start(run, command)
            return _summarize(run, _module(run, place), parse_expression(text), inputs)
    except SourceError as error:
        raise ValueError(f"{target}: {error}") from error
    except (OutOfSteps, RecursionError) as error:
        raise ValueError(f"{target} is past the checker's limits") from error
    except PathEnded as error:
        raise ValueError(f"{target} raises an exception") from error
    finally:
        run.heap.release()


def _module(run: Run, place: str) -> Module:
    importer = run.importer
    if place.endswith(".py"):
        path = os.path.abspath(place)
        parse(importer.sources.text(path))
        return importer.module_at(Location(path, None, False))
    first, *rest = place.split(".")
    module = imports.top_level(run, first)
    for name in rest:
        module = imports.submodule(run, module, name)
    if not isinstance(module, Module):
        raise ValueError(f"there is no module {place} with source that uses torch")
    return module


def _summarize(
    run: Run, module: Module, expression: ast.expr, inputs: Sequence[tuple[str, str | None]]
) -> ModelSummary:
    model = model_calls.build(run, module, expression)
    tensors = model_calls.inputs(run, inputs)
    trace = run.state(nn_module.Tracing).tracer = _Trace(run)
    run.frame.node = expression
    run.judge.requirements.clear()
    result = calls.call(run, model, tensors, {})
    total = _parameter_count(run, model)
    rows = trace.open[0][1] or [LayerRow("", model.cls.name, "?", total)]
    found = verdicts.decide(run.diagnostics.candidates, lambda function: ())
    required = witnesses.tidy(run.judge.requirements)
    runs_through = all(finding.code == "shape-suspect" for finding in found)
    return ModelSummary(
        rows[-1], _sizes(run, result) if runs_through else None, total, required, tuple(found)
    )


def _sizes(run: Run, value: Value) -> tuple[int | str | None, ...] | None:
    value = flow.collapse(run, value)
    if isinstance(value, Tensor):
        if value.rank is None:
            return None
        sizes = [run.judge.simplify(size) for size in value.shape if not isinstance(size, Axes)]
        return tuple(
            int(size) if isinstance(size, int) else str(size) if is_known(size) else None for size in sizes
        )
    value = _as_tuple(value)
    items = value.items if isinstance(value, Collection) else value if is_tuple(value) else ()
    return _sizes(run, items[0]) if items else None
