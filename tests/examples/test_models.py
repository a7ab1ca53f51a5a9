"""The four example models are proved for all sizes, pass `mypy --strict`, and run."""

import importlib
import re
import runpy
from pathlib import Path

import pytest
import torch

from tests.plugin.running import Workspace
from typed_nn import ShapeError
from typed_nn.checker.project import Project

EXAMPLES = Path(__file__).parents[2] / "examples"
MODELS = ["resnet", "unet", "vit", "gpt"]


def source(name):
    return (EXAMPLES / f"{name}.py").read_text(encoding="utf-8")


def check(folder, text):
    (folder / "main.py").write_text(text, encoding="utf-8")
    return Project(search_path=[str(EXAMPLES)]).check(str(folder / "main.py"), observe=True)


@pytest.mark.parametrize("name", MODELS)
def test_every_shape_is_known_without_an_example_input(name, tmp_path):
    report = check(tmp_path, source(name).partition('if __name__ == "__main__":')[0])
    assert not report.findings
    assert not report.failures
    shapes = [shape for observation in report.observations for shape in observation.shapes]
    assert len(shapes) > 20
    assert [shape for shape in shapes if "?" in shape or "..." in shape] == []


@pytest.mark.parametrize("name", MODELS)
def test_the_script_gets_no_finding_and_runs(name, tmp_path, capsys):
    assert not check(tmp_path, source(name)).findings
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert re.search(r": \(2, \d+", capsys.readouterr().out)


def test_all_pass_mypy_strict_with_no_ignore_and_no_cast(tmp_path, request):
    workspace = Workspace(tmp_path, request.config.cache.mkdir("mypy"), "strict = true")
    for name in MODELS:
        assert not re.search(r"type: ignore|\bcast\b|\bAny\b", source(name))
        workspace.write(f"{name}.py", source(name))
    run = workspace.mypy(".")
    assert run.status == 0, run.output


@pytest.mark.parametrize(
    ("name", "function", "claims"),
    [
        ("unet", "UNet.forward", ("H % 16 == 0", "W % 16 == 0")),
        ("gpt", "GPT.forward", ("T <= context",)),
        ("gpt", "CausalAttention.forward", ("D % Heads == 0",)),
        ("vit", "Attention.__init__", ("D % heads == 0",)),
    ],
)
def test_requirements_are_inferred(name, function, claims, tmp_path):
    inferred = {one[1]: one[2] for one in check(tmp_path, source(name)).requirements}
    assert inferred[function][: len(claims)] == claims


def test_the_unet_rejects_a_height_of_100_at_the_call(tmp_path):
    text = "import torch\nfrom unet import UNet\nmodel = UNet(3, 5)\nmodel(torch.ones(1, 3, 100, 64))\n"
    (finding,) = check(tmp_path, text).findings
    assert (finding.span.line, finding.text) == (4, "model (UNet) requires H % 16 == 0, but gets H = 100")
    assert finding.notes[0].text == "H = 96 and 112 fit"


def test_the_unet_runs_on_just_the_sizes_that_the_checker_allows(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    model = importlib.import_module("unet").UNet(1, 2, width=2).eval()
    for height in range(14, 50):
        if height % 16:
            with pytest.raises(ShapeError):
                model(torch.ones(1, 1, height, 16))
        else:
            assert model(torch.ones(1, 1, height, 16)).shape == (1, 2, height, 16)
