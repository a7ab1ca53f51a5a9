from xml.etree import ElementTree

import pytest

from typed_nn.checker.report import LayerRow, ModelSummary
from typed_nn.cli.diagram import draw
from typed_nn.cli.outline import outline

MODEL = """\
from torch import nn
from nowhere import Mystery

class Net(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(3, 8, 5), nn.ReLU(), nn.AdaptiveAvgPool2d(1))
        self.head = nn.Linear(8, classes)

    def forward(self, x):
        return self.head(self.features(x).flatten(1))

class Lookup(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(100, 4)

    def forward(self, tokens, scale):
        return self.table(tokens) * scale

def vague():
    return nn.Sequential(nn.Linear(4, 4), Mystery())
"""


@pytest.fixture
def summary(project):
    project.write("model.py", MODEL)
    return lambda target, *flags: project.run("summary", target, *flags)


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def svg_texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iterfind("{*}text")]


@pytest.mark.parametrize("shape", ["2,3,32,32", "[2, 3, 32, 32]", "2,3,32,32:torch.float32"])
def test_json(summary, shape):
    content = summary("model.py:Net(10)", "--input", shape, "--format", "json").json
    assert (content["output"], content["parameters"]) == ([2, 10], 608 + 90)
    assert [child["layer"] for child in content["model"]["children"]] == ["Sequential", "Linear[8, 10]"]


def test_the_table_gives_layers_and_the_sizes_that_fit(summary):
    ran = summary("model:Net(classes=10)", "--input", "b,3,h,w")
    assert ran.status == 0
    assert "\x1b" not in ran.out
    assert {
        "│ ├─ 0 Conv2d[3, 8, 5] [b, 8, h - 4, w - 4] 608",
        "└─ head Linear[8, 10] [b, 10] 90",
        "Parameters 698",
        "Inputs fit if h >= 5, w >= 5",
    } <= set(words(ran.out))


def test_one_input_for_each_argument(summary):
    ran = summary("model.py:Lookup()", "--input", "b,t:int64", "--input", "4", "--format", "json")
    assert (ran.json["output"], ran.json["parameters"]) == (["b", "t", 4], 400)


def test_an_input_that_does_not_fit_is_a_finding(summary):
    ran = summary("model.py:Net(10)", "--input", "2,4,32,32")
    assert ran.status == 1
    assert "error[shape]" in ran.out
    assert "--> model.py:Net(10)" in words(ran.out)
    assert "Inputs fit no" in words(ran.out)


def test_what_is_not_known_is_marked(summary):
    assert summary("model.py:vague()", "--input", "2,4", "--format", "json").json["parameters"] is None
    lines = words(summary("model.py:vague()", "--input", "2,4").out)
    assert {"Parameters unknown", "Inputs fit yes, as far as the model could be followed"} <= set(lines)


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["missing.py:Net()", "--input", "2"], "missing.py"),
        (["model.py:Nett(10)", "--input", "2"], "Nett"),
        (["model.py:Net(10)", "--input", "2:floaty"], "floaty"),
        (["model.py:Net(10)"], "--input"),
        (["model.py:Net(10)", "--input", "2,3,9,9", "--svg", "no/such/folder.svg"], "cannot write"),
    ],
)
def test_bad_requests(summary, argv, cause):
    ran = summary(*argv)
    assert ran.status == 2
    assert cause in ran.err


def test_svg(summary, project):
    assert summary("model.py:Net(10)", "--input", "b,3,32,32", "--svg", "net.svg").status == 0
    assert {"0 Conv2d[3, 8, 5]", "[b, 8, 28, 28]", "698"} <= set(
        svg_texts((project.root / "net.svg").read_bytes())
    )


def made_up(*children):
    root = LayerRow("", "Net", "Tensor[2]", 1, children)
    return ModelSummary(root, (2,), 1)


def test_names_are_escaped_in_the_svg():
    model = made_up(LayerRow('</text><a & "b">\x00', "層", "Tensor[2]", 1))
    texts = svg_texts(draw(outline(model, "m.py:Net('<x>')", [("2", None)], None)))
    assert {'</text><a & "b">\\x00 層', "m.py:Net('<x>')"} <= set(texts)


def test_only_layers_that_are_alike_throughout_are_folded():
    def block(name, inner):
        return LayerRow(name, "Block", "Tensor[2]", 5, (LayerRow("act", inner, "Tensor[2]", 0),))

    model = made_up(*(block(f"stage_{number}", "ReLU") for number in range(4)), block("4", "GELU"))
    rows = outline(model, "", [], None).root.children
    assert [(row.name, row.parameters_text) for row in rows] == [("stage_0..3", "4 x 5"), ("4", "5")]


def test_a_model_that_was_not_followed_is_not_said_to_fit():
    page = outline(ModelSummary(LayerRow("", "Net", "?", None), None, None), "", [("2", None)], None)
    assert dict(page.facts)["Inputs fit"].startswith("unknown")


def test_a_large_model_is_cut_to_a_page_unless_a_depth_is_given():
    leaves = tuple(LayerRow(str(number), "Linear", "Tensor[2]", number) for number in range(30))
    model = made_up(*(LayerRow(name, "Stage", "Tensor[2]", 435, leaves) for name in "ab"))
    assert not outline(model, "", [], None).root.children[0].children
    assert len(outline(model, "", [], 2).root.children[0].children) == 30


SUSPECT = """\
from torch import nn

class Twice(nn.Module):
    def forward(self, x):
        return x.softmax(-1).softmax(-1){comment}
"""


def test_suspect_code_still_runs_so_its_inputs_fit(project):
    project.write("twice.py", SUSPECT.format(comment=""))
    ran = project.run("summary", "twice.py:Twice()", "--input", "2,4")
    assert ran.status == 1
    assert {"Inputs fit yes", "= this is in Twice.forward (twice.py:5)"} <= set(words(ran.out))
    content = project.run("summary", "twice.py:Twice()", "--input", "2,4", "--format", "json").json
    assert content["output"] == [2, 4]
    assert {note["path"] for note in content["findings"][0]["notes"]} == {"twice.py:Twice()"}


def test_a_comment_on_suspect_code_counts(project):
    project.write("twice.py", SUSPECT.format(comment="  # type: ignore[shape-suspect]"))
    ran = project.run("summary", "twice.py:Twice()", "--input", "2,4")
    assert ran.status == 0
    assert "Inputs fit yes" in words(ran.out)
