"""The scripts in benchmarks/planting, on a repository of one model."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "benchmarks" / "planting"
MODEL = """\
import torch
from torch import nn

first = nn.Linear(4, 8)
second = nn.Linear(8, 3)
second(first(torch.rand(5, 4)))


def never_called():
    return nn.Linear(2, 2)
"""


def run(script, table, folder):
    (folder / "input.tsv").write_text(table, encoding="utf-8")
    command = [sys.executable, SCRIPTS / script, folder / "input.tsv", folder]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="planting forks a process that has loaded torch")
def test_only_edits_that_torch_rejects_are_planted_and_scored(tmp_path):
    script = tmp_path / "tiny" / "train.py"
    script.parent.mkdir()
    script.write_text(MODEL, encoding="utf-8")

    table = run("plant.py", "someone/tiny@0\ttrain.py\n", tmp_path).stdout
    edits = sorted((row[3], row[6]) for row in (line.split("\t") for line in table.splitlines()))
    assert edits == [("4", "16"), ("4", "8"), ("5", "16"), ("6", "8")]
    assert "caught 4 of 4 (100%); unplanted findings: 0" in run("score.py", table, tmp_path).stdout
    assert script.read_text(encoding="utf-8") == MODEL

    script.write_text(f"\n{MODEL}", encoding="utf-8")
    assert "is not as in someone/tiny@0" in run("score.py", table, tmp_path).stderr
