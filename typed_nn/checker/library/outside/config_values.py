"""From a config's text to values on the heap, in which a size remembers its line."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.operations import mappings, sequences
from typed_nn.checker.library.outside import asking
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import OPEN, Dict, Instance, Origin, Value
from typed_nn.checker.values.unknowns import reason_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown, UnknownFloat
from typed_nn.shapes.sizes import with_origin


class Number(NamedTuple):
    """An integer of a config, with its line."""

    value: int
    line: int


class TooLarge(Exception):
    """A config stands for more entries than are followed."""


def as_value(run: Run, data: object, path: str | None, each_dict: Value = None) -> Value:
    """Parsed data on the heap. `each_dict` is called on each dict, from the inside out."""
    made: dict[int, Value] = {}  # YAML's aliases share one object.

    def convert(data: object, depth: int) -> Value:
        if isinstance(data, Number):
            origin = Origin(path, asking.line_node(data.line)) if path else None
            is_modest = data.value.bit_length() <= limits.INTEGER_BITS
            return with_origin(data.value, origin) if is_modest else Unknown()
        if isinstance(data, float) and data != data:
            return UnknownFloat()
        if data is None or isinstance(data, bool | float | str):
            return data
        if not isinstance(data, dict | list | tuple) or depth > limits.CONFIG_DEPTH:
            return run.unknown(Cause.NOT_FOLLOWED, "an entry of a config that is not followed")
        if id(data) not in made:
            run.budget.spend(1 + (len(data) >> 3))
            made[id(data)] = container(data, depth + 1)
        return made[id(data)]

    def container(data: dict[object, object] | list[object] | tuple[object, ...], depth: int) -> Value:
        if not isinstance(data, dict):
            items = tuple([convert(item, depth) for item in data])
            return items if isinstance(data, tuple) else run.new_list(sequences.bounded(items))
        entries = {convert(key, depth): convert(item, depth) for key, item in data.items()}
        mapping = Dict(run.heap, entries if all(map(mappings.is_key, entries)) else {OPEN: Unknown()})
        return mapping if each_dict is None else calls.call(run, each_dict, [mapping], {})

    return convert(data, 0)


def load(run: Run, source: Value, parse: Callable[[str | bytes], object], each_dict: Value = None) -> Value:
    """The value of a text or an open file. `parse` raises ValueError for one that is malformed."""
    text = flow.collapse(run, source)
    if isinstance(text, Instance) and text.cls.extends_stub("File"):
        text = calls.call_method(run, text, "_take", True)
    if not isinstance(text, str | bytes):
        run.diagnostics.gaps += 1
        return Unknown(reason_of(text, run.reason(Cause.RUN_TIME, "a config that is not known")))
    path = run.importer.process.text_paths.get(text)
    name = os.path.relpath(path, run.importer.process.root) if path else "the text"
    try:
        return as_value(run, parse(text), path, each_dict)
    except (TooLarge, RecursionError):
        lost = run.unknown(Cause.LIMIT, f"{name} is too large or too deeply nested to follow")
    except ValueError as error:
        lost = run.unknown(Cause.RAISES, f"{name} does not parse: {' '.join(str(error).split())}")
    run.diagnostics.gaps += 1
    if path and not raising.handler_for(run, ValueError):
        asking.tell(run, f"{lost.reason.text}; its values are unknown")
    return lost
