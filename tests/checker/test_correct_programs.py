"""Random programs that run draw no finding, and each shape that they really have is one that is revealed."""

import ast
import re

import pytest

from tests.checker.correct_programs import Program
from tests.overlays.real_runs import fits
from typed_nn.checker.project import Project

STATEMENTS = 36


def disagreements(program, path):
    """What is wrong, and for each assigned tensor whether its shape is known."""
    path.write_text(program.text, encoding="utf-8")
    report = Project().check(str(path), observe=True)
    wrong = [f"{one.span.line}: {one.text}" for one in report.failures]
    wrong += [f"{one.span.line}: {one.text}" for one in report.findings if one.code != "shape-unknown"]
    revealed = {
        f"{one.span.line}:{one.span.column + 1}": " | ".join(one.shapes)
        for one in report.observations
        if one.kind == "target"
    }
    loops = [node for node in ast.walk(ast.parse(program.text)) if isinstance(node, ast.For)]
    in_loops = {line for loop in loops for line in range(loop.lineno, loop.end_lineno + 1)}
    known = []
    for place, shapes in program.seen.items():
        claims = re.findall(r"Tensor\[([^\]]*)\]", revealed.get(place, ""))
        known.append(bool(claims) and not re.search(r"[?.]", "".join(claims)))
        # In a loop, the passes whose shapes are known are shown.
        enough = any if int(place.partition(":")[0]) in in_loops else all
        if claims and not enough(any(fits(claim, shape) for claim in claims) for shape in shapes):
            wrong.append(f"{place}: {revealed[place]}, but it is {sorted(shapes)}")
    return wrong, known


@pytest.mark.parametrize(
    "seeds",
    [
        range(12),
        *(pytest.param(range(at, at + 100), marks=pytest.mark.sweep) for at in range(100, 2100, 100)),
    ],
)
def test_correct_programs_agree_with_torch(seeds, tmp_path):
    all_known = []
    for seed in seeds:
        program = Program(seed, STATEMENTS)
        wrong, known = disagreements(program, tmp_path / "main.py")
        assert not wrong, f"seed {seed}: {wrong}\n{program.text}"
        all_known += known
    assert sum(all_known) > 0.6 * len(all_known)  # A checker that gave up would agree too.
