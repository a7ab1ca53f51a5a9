"""Random functions without annotations, each of which real torch has run: none may get a finding."""

import ast
import math
import random
import re

import pytest
import torch
import torch.nn.functional as F

from typed_nn.checker.project import Project

STEPS = (
    "y.transpose({i}, {j})",
    "y.permute({order})",
    "y.unsqueeze({i})",
    "y.flatten({i})",
    "y.mean({i})",
    "y - y.mean({i}, keepdim=True)",
    "y.reshape(y.shape[0], -1)",
    "y.reshape(*y.shape[:-1], 1, -1)",
    "torch.cat([y, y], {i})",
    "torch.stack([y, y], {i})",
    "y[..., 1:]",
    "y[:, None]",
    "y @ y.mT",
    "y * other",
    "y + other[..., None]",
    "other.unsqueeze(1) * y",
    "y.masked_fill(other > 0, 0)",
    "F.linear(y, torch.ones(4, {last}))",
    "F.conv1d(y, torch.ones(4, {second_last}, 3), padding=1)",
    "F.avg_pool2d(y, 2)",
    "F.pad(y, (1, 2))",
    "y.softmax({i}) if flag else y",
    "y.transpose({i}, {j}) if flag else y",
)


def random_function(rng):
    """Its source, its tensors, and what it gives for them."""
    shape = rng.sample([5, 7, 11, 13, 17], rng.randint(1, 4))
    other = [size if rng.random() < 0.6 else 1 for size in shape[rng.randrange(len(shape)) :]]
    names = {
        "torch": torch,
        "F": F,
        "x": torch.ones(shape),
        "other": torch.ones(other),
        "flag": rng.random() < 0.5,
    }
    names["y"], lines = names["x"], ["y = x"]
    if rng.random() < 0.5:
        lines.append(f"{', '.join('btcd'[: len(shape)])}, = x.shape")
    for step in rng.choices(STEPS, k=8):
        sizes = names["y"].shape
        rank = max(len(sizes), 1)
        code = step.format(
            i=rng.randrange(-rank, rank),
            j=rng.randrange(-rank, rank),
            order=rng.sample(range(rank), rank),
            last=sizes[-1] if sizes else 1,
            second_last=sizes[-2] if rank > 1 else 1,
        )
        try:
            result = eval(code, names)
            # Each way of a flag must be able to run, though not for the same input as the other.
            eval(code, names | {"flag": True})
        except (RuntimeError, IndexError, ValueError):
            continue
        if result.dim() <= 5 and 0 < result.numel() < 10**6:
            names["y"] = result
            lines.append(f"y = {code}")
    body = "".join(f"    {line}\n" for line in (*lines, "return y"))
    return (
        f"import torch\nimport torch.nn.functional as F\ndef f(x: torch.Tensor, other, flag):\n{body}",
        names,
    )


def claimed_shape(report, names):
    """The result's shape for these tensors, or None if it is not claimed for their ranks."""
    claims = [claim for one in report.requirements for claim in one.claims]
    ranks = [claim.removesuffix(" (assumed)") for claim in claims if ".dim()" in claim]
    (shown,) = [one.shapes for one in report.observations if one.kind == "return"] or [("?",)]
    if not all(eval(rank, names) for rank in ranks) or re.search(r"\?|\.\.\.| or ", shown[0]):
        return None
    axes = dict(zip("btcd", names["x"].shape, strict=False))
    shape = eval(shown[0].removeprefix("Tensor").replace("[()]", "[]"), {"prod": math.prod, **names, **axes})
    return list(shape)


@pytest.mark.filterwarnings("ignore:Tensor.mT is deprecated")
@pytest.mark.parametrize("count", [150, pytest.param(5000, marks=pytest.mark.sweep)])
def test_a_function_that_torch_runs_gets_no_finding_and_the_shape_that_it_gave(count):
    project, compared = Project(), 0
    for seed in range(count):
        source, names = random_function(random.Random(seed))
        project.update("/f.py", source)
        report = project.check("/f.py", observe=True)
        crashes = [one for one in report.findings if one.code != "shape-suspect"]  # Random code is suspect.
        assert not crashes and not report.failures, (seed, source, report.findings)
        # Where `other` has axes of 1 or fewer axes, the shape is claimed only if it fits the rest.
        uses_other = any(getattr(node, "id", "") == "other" for node in ast.walk(ast.parse(source)))
        if not uses_other and (shape := claimed_shape(report, names)) is not None:
            assert shape == list(names["y"].shape), (seed, source)
            compared += 1
    assert compared > count // 20
