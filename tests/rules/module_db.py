"""Holds the layers' stubs to torch's own `module_db`, by writing each sample as a program for the checker.

    python -m tests.rules.module_db [REGEX]

Each line of a program reveals one shape: of a result, of a parameter or buffer, of an attribute that holds
sizes, or the parameter total.
"""

import os
import re
import sys
import warnings
from collections import Counter
from random import Random
from typing import NamedTuple

import torch
from torch.testing._internal.common_modules import module_db

from typed_nn.checker.project import Project

EXACT, UNKNOWN, WRONG, REJECTED, CAUGHT, MISSED = "exact", "unknown", "wrong", "rejected", "caught", "missed"
PATH = os.path.abspath("sample.py")


class Outcome(NamedTuple):
    layer: str
    verdict: str
    detail: str


def source(value):
    if isinstance(value, torch.Tensor):
        return f"torch.zeros({tuple(value.shape)}, dtype={value.dtype})"
    if isinstance(value, list):
        return f"[{', '.join(map(source, value))}]"
    if isinstance(value, tuple):
        return f"({''.join(f'{source(item)}, ' for item in value)})"
    if isinstance(value, torch.nn.TransformerEncoderLayer):
        attention, linear = value.self_attn, value.linear1
        sizes = f"{attention.embed_dim}, {attention.num_heads}, {linear.out_features}"
        flags = f"batch_first={attention.batch_first}, bias={linear.bias is not None}"
        return f"torch.nn.TransformerEncoderLayer({sizes}, {flags})"
    if value is None or isinstance(value, int | float | str | torch.dtype):
        return repr(value)
    return f"torch.nn.functional.{value.__name__}" if callable(value) else "object()"


def arguments(given):
    keywords = (f"{name}={source(value)}" for name, value in given.kwargs.items())
    return ", ".join([*map(source, given.args), *keywords])


def statements(info, sample):
    lines = [f"layer = torch.nn.{info.module_cls.__name__}({arguments(sample.constructor_input)})"]
    if sample.forward_input is not None:
        lines.append(f"result = layer({arguments(sample.forward_input)})")
    return lines


def result_shapes(expression, real):
    if isinstance(real, torch.Tensor):
        yield expression, real.shape
        yield f"torch.zeros(1 if {expression}.dtype == {real.dtype} else 0)", (1,)
    elif real is None:
        yield f"torch.zeros(1 if {expression} is None else 0)", (1,)
    else:
        for position, item in enumerate(real):
            yield from result_shapes(f"{expression}[{position}]", item)


def layer_shapes(layer):
    for name, tensor in (*layer.named_parameters(), *layer.named_buffers()):
        yield "layer." + re.sub(r"\.(\d+)", r"[\1]", name), tensor.shape
    yield (
        "torch.zeros(sum(p.numel() for p in layer.parameters()))",
        (sum(map(torch.numel, layer.parameters())),),
    )
    for name, value in vars(layer).items():
        sizes = value if isinstance(value, tuple) else (value,)
        if (
            not name.startswith("_")
            and name != "activation_relu_or_gelu"
            and all(type(size) is int and size >= 0 for size in sizes)
        ):
            yield (
                f"torch.zeros({'' if sizes is value else '1, '}layer.{name})",
                (1,) * (sizes is not value) + sizes,
            )


def check(project, lines):
    project.update(PATH, "\n".join(["import torch", *lines, ""]))
    report = project.check(PATH)
    assert not report.failures, (lines, report.failures)
    return report


def compare(shown, real):
    found = re.fullmatch(r"Tensor\[(.*)\]", shown or "")
    sizes = found[1].split(", ") if found else ["..."]
    if "..." in sizes:
        return UNKNOWN
    sizes = [] if sizes == ["()"] else sizes
    if len(sizes) != len(real) or any(size not in ("?", str(n)) for size, n in zip(sizes, real, strict=True)):
        return WRONG
    return UNKNOWN if "?" in sizes else EXACT


def judge(project, lines, layer, result):
    """The verdict on statements that make `layer` and `result`, given the real ones."""
    expected = [*result_shapes("result", result), *layer_shapes(layer)]
    report = check(project, [*lines, *(f"reveal_type({expression})" for expression, _ in expected)])
    if findings := [finding.text for finding in report.findings if finding.code != "shape-suspect"]:
        return REJECTED, f"{lines}: {findings}"
    shown = {reveal.span.line - len(lines) - 2: reveal.text for reveal in report.reveals}
    for verdict in (WRONG, UNKNOWN):
        for line, (expression, real) in enumerate(expected):
            if compare(shown.get(line), real) == verdict:
                return verdict, f"{lines}: {expression} is {list(real)}, not {shown.get(line)}"
    return EXACT, ""


def outcomes(pattern="", limit=None):
    """`limit` takes a seeded subset of each layer's valid samples."""
    project = Project(texts={PATH: ""})
    setting = {"device": "cpu", "dtype": torch.float32, "requires_grad": False, "training": True}
    with warnings.catch_warnings(action="ignore"):
        for info in module_db:
            if not re.search(pattern, info.name):
                continue
            samples = info.module_inputs_func(info, **setting)
            for sample in Random(info.name).sample(samples, min(limit or len(samples), len(samples))):
                built, fed = sample.constructor_input, sample.forward_input
                built.kwargs.pop("_random_samples", None)  # They are float64 whatever the input is.
                layer = info.module_cls(*built.args, **built.kwargs)
                result = layer(*fed.args, **fed.kwargs)
                yield Outcome(info.name, *judge(project, statements(info, sample), layer, result))
            for error in (
                info.module_error_inputs_func(info, **setting) if info.module_error_inputs_func else ()
            ):
                lines = statements(info, error.module_error_input)
                verdict = CAUGHT if check(project, lines).findings else MISSED
                yield Outcome(info.name, verdict, f"{lines}: {error.error_regex}")


if __name__ == "__main__":
    seen = Counter()
    for layer, verdict, detail in outcomes(*sys.argv[1:2]):
        seen[verdict] += 1
        if verdict not in (EXACT, CAUGHT):
            print(f"{verdict}: {layer}: {detail}")
    print(*(f"{count} {verdict}" for verdict, count in seen.most_common()), sep=", ")
