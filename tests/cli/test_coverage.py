"""The figure, the root causes, and that each remedy does what it says."""

import pytest

HEAD = "import argparse, torch, typed_nn, vendor\nimport torch.nn.functional as F\nfrom torch import nn\n"
STACK = f"""{HEAD}
class Stack(nn.Module):
    def __init__(self, first, second):
        super().__init__()
        self.first, self.second = first, second

    def forward(self, x):
        y = self.first(x)
        return self.second(y.flatten(1)).softmax(-1)
"""
CALLER = (
    f"{HEAD}from model import Stack\nStack(nn.Conv2d(3, 4, 1), nn.Linear(16, 2))(torch.ones(5, 3, 2, 2))\n"
)


def figure(project, *argv):
    coverage = project.check("--format", "json", *argv).json["coverage"]
    return coverage["known"], coverage["operations"]


def remedies(project):
    return project.check("--format", "json", "--explain").json["coverage"]["remedies"]


@pytest.mark.parametrize(
    ("code", "known", "operations"),
    [
        ("for x, y in vendor.data():\n    out = vendor.model(x.flatten(1))\n    F.nll_loss(out, y)", 0, 3),
        ("n = vendor.count()\nprint(n + 1, [n][0], str(n).split(), list(zip([n], [n])))", 0, 0),
        ("x = torch.ones(2)\nx += 1\nx[0] = 1\nx > 0\nlist(zip([x], [x]))", 4, 4),
        ("x = torch.ones(2)\nif vendor.is_on():\n    x + x", 1, 2),
        ("x = torch.ones(2)\ntry:\n    x + x\nexcept RuntimeError:\n    pass", 1, 2),
        ("x = torch.ones(2)\nif False:\n    y = x.view(2, 1)\n    y @ y", 1, 3),
        ("x = torch.ones(len(vendor.rows), 4).to(vendor.device)\nnn.Linear(4, 2)(x).relu()", 4, 4),
        ("x = torch.ones(2, len(vendor.rows))\nnn.Linear(4, 2)(x)", 1, 2),
        ("torch.ones(2) * vendor.scale", 1, 2),
    ],
)
def test_what_counts(project, code, known, operations):
    project.write("m.py", f"{HEAD}{code}\n")
    assert figure(project) == (known, operations)


def test_a_caller_in_another_file_gives_credit(project):
    project.write("model.py", STACK)
    project.write("train.py", CALLER)
    assert figure(project, "model.py") == (0, 4)
    files = project.check("--format", "json").json["coverage"]["files"]
    assert [(one["path"], one["percent"]) for one in files] == [("model.py", 100), ("train.py", 100)]


def test_the_cache_the_workers_and_the_order_change_nothing(project):
    project.write("model.py", STACK)
    project.write("train.py", CALLER.replace("nn.Linear(16, 2)", "vendor.head"))
    ways = [["--no-cache"], ["--no-cache", "-j2"], ["--no-cache", "train.py", "model.py"], [], []]
    first, *others = (project.check("--format", "json", "--explain", *way).json for way in ways)
    assert first["coverage"]["remedies"]
    assert others == [first] * 4


def test_a_caller_that_is_switched_off_gives_no_credit(project):
    project.write("model.py", STACK)
    project.write("train.py", f"# mypy: ignore-errors\n{CALLER}")
    assert figure(project) == (0, 4)


def test_a_models_entry_mends_layers_that_are_handed_in(project):
    project.write("model.py", STACK)
    (advice,) = remedies(project)
    line = advice["remedy"].splitlines()[1].replace("<shape of x>", "b,3,2,2")
    project.configure(line.replace("<value>", "nn.Conv2d(3, 4, 1)", 1).replace("<value>", "nn.Linear(16, 2)"))
    assert (advice["operations"], figure(project)) == (4, (4, 4))


