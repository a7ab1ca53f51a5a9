"""The checker's picture of layers, trees and the examples is the real one."""

from pathlib import Path

import pytest

from tests.library.layer_samples import ALL, for_each
from typed_nn import params
from typed_nn.checker.project import Project

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def project():
    return Project()


@for_each(ALL)
def test_the_checker_flattens_a_layer_in_torchs_order(sample, project, tmp_path):
    leaves = params.flatten(sample.build())
    count = sum(leaf.numel() for leaf in leaves)
    path = tmp_path / "program.py"
    path.write_text(
        "import torch\nfrom typed_nn import nn, params\n"
        f"layer = nn.{sample.name}(*{sample.args}, **{sample.kwargs})\n"
        f"params.replace(layer, [torch.zeros(shape) for shape in {[tuple(leaf.shape) for leaf in leaves]}])\n"
        f"params.from_vector(layer, torch.zeros({count}))\n"
        f"params.from_vector(layer, torch.zeros({count + 1}))\n"
    )
    assert [finding.span.line for finding in project.check(str(path)).findings] == [6]


@pytest.mark.parametrize("name", ["resnet.py", "pretrained_resnet.py", "train_mnist.py"])
def test_the_examples_get_no_finding(name, project):
    assert not project.check(str(EXAMPLES / name)).findings
