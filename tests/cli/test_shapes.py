from tests.cli.workspace import WRONG, notebook

MODEL = """\
import torch
from jaxtyping import Float
from kernels import flash

def halve(x: Float[torch.Tensor, "b h"]):
    pairs = x.view(x.shape[0], -1, 2)
    left, right = pairs.unbind(2)
    fast = flash(left)
    return torch.cat([left, right]).sum(1)
"""


def rows(ran):
    return [tuple(" ".join(side.split()) for side in line.split("│")) for line in ran.out.splitlines()]


def test_each_line_gets_its_shape(project):
    project.write("m.py", MODEL)
    ran = project.run("shapes", "m.py")
    assert ran.status == 0
    assert {
        ("1", "import torch"),
        ("5 x: [b, h]", 'def halve(x: Float[torch.Tensor, "b h"]):'),
        ("6 [b, h // 2, 2]", "pairs = x.view(x.shape[0], -1, 2)"),
        ("7 left: [b, h // 2]", "left, right = pairs.unbind(2)"),
        ("right: [b, h // 2]", ""),
        ("9 [2 * b]", "return torch.cat([left, right]).sum(1)"),
    } <= set(rows(ran))
    assert "; checked " in ran.out.splitlines()[-1]


def test_requirements_and_lost_shapes_are_explained_in_place(project):
    project.write("m.py", MODEL)
    source = [row[-1] for row in rows(project.run("shapes", "m.py"))]
    assert source[5].startswith("└─ halve requires")
    assert "% 2 == 0" in source[5]
    lost = source[source.index("fast = flash(left)") + 1]
    assert lost.startswith("└─ shape lost: ")
    assert "flash" in lost


def test_findings_are_shown_and_fail(project):
    project.write("m.py", WRONG)
    ran = project.run("shapes", "m.py")
    assert ran.status == 1
    assert rows(ran)[2][1].startswith("└─ error[shape]: ")


def test_a_notebook_is_shown_as_written(project):
    project.write("n.ipynb", notebook("%cd ..\nimport torch", "x = torch.zeros(2, 3)"))
    assert rows(project.run("shapes", "n.ipynb"))[:5] == [
        ("", "# cell 1"),
        ("1", "%cd .."),
        ("2", "import torch"),
        ("", "# cell 2"),
        ("1 [2, 3]", "x = torch.zeros(2, 3)"),
    ]


def test_what_cannot_be_shown(project):
    project.write("bad.py", "def (")
    for name, cause in {"bad.py": "cannot parse", "missing.py": "no such file", ".": "a folder"}.items():
        ran = project.run("shapes", name)
        assert ran.status == 2
        assert cause in ran.err


def test_a_merged_axis_is_spelled_out_where_it_is_merged(project):
    project.write("a.py", "import torch\nh, w = 2, 3\nx = torch.zeros(4, h, w).mT.flatten(1)\ny = x.relu()\n")
    assert project.run("shapes", "a.py").out.count("dim 1 is (w, h)") == 1
    shapes = project.run("shapes", "a.py", "--format", "json").json["shapes"]
    merged = [one["merged"] for one in shapes if one["kind"] == "target"]
    assert merged == [["dim 1 is (w, h)"]] * 2
