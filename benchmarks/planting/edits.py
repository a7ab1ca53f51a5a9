"""The small edits that may make a mistake. They are chosen by syntax alone, without asking the checker."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from table import Edit

SIZED_LAYERS = re.compile(
    r"Linear|(Conv(Transpose)?|(Batch|Instance)Norm)\dd|LayerNorm|LSTM|GRU|RNN|Embedding"
)
SIZE_KEYWORDS = re.compile(r"(in|out)_(features|channels)|(input|hidden)_size")
WINDOWED = re.compile(r"(Conv(Transpose)?|(Max|Avg)Pool|(max|avg)_pool)\dd")
TAKE_AXES = re.compile(r"cat|stack|sum|mean|max|flatten|(un)?squeeze|transpose|permute|gather|chunk|split")
TAKE_SHAPES = re.compile(r"view|reshape|zeros|ones|randn?|expand|repeat|Resize|(Random|Center)Crop")
RESHAPING_STEPS = re.compile(r"(un)?squeeze|view|reshape|flatten|transpose|permute|t")
SIZE_FLAGS = re.compile(r"size|dim|chan|class|head|emb")
SIZE_ENTRY = re.compile(rb'(?:size|dim|channels|classes)"?: (\d+)')


def source_edits(root: Path, file: str) -> Iterator[Edit]:
    for call in ast.walk(ast.parse((root / file).read_bytes())):
        if isinstance(call, ast.Call):
            for kind, node, text in changed_arguments(call):
                if text and node.lineno == node.end_lineno and node.end_col_offset:
                    yield Edit(file, node.lineno, node.col_offset, node.end_col_offset, text, kind)
            if step := reshaping_step(call):
                yield Edit(file, *step, "", "step left out")


def config_edits(root: Path, file: str) -> Iterator[Edit]:
    for line, text in enumerate((root / file).read_bytes().splitlines(), 1):
        if (size := SIZE_ENTRY.search(text)) and b"batch" not in text:
            yield Edit(file, line, *size.span(1), str(int(size[1]) // 2), "config value")


def changed_arguments(call: ast.Call) -> Iterator[tuple[str, ast.expr, str | None]]:
    """The kind of each edit, the argument, and its new text if it has one."""
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    named = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    if SIZED_LAYERS.fullmatch(name):
        sizes = call.args[: 1 if "Norm" in name else 2]
        for node in sizes + [node for key, node in named.items() if SIZE_KEYWORDS.fullmatch(key)]:
            yield "layer size", node, doubled(node)
    if WINDOWED.fullmatch(name):
        # The window comes after a convolution's channels, and after a function's input.
        window = call.args[2 if name.startswith("Conv") else int(name.islower()) :]
        for node in window + [named[key] for key in ("kernel_size", "stride", "padding") if key in named]:
            if (value := integer(node)) is not None:
                yield "window", node, str(value + 1)
    if TAKE_AXES.fullmatch(name) and isinstance(call.func, ast.Attribute):
        for node in call.args + [named[key] for key in ("dim", "axis") if key in named]:
            if (value := integer(node)) is not None and abs(value) < 5:
                yield "axis", node, str(value - 1 if value else 1)
    if TAKE_SHAPES.fullmatch(name):
        for node in call.args:
            for item in node.elts if isinstance(node, ast.Tuple | ast.List) else [node]:
                yield "shape argument", item, doubled(item)
    if name == "add_argument" and call.args and "default" in named:
        flag = ast.unparse(call.args[0])
        if SIZE_FLAGS.search(flag) and "batch" not in flag and (value := integer(named["default"])):
            yield "flag default", named["default"], str(value + 1)


def reshaping_step(call: ast.Call) -> tuple[int, int, int] | None:
    """The line, start and end of `.view(...)` or the like, in a call of a tensor's method."""
    match call:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="torch" | "np"))):
            return None
        case ast.Call(
            func=ast.Attribute(value=tensor, attr=name, end_col_offset=int(name_end)),
            end_lineno=int(line),
            end_col_offset=int(end),
        ) if RESHAPING_STEPS.fullmatch(name) and tensor.end_lineno == line:
            return line, name_end - len(f".{name}"), end
    return None


def doubled(node: ast.expr) -> str | None:
    if (value := integer(node)) is not None:
        return str(value * 2) if value > 0 else None
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        return "{} * 2"
    return "({}) * 2" if isinstance(node, ast.BinOp | ast.Call) else None


def integer(node: ast.expr) -> int | None:
    try:
        value = ast.literal_eval(node)
    except ValueError:
        return None
    return value if type(value) is int else None
