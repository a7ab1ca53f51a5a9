"""Runs and models, as the command line and the settings name them."""

import json
import os
import subprocess
import sys

import pytest

from tests.cli.workspace import COMMAND, CONFIGURED

MODEL = """from torch import nn
class Net(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.conv, self.fc = nn.Conv2d(3, 4, 3), nn.Linear(width, 2)
    def forward(self, x):
        y = self.conv(x).flatten(1)
        return self.fc(y)
def plain():
    return nn.Sequential(nn.Linear(4, 2))
"""


@pytest.fixture
def configured(project):
    project.write("train.py", CONFIGURED)
    project.write("model.yaml", "width: 3")
    project.write("big.yaml", "name: big\nwidth: 40")
    return project


def test_a_run_is_added_to_the_default_one(configured):
    assert configured.check().status == 0
    ran = configured.check("--run", "train.py --config big.yaml", "--run", "train.py --config=model.yaml")
    assert ran.places == ["train.py:6"]
    assert "40 is set at big.yaml:2" in ran.out
    assert "this is in the run `train.py --config big.yaml`" in ran.out
    configured.write("model.yaml", "width: 4")
    configured.write("big.yaml", "width: 3")
    assert "`python train.py`" in configured.check("--run", "train.py --config big.yaml").out


def test_the_runs_of_the_settings_replace_the_default_one(configured, monkeypatch):
    configured.write("model.yaml", "width: 4")
    configured.write("conf/small.yaml", "width: 3")
    configured.configure('runs = ["train.py --config conf/small.yaml"]')
    assert configured.check().status == 0
    monkeypatch.chdir("conf")
    assert configured.check("..").status == 0


@pytest.mark.parametrize("file", ["pkg/train.py", "src/pkg/train.py", "pkg/train/__main__.py"])
def test_a_module_is_run_by_its_name_and_checked_though_no_path_holds_it(project, file):
    project.write(file, CONFIGURED)
    project.write("other.py")
    project.write("big.yaml", "width: 40")
    assert project.check("other.py", "--run", "-m pkg.train --config big.yaml").places == [f"{file}:6"]


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ("trian.py", "names trian.py, which is not found"),
        ("-m no.such", "names no.such, which is not found"),
        ("torchrun train.py", "must start with a Python file"),
        ("", "must start with a Python file"),
        ("train.py 'a", "no closing quotation"),
        ("train.py --confg big.yaml", "it has no option --confg"),
        ("train.py big.yaml", "it takes no argument big.yaml"),
        ("train.py --config", "expected one argument"),
        ("train.py --config bog.yaml", "there is no file bog.yaml"),
    ],
)
def test_a_run_that_cannot_start_is_an_error(configured, run, cause):
    ran = configured.check("--run", run)
    assert ran.status == 2 and cause in ran.out + ran.err
    configured.configure(f"runs = {json.dumps([run])}")
    for ran in (configured.check(), configured.run("shapes", "train.py")):
        assert ran.status == 2 and cause in ran.out + ran.err


def test_arguments_that_nothing_reads_are_named(project):
    project.write("train.py", "import fire, torch\nfire.Fire()\ntorch.ones(2)")
    ran = project.check("--run", "train.py --width 3", "--format", "json")
    assert ran.status == 0
    assert "reads the arguments of the run `train.py --width 3`" in ran.json["notices"][0]["message"]


def test_a_run_does_not_reach_the_next_file(project):
    project.write("options.py", "import sys\nWIDTH = int(sys.argv[1]) if len(sys.argv) > 1 else 3")
    for name in "abc":
        project.write(f"{name}.py", "import torch, options\ntorch.ones(options.WIDTH).view(3)")
    assert project.check("-j", "1", "--run", "b.py 4").places == ["b.py:2"]


def test_a_model_of_the_settings_is_called(project):
    project.write("model.py", MODEL)
    project.configure('models = [{ build = "model.py:Net(144)", input = ["b,3,8,8"] }]')
    assert project.check().status == 0
    assert "[b, 144]" in project.run("shapes", "model.py").out
    project.configure(
        'models = [{ build = "model:Net(100)", input = ["b,3,8,8"] },',
        '{ build = "model.py:plain", input = ["2,5"] }]',
    )
    ran = project.check()
    assert ran.places == ["model.py:8", "model.py:9"]
    assert "100 is set in pyproject.toml" in ran.out and "this is in the model `model:Net(100)`" in ran.out


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('"model.py:Net(1)"', "must be a list of tables"),
        ('{ build = "model.py:Net(1)", inputs = ["2"] }', "must be a list of tables"),
        ('{ build = "Net(1)", input = ["2"] }', "must read like"),
        ('{ build = "modle.py:Net(1)", input = ["2"] }', "names modle.py, which is not found"),
        ('{ build = "model.py:Nte(1)", input = ["2"] }', "`Nte` is not defined"),
        ('{ build = "model.py:Net(1", input = ["2"] }', "cannot parse"),
        ('{ build = "model.py:Net()", input = ["2"] }', "do not suit"),
        ('{ build = "model.py:Net(1)", input = ["2:flaot"] }', "not one of torch's element types"),
    ],
)
def test_a_model_that_cannot_be_built_is_an_error(project, entry, cause):
    project.write("model.py", MODEL)
    project.configure(f"models = [{entry}]")
    ran = project.check()
    assert ran.status == 2 and cause in ran.out + ran.err