def test_a_models_entry_spells_out_a_config(project):
    project.write(
        "model.py",
        "from torch import nn\n"
        "class Net(nn.Module):\n"
        "    def __init__(self, config):\n"
        "        super().__init__()\n"
        "        self.fc = getattr(nn, config.kind)(config.width, 2)\n"
        "    def forward(self, x):\n"
        "        return self.fc(x).relu()\n",
    )
    line = remedies(project)[0]["remedy"].splitlines()[1].replace("<shape of x>", "b,4")
    project.configure(line.replace("kind=<value>", "kind='Linear'").replace("width=<value>", "width=4"))
    assert figure(project) == (2, 2)


def test_a_models_entry_is_not_taken_to_stay_on_the_cpu(project):
    project.write("model.py", STACK.replace("self.first(x)", "self.first(x.cuda())"))
    project.configure('models = [{ build = "model.py:Stack(nn.Linear(3, 3), nn.ReLU())", input = ["b,3"] }]')
    assert (project.check().status, figure(project)) == (0, (5, 5))


def test_a_cause_names_the_settings_that_lead_to_it(project):
    project.write(
        "model.py", STACK.replace("y = self.first(x)", "y = self.first(x) if self.second == 'a' else x")
    )
    assert any(one["message"].endswith("; needs second == 'a'") for one in remedies(project)[0]["causes"])


def test_a_run_mends_required_options_and_the_files_that_wait_for_them(project):
    project.write("model.py", STACK)
    project.write(
        "train.py",
        f"{HEAD}import model\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--model', required=True)\nparser.add_argument('width', type=int)\n"
        "args = parser.parse_args()\n"
        "net = getattr(model, args.model)(nn.ReLU(), nn.Linear(args.width, 2))\n"
        "out = net(torch.ones(5, args.width))\n",
    )
    (advice,) = remedies(project)
    line = advice["remedy"].splitlines()[1]
    assert line == 'runs = ["train.py --model <value> <width>"]'
    project.configure(line.replace("<value>", "Stack").replace("<width>", "4"))
    assert figure(project) == (6, 6)


def test_a_stub_mends_all_that_is_lost_to_one_package(project):
    project.write("m.py", f"{HEAD}x = vendor.load()\ny = x.flatten(1)\nF.relu(y) + vendor.bias()\n")
    (advice,) = remedies(project)
    assert advice["remedy"].startswith("install `vendor`")
    assert (advice["causes"][0]["line"], advice["causes"][0]["message"]) == (4, "no rule for `vendor.load`")
    project.configure(advice["remedy"].splitlines()[1])
    project.write(
        "shape_stubs/vendor/__init__.pyi",
        "import torch\ndef load():\n    return torch.ones(2, 3, 4)\ndef bias():\n    return torch.ones(12)\n",
    )
    assert remedies(project) == []


def test_a_size_that_a_loop_loses_is_traced_through_later_operations(project):
    code = "x = torch.ones(2, 2)\nfor _ in vendor.steps():\n    x = x.repeat(2, 3)\n{}y = x.relu()\ny @ y\n"
    project.write("m.py", HEAD + code.format(""))
    (advice,) = remedies(project)
    assert [(one["line"], one["message"]) for one in advice["causes"]] == [(6, "it changes in a loop")]
    assert "m.py:7" in advice["remedy"]
    project.write("m.py", HEAD + code.format("x = typed_nn.assert_shape(x, '8 8')\n"))
    assert remedies(project) == []


@pytest.mark.parametrize("format_name", ["text", "pretty", "github", "sarif"])
def test_each_format_explains_only_when_asked(project, format_name):
    project.write("model.py", STACK)
    plain, explained = (project.check("--format", format_name, *flag) for flag in ([], ["--explain"]))
    assert "1. 4 of 4 operations: give `Stack` a caller" in explained.out + explained.err
    assert "caller" not in plain.out + plain.err


def test_the_listing_tells_each_cause_once(project):
    project.write("m.py", f"{HEAD}x = vendor.load()\n" + "x = F.relu(x)\n" * 5)
    remarks = [line for line in project.run("shapes", "m.py").out.splitlines() if "shape lost" in line]
    assert len(remarks) == 1
    assert "no rule for `vendor.load`" in remarks[0]
