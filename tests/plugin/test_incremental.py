"""A run from the cache, or in the daemon, says what a cold run says."""

import re

import pytest

from tests.cli.workspace import CONFIGURED

MAIN = "import torch\nfrom middle import features\n\ny = features(torch.zeros(2, 8)) @ torch.zeros(4, 5)\n"
MIDDLE = "from leaf import narrow\n\ndef features(x):\n    return narrow(x)\n"
LEAF = "def narrow(x):\n    return x[:, :{width}]\n"
IN_MAIN = [("main.py", 4, "shape")]


@pytest.fixture
def chain(blind):
    blind.write("main.py", MAIN)
    blind.write("middle.py", MIDDLE)
    blind.write("leaf.py", LEAF.format(width=4))
    return blind


@pytest.mark.parametrize("workers", [(), ("-n", "2")], ids=["serial", "parallel"])
def test_a_body_two_imports_away_changes(chain, workers):
    assert chain.mypy(*workers, "main.py").status == 0
    chain.write("leaf.py", LEAF.format(width=3))
    changed = chain.mypy(*workers, "main.py")
    assert changed.errors == IN_MAIN
    assert chain.mypy(*workers, "main.py") == changed
    chain.write("leaf.py", LEAF.format(width=4))
    assert chain.mypy(*workers, "main.py").status == 0


def test_an_edit_that_changes_no_finding_leaves_importers_alone(chain):
    chain.mypy("main.py")
    chain.write("leaf.py", "def narrow(x):\n    return x[:, 4:]\n")
    run = chain.mypy("--verbose", "main.py")
    assert re.findall(r"Scheduling SCC singleton \((\w+)\)", run.output) == ["leaf"]


def test_a_module_that_appears_is_seen(chain):
    (chain.folder / "leaf.py").unlink()
    assert chain.mypy("main.py").status == 0
    chain.write("leaf.py", LEAF.format(width=3))
    assert chain.mypy("main.py").errors == IN_MAIN


def test_a_config_or_a_run_changes(blind):
    blind.write("main.py", CONFIGURED)
    assert blind.mypy("main.py").status == 0
    blind.write("model.yaml", "width: 4")
    assert blind.mypy("main.py").errors == [("main.py", 6, "shape")]
    blind.write("model.yaml", "width: [")
    unparsed = blind.mypy("main.py")
    assert unparsed.status == 0 and "model.yaml does not parse" in unparsed.output
    blind.write("big.yaml", "width: 40")
    blind.configure('[tool.typed-nn]\nruns = ["main.py --config big.yaml"]')
    assert "40 is set at big.yaml:1" in blind.mypy("main.py").output
    (blind.folder / "big.yaml").unlink()
    assert "there is no file big.yaml" in blind.mypy("main.py").output


def test_damaged_reports_only_cost_time(chain):
    chain.mypy("main.py")
    stored = list((chain.cache / "typed_nn").iterdir())
    assert stored
    for file in stored:
        file.write_bytes(file.read_bytes()[:40])
    chain.write("leaf.py", LEAF.format(width=3))
    assert chain.mypy("main.py").errors == IN_MAIN


def test_many_files_are_checked_ahead_with_the_same_findings(chain):
    chain.write("leaf.py", LEAF.format(width=3))
    names = [f"main_{number:02}.py" for number in range(20)]
    for name in names:
        chain.write(name, MAIN)
    assert chain.mypy(*names).errors == [(name, 4, "shape") for name in names]


def test_a_comment_marks_code_as_deliberate_for_its_callers_too(blind):
    helper = "def flip(x):\n    return x.reshape(x.shape[::-1])"
    blind.write("helper.py", helper + "\n")
    blind.write("main.py", "import torch, helper\nhelper.flip(torch.ones(2, 3))\n")
    assert blind.mypy("main.py").errors == [("main.py", 2, "shape-suspect")]
    blind.write("helper.py", helper + "  # type: ignore[shape-suspect]\n")
    assert blind.mypy("main.py").errors == []


def test_a_mistake_in_another_file_is_told_once(blind):
    blind.write(
        "layers.py",
        """\
        from torch import nn

        class Head(nn.Module):
            def __init__(self, width):
                super().__init__()
                self.out = nn.Linear(64, 10)

            def forward(self, x):
                return self.out(x)

        def broken(x):
            return nn.Linear(64, 10)(nn.Linear(8, 128)(x))
        """,
    )
    blind.write(
        "main.py",
        """\
        import torch
        from layers import Head, broken

        def echo():
            broken(torch.zeros(2, 8))

        def own():
            Head(32)(torch.zeros(2, 32))
        """,
    )
    run = blind.mypy("main.py")
    assert run.errors == [("layers.py", 12, "shape"), ("main.py", 8, "shape")]
    assert "main.py:8: note: 64 is set at layers.py:6" in run.output


@pytest.fixture
def daemon(chain):
    yield lambda: chain.run("mypy.dmypy", "run", "--timeout", "120", "--", "--warn-unused-ignores", "main.py")
    chain.run("mypy.dmypy", "stop")


def test_the_daemon_keeps_up(chain, daemon):
    assert daemon().status == 0

    chain.write("leaf.py", LEAF.format(width=3))
    assert daemon().errors == IN_MAIN

    chain.write("extra.py", "")
    chain.write("middle.py", MIDDLE + "import extra\n")
    assert daemon().errors == IN_MAIN

    chain.write("middle.py", MIDDLE)
    assert daemon().errors == IN_MAIN

    chain.write("main.py", MAIN.rstrip() + "  # type: ignore[shape]\nreveal_type(torch.zeros(7))\n")
    ignored = daemon()
    assert [each.text for each in ignored.messages] == ['Revealed type is "Tensor[7]"']
    chain.write("middle.py", MIDDLE + "\n")
    assert daemon().messages == ignored.messages

    chain.write("main.py", MAIN)
    assert daemon().errors == IN_MAIN

    chain.write("leaf.py", LEAF.format(width=4))
    assert daemon().status == 0