def test_shapes_shows_a_run_that_starts_in_another_file(project):
    project.write("model.py", MODEL)
    project.write(
        "train.py", "import sys, torch, model\nmodel.Net(144)(torch.ones(int(sys.argv[1]), 3, 8, 8))"
    )
    shapes = project.run("shapes", "model.py", "--format", "json", "--run", "train.py 5").json["shapes"]
    (found,) = (one for one in shapes if (one["line"], one["kind"]) == (7, "target"))
    assert (found["column"], found["shapes"], found["lost"]) == (9, ["Tensor[5, 144]"], None)


def test_the_cache_sees_a_config_change_go_and_come(configured):
    def places():
        assert configured.check() == configured.check("--no-cache")
        return configured.check().places

    assert places() == []
    configured.write("model.yaml", "width: 4")
    assert places() == ["train.py:6"]
    (configured.root / "model.yaml").unlink()
    assert places() == []
    configured.write("model.yaml", "width: [")
    assert places() == [] and "model.yaml does not parse" in configured.check().out
    configured.write("model.yaml", "width: 5")
    assert places() == ["train.py:6"]


def test_the_cache_sees_a_folder_change(project):
    project.write("train.py", "import os, torch\ntorch.ones(len(os.listdir('data'))).view(1)")
    project.write("data/a.txt")
    assert project.check().places == project.check().places == []
    project.write("data/b.txt")
    assert project.check().places == ["train.py:2"]


def test_a_name_that_fits_two_files_is_unknown(project):
    project.write("scripts/train.py", CONFIGURED)
    project.write("model.yaml", "width: 4")
    assert project.check().places == ["scripts/train.py:6"]
    project.write("scripts/model.yaml", "width: 5")
    assert project.check().places == []
    assert "4 is set at" in project.check("--run", "scripts/train.py").out


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# größe\r\nwidth: 4\r\n".encode(),
        "# größe\rwidth: 4".encode("latin-1"),
        b"---\nwidth:   4   # wide\n...\n",
    ],
)
def test_a_config_as_people_save_it(configured, content):
    configured.write("model.yaml", content)
    assert "4 is set at model.yaml:2" in configured.check().out


def test_nothing_outside_the_project_is_read(configured):
    outside = configured.write("../outside.yaml", "width: 4")
    (configured.root / "link.yaml").symlink_to(outside)
    os.mkfifo(configured.root / "pipe.yaml")
    for name in ("../outside.yaml", f"'{outside}'", "link.yaml"):
        assert configured.check("--run", f"train.py --config {name}").status == 0
    configured.write("train.py", CONFIGURED.replace("model.yaml", "pipe.yaml"))
    assert configured.check().status == 0


def _levels(line):
    return "width: 4\na0: &a0 {x: 1, y: 2}\n" + "".join(line.format(n=n, m=n - 1) for n in range(1, 60))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")
@pytest.mark.parametrize(
    "content",
    [
        lambda: _levels("a{n}: &a{n} [*a{m}, *a{m}, *a{m}]\n"),
        lambda: _levels("a{n}: &a{n} {{<<: [*a{m}, *a{m}, *a{m}]}}\n"),
        lambda: "width: 4\nloop: &loop [*loop]",
        lambda: "width: 4\ndeep: " + "[" * 100_000,
        lambda: "width: 4\n" + "key: value\n" * 1_000_000,
    ],
    ids=["aliases", "merges", "a circle", "deep", "huge"],
)
def test_a_vast_config_is_passed_over(configured, content):
    resource = pytest.importorskip("resource")
    configured.write("model.yaml", content())
    done = subprocess.run(
        [*COMMAND, "check", "train.py"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "model.yaml is " in done.stdout and "its values are unknown" in done.stdout


def test_a_folder_that_only_holds_projects_is_not_one(configured, monkeypatch):
    configured.write("../outside.yaml", "width: 4")
    monkeypatch.chdir("..")
    assert configured.check("--run", "'my project/train.py' --config outside.yaml").status == 0
    assert configured.check("--run", "'my project/train.py' --config 'my project/big.yaml'").status == 1


def test_shapes_of_one_file_names_a_refused_run_of_another(configured):
    configured.write("model.py", MODEL)
    ran = configured.run("shapes", "model.py", "--run", "train.py --wide")
    assert ran.status == 2 and "it has no option --wide" in ran.err
