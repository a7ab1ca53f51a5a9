"""Random long loops, whose passes are skipped or widened, leave no shape that torch contradicts."""

import random
import re

import pytest

from tests.overlays.real_runs import fits
from typed_nn.checker import limits
from typed_nn.checker.project import Project

START = """import torch
def slow(t):
    return t.relu().tanh().exp().abs().neg().relu().tanh().exp().abs().neg().relu()
x, y, z, table = torch.ones(1, 3), torch.ones(2, 3), torch.ones(4, 3), torch.ones(60, 3)
n, m, rows, sizes, counts = 0, 1, [torch.ones(3)], [1], {"k": 0}
"""
END = """a = x + 0
b = y + 0
c = z + 0
d = torch.stack(rows)
e = torch.ones(n, m, len(sizes), counts["k"], 0)
f = torch.ones(sizes[-1], sizes[len(sizes) // 2], i)
"""
STATEMENTS = (
    *("n += 1", "n += 2", "n += i", "n = i", "m = n", "m = m * 2 % 5", "m += 1", 'counts["k"] += 1'),
    *("x = torch.cat([x, y[:1]])", "x = slow(x)", "x = y", "y = table[: i + 1]", "y = slow(z)", "z = x[-2:]"),
    *(
        "z = torch.cat([z, z[:1]])",
        "y, z = z, y",
        "rows.append(slow(table[i]))",
        "rows = [table[0], table[1]]",
    ),
    *("rows += [table[i], table[0]]", "sizes.append(i)", "sizes.append(2)", "sizes = sizes[-3:]", "slow(y)"),
)
TESTS = (
    "i == 0",
    "i == 1",
    "i == 4",
    "i > 1",
    "i < 3",
    "i % 2",
    "i == {last}",
    "i < {last}",
    "n > 5",
    "m == 1",
)
RANGES = ("range({count})", "reversed(range({count}))", "range(1, {count}, 2)", "range(2, {count})")


def loop(rng, depth=0):
    count = rng.choice((7, 8, 12) if depth else (7, 12, 16))
    lines = [f"for i in {rng.choice(RANGES).format(count=count)}:", "    slow(table)"]
    for _ in range(rng.randint(1, 4)):
        body, kind = [rng.choice(STATEMENTS)], rng.random()
        if kind < 0.3:
            body = rng.choice((body, body, body, ["continue"], ["break"]))
            body = [f"if {rng.choice(TESTS).format(last=count - 1)}:", f"    {body[0]}"]
        elif kind < 0.4 and not depth:
            body = loop(rng, 1)
        lines += [f"    {line}" for line in body]
    return lines


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 3000), marks=pytest.mark.sweep)])
def test_long_loops_agree_with_torch(seeds, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SKIPPED_STEPS", 1)
    monkeypatch.setattr(limits, "HEAVY_PASS", 1)
    path, project, known = tmp_path / "main.py", Project(), []
    for seed in seeds:
        monkeypatch.setattr(limits, "LOOP_STEPS", 20_000 if seed % 2 else 50)  # The low limit cuts each loop.
        text, real = START + "\n".join(loop(random.Random(seed))) + "\n" + END, {}
        exec(text, real)
        project.update(str(path), text)
        report = project.check(str(path), observe=True)
        assert not [one for one in report.findings if one.code != "shape-unknown"], text
        assert not report.failures, text
        targets = {one.span.line: one.shapes for one in report.observations if one.kind == "target"}
        for line, name in enumerate("abcdef", text.count("\n") - 5):
            claims = re.findall(r"Tensor\[([^\]]*)\]", " ".join(targets.get(line, ())))
            assert not claims or any(fits(one, real[name].shape) for one in claims), (
                f"{name}: {claims}\n{text}"
            )
            known.append(bool(claims) and not re.search(r"[?.]", "".join(claims)))
    assert sum(known) > 0.7 * len(known)  # A checker that gave up would agree too.
