from pathlib import Path

import pytest

from tests.checker.expectations import mismatches, programs_in

PROGRAMS = [
    pytest.param(program.files, id=f"{page.stem}: {program.heading}")
    for page in sorted((Path(__file__).parent / "programs").glob("*.md"))
    for program in programs_in(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("files", PROGRAMS)
def test_program(files, tmp_path):
    problems = mismatches(files, tmp_path)
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize(
    "code",
    [
        "torch.ones(2) + torch.ones(3)",
        "torch.ones(2)  # error: [shape]",
        "torch.ones(2) + torch.ones(3)  # error: [shape-dtype]",
        "x = torch.ones(2)  # shape: [3]",
        "x = torch.ones(2)",
        "# known: 0\nx = torch.ones(2)",
        "# known: 2\nx = torch.ones(2)",
        "x = torch.load('x')  # shape: [...]",
    ],
)
def test_a_wrong_expectation_fails(code, tmp_path):
    assert mismatches({"main.py": code}, tmp_path)
