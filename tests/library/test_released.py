"""What users stored with a release, or wrote against it, still works."""

from importlib import import_module
from pathlib import Path

import pytest
import torch

from tests.library.layer_samples import assert_same
from tests.library.released import weights
from typed_nn import ShapeError, params


@pytest.fixture(scope="module")
def stored():
    return torch.load(Path(__file__).with_name("released") / "model.pt", weights_only=False)


def test_pickled_modules_give_the_outputs_that_they_gave(stored):
    assert len(stored) > 20
    for module, inputs, output in stored:
        torch.testing.assert_close(module(*inputs), output)


def test_a_pickled_model_is_still_guarded(stored):
    net, _, _ = stored[-1]
    with pytest.raises(ShapeError):
        net(torch.zeros(2, 1, 7, 7))


@pytest.mark.filterwarnings("error")
def test_weights_of_version_1_load_whole():
    loaded = params.load(weights.template(), Path(weights.__file__).with_suffix(".safetensors"))
    assert_same(weights.tensors(loaded), weights.tensors(weights.stored()))
    assert loaded["words"][0].weight is loaded["words"][1].weight
    assert (loaded["step"], loaded["name"]) == (0, "a template")


@pytest.mark.parametrize(
    "name",
    [
        "typed_nn.checker.project.Project",
        "typed_nn.checker.report.Report",
        "typed_nn.cli.main",
        "typed_nn.guards.pytest_plugin.pytest_addoption",
        "typed_nn.mypy.plugin",
        "typed_nn.mypy_plugin.plugin.ShapePlugin",
    ],
)
def test_an_entry_point_keeps_its_name(name):
    module, _, member = name.rpartition(".")
    assert callable(getattr(import_module(module), member))
