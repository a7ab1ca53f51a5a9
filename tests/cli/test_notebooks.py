import ast
import random
import re
import warnings

import pytest

from tests.cli.workspace import CORRECT, MISTAKE, notebook
from typed_nn.checker.source.parsing import SourceError
from typed_nn.workspace import cells, magics
from typed_nn.workspace.notebooks import read_notebook

# Cells that IPython accepts, and their Python.
ACCEPTED = [
    ("%matplotlib inline\n!echo it's (\nx = 1", "pass\npass\nx = 1"),
    ("for i in r:\n    !rm {i}\n    %cd ..\nx = 1", "for i in r:\n    pass\n    pass\nx = 1"),
    ("!pip install a \\\n  b c\nx = 1", "pass\nx = 1"),
    ("!echo '''\nx = 1", "pass\nx = 1"),
    ("torch.cat?\n??torch.cat\nxs[0]?\nnp.*load*?\n%run?\n%%time?", "pass\n" * 6),
    *(
        (line, "pass")
        for line in ("pip install torch", "pip -q install x", "cd ..", "\n  rm -rf d", "cat a.txt")
    ),
    ("ls = 1\nls if ls else 2", "ls = 1\nls if ls else 2"),
    ("run(a) - time", "run(a) - time"),
    ("files = !ls\na, b = %sx ls", "files = get_ipython()\na, b = get_ipython()"),
    ('d["a=b"] = !ls\nf(a=1,\n  b=2).c=!ls', 'd["a=b"] = get_ipython()\nf(a=1, b=2).c = get_ipython()'),
    ("%time y = f(x)", "y = f(x)"),
    ("time y = f(x)", "y = f(x)"),
    ("y = %time f(x, \\\n  z)", "y = f(x, z)"),
    ("%time for i in r: f(i)", "for i in r: f(i)"),
    ("%prun -s cumulative -q y = f(x)", "y = f(x)"),
    ("%timeit -n 10 -r3 f(x)", "while get_ipython(): __timed__ = f(x)"),
    ("%%timeit -n 1\nf(x)\n!ls", "while get_ipython():\n __timed__ = f(x)\n pass"),
    ("%%time\ny = f(x)", "pass\ny = f(x)"),
    ("%%capture out\n%%time\n  y = f(x)", "out = get_ipython()\npass\ny = f(x)"),
    ("%%capture\npip install x", "pass\npass"),
    ("\n%%bash\nfor f in *; do echo $f; done", "pass"),
    ("%%bash --out text\nls", "text = get_ipython()"),
    ("%store -r a b\n%store a", "a = get_ipython(); b = get_ipython(); pass"),
    ("x = (a\n  % b\n  != c)", "x = a % b != c"),
    ("x = a \\\n  % b", "x = a % b"),
    ('s = """\n!keep\n%this\n>>> too\n"""', 's = "\\n!keep\\n%this\\n>>> too\\n"'),
    ("x = 1  # why?\ny = '= !a?'", "x = 1\ny = '= !a?'"),
    ("  x = 1\n  y = 2", "x = 1\ny = 2"),
    (">>> for i in r:\n...     f(i)\n>>> !ls", "for i in r: f(i)\npass"),
    ("# From the docs\n>>> x = 1", "x = 1"),
    ("In [1]: if a:\n   ...:     x = 1", "if a: x = 1"),
    ("%cd a\r\nx = 1\r\n", "pass\nx = 1"),
    ("await f()", "await f()"),
]
# Cells that it refuses, and the line at fault.
REFUSED = [
    ("y = 2\ndef", 2),
    ("x = (1,\n2", 1),
    ('x = """', 1),
    ("x = 1 \\", 1),
    ("for i in r:", 1),
    ("x = 1\n  y = 2", 2),
    ("x = 1\npip install x", 2),
    ("if a: !ls", 1),
    ("x += !ls", 1),
    ("f(x)?", 1),
    ("x = 1\nreturn x", 2),
    ("\n%%time\nx = 1\ndef", 4),
    ("Epoch: 1 cost time: 30.09", 1),
]


@pytest.mark.parametrize(("cell", "python"), [*ACCEPTED, ("  x = 1\ny = 2", "x = 1\ny = 2")])
def test_magics_are_passed_over_and_python_is_kept(project, cell, python):
    program = read_notebook(project.write("n.ipynb", notebook(cell))).program
    assert ast.dump(ast.parse(program)) == ast.dump(ast.parse(python))


def test_each_refused_cell_is_named_and_the_rest_is_checked(project):
    refused = [cell for cell, _ in REFUSED]
    project.write("n.ipynb", notebook(f"import torch\n{MISTAKE}", *refused, f"x = 1\n{MISTAKE}"))
    ran = project.check()
    assert (ran.status, ran.places) == (2, ["n.ipynb:cell 1:2", f"n.ipynb:cell {len(refused) + 2}:2"])
    named = re.findall(r"n.ipynb:cell (\d+):(\d+): error: cannot parse: .*; this cell is skipped\n", ran.err)
    assert named == [(str(number), str(line)) for number, (_, line) in enumerate(REFUSED, 2)]
    assert project.check() == ran


def test_skipped_cells_at_the_end_cost_the_definitions_nothing(project):
    definition = "import torch\nWIDTH = 2\ndef unused():\n    return torch.ones(WIDTH).view(7)"
    project.write("n.ipynb", notebook(definition, "Some output: 1 2", "More of it: 3 4"))
    assert project.check().places == ["n.ipynb:cell 1:4"]


@pytest.mark.parametrize(
    "cell",
    [
        "  y = {}",
        ">>> é = {}",
        "In [7]: {}",
        "%time y = {}",
        "y = %time {}",
        "time {}",
        "%timeit -n1 {}",
        "%%timeit\n{}",
    ],
)
def test_columns_are_those_of_the_cell_as_written(project, cell):
    project.write("n.ipynb", notebook("import torch", cell.format(MISTAKE)))
    (finding,) = project.check("--format", "json").json["findings"]
    line = cell.format(MISTAKE).split("\n")[finding["line"] - 1]
    assert line[finding["column"] - 1 : finding["end_column"] - 1] == MISTAKE


LIBRARY = """import torch
WIDTH = STARRED = 2
table = torch.ones(2)
class Settings:
    depth = 2
def imported(): return torch.ones(2)
"""
BOUND = """import torch, library
from torch import nn, ones
from library import *
from library import imported
size, sizes, tensor, layer = 2, [2], torch.ones(2), nn.Linear(2, 2)
def function(): return torch.ones(2)
class Net(nn.Module):
    def __init__(self):
        super(Net, self).__init__()
        self.weight = torch.ones(2)
"""
USES = [
    *("torch.ones(size)", "torch.ones(sizes)", "tensor", "layer.bias", "function()", "Net().weight"),
    *("imported()", "torch.ones(STARRED)", "torch.ones(library.WIDTH)", "library.table"),
    "torch.ones(library.Settings.depth)",
]


def failing_uses(project, between):
    """Each use fails as long as what it reads is known. The last one reads nothing of the notebook's."""
    uses = [*USES, "nn.ReLU()(ones(2))"]
    project.write("library.py", LIBRARY)
    project.write("n.ipynb", notebook(BOUND, between, "".join(f"{use}.view(7)\n" for use in uses)))
    findings = project.check("n.ipynb", "--format", "json").json["findings"]
    assert {finding["cell"] for finding in findings} == {3}
    return [uses[finding["line"] - 1] for finding in findings][:-1]


@pytest.mark.parametrize(
    "between",
    [
        "%run setup.py",
        "run -i setup",
        "%store -r",
        "store -r",
        "if True:\n  %time %run a.py",
        "%%cython\nx",
        "def",
    ],
)
def test_names_are_unknown_after_code_that_is_skipped(project, between):
    assert failing_uses(project, between) == []


@pytest.mark.parametrize(
    ("between", "unknown"),
    [
        ("!ls\n%matplotlib inline\n%store size\n%timeit layer(tensor)", []),
        ("%%bash\nsize=7", []),
        ("%%writefile tensor.py\nsize = 7", []),
        ("%store -r size", ["torch.ones(size)"]),
        ("%%capture tensor\npass", ["tensor"]),
        ("%R -o size -i torch", ["torch.ones(size)"]),
        ("alias = tensor\n%memit alias.resize_(7)", ["tensor"]),
        ("def grow(): sizes[0] = 7\n%lprun -f grow grow()", ["torch.ones(sizes)"]),
    ],
)
def test_other_magics_cost_only_what_they_may_change(project, between, unknown):
    assert failing_uses(project, between) == [use for use in USES if use not in unknown]


@pytest.mark.parametrize(
    ("magic", "use"),
    [
        ("%env WIDTH=7", "torch.ones(int(os.environ.get('WIDTH', 2))).view(7)"),
        ("%run a.py", "torch.ones(int(os.environ.get('WIDTH', 2))).view(7)"),
        ("%run a.py", "torch.ones(json.load(open('width.json'))).view(7)"),
        ("%run a.py", "torch.ones(2, 2) @ torch.ones(2, 2, dtype=torch.float64)"),
        ("%timeit -n1 -r1 x.resize_(7)", "x.view(7)"),
    ],
)
def test_a_magic_may_change_more_than_names(project, magic, use):
    project.write("width.json", "2")
    for between, status in (("pass", 1), (magic, 0)):
        project.write("n.ipynb", notebook("import json, os, torch\nx = torch.ones(2)", between, use))
        assert project.check().status == status


@pytest.mark.parametrize("cell", ["%timeit x.view(-1)", "%%timeit\nx.view(-1)", "%time x.view(-1)"])
def test_a_result_that_is_timed_is_not_taken_for_dropped(project, cell):
    project.write("n.ipynb", notebook("import torch\nx = torch.ones(2, 3)", cell, "y = x + 1"))
    assert project.check().out.startswith("No errors in 1 file; checked 100% of 3 ")


def test_each_line_of_a_cell_is_read_once(monkeypatch):
    read = []
    next_statement = cells._next_statement

    def counted(text, start):
        magic_at, end = next_statement(text, start)
        read.append(end - start)
        return magic_at, end

    monkeypatch.setattr(cells, "_next_statement", counted)
    written = ["x = [a", *["% b, a"] * 3000, "]", *["%cd a"] * 3000]
    assert [line.python for line in cells.translate(written)] == [*written[:3002], *["pass"] * 3000]
    assert sum(read) == len("\n".join(written)) + 1


@pytest.mark.sweep
def test_ipython_accepts_the_same_cells(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = pytest.importorskip("IPython").InteractiveShell.instance()
    assert set(shell.magics_manager.magics["line"]) <= magics.NAMES

    def ipython_accepts(cell):
        try:
            with warnings.catch_warnings(action="ignore"):
                python = shell.transform_cell(cell)
                compile(python, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except SyntaxError:
            return False
        if python.startswith("get_ipython().run_cell_magic"):
            name, _, body = (argument.value for argument in ast.parse(python).body[0].value.args)
            return name not in ("time", "timeit", "capture", "prun") or ipython_accepts(body)
        return True

    def we_accept(cell):
        try:
            return bool(cells.translate(cell.splitlines()))
        except SourceError:
            return False

    assert [cell for cell, _ in ACCEPTED if not ipython_accepts(cell)] == []
    assert [cell for cell, _ in REFUSED if ipython_accepts(cell)] == []
    lines = [line for cell, _ in (*ACCEPTED, *REFUSED) for line in cell.splitlines() if line]
    choose = random.Random(0)
    mixed = ["\n".join(choose.choices(lines, k=choose.randint(1, 4))) for _ in range(20_000)]
    # IPython drops all that stands before a `?`, even an open bracket, and takes two kinds of prompt at once.
    mixed = [
        cell
        for cell in mixed
        if not ("?" in cell and "(" in cell) and not (">>>" in cell and re.search(r"(\.\.|\]):", cell))
    ]
    verdicts = [(cell, ipython_accepts(cell), we_accept(cell)) for cell in mixed]
    assert [cell for cell, theirs, ours in verdicts if theirs and not ours] == []
    # We also accept what only earlier releases do: a first line that alone is indented.
    assert [cell for cell, theirs, ours in verdicts if ours and not theirs and "\n " not in f"\n{cell}"] == []


def test_cells_are_one_program_and_findings_are_given_by_cell(project):
    cells = ["%pip install torch\nimport torch", ("markdown", "Text"), "x = torch.zeros(2, 3)", "\nx.view(7)"]
    project.write("n.ipynb", "\ufeff" + notebook(*cells).replace("\n", "\r\n"))
    for _ in ("cold", "cached"):
        assert project.check().places == ["n.ipynb:cell 4:2"]


def test_a_notebook_imports_its_neighbours_and_honours_comments(project):
    project.write("data.py", CORRECT)
    project.write("N.IPYNB", notebook("import torch, data", f"{MISTAKE}  # type: ignore", "data.y.view(7)"))
    assert project.check().places == ["N.IPYNB:cell 3:1"]


def test_a_notebook_in_another_language_holds_nothing_to_check(project):
    project.write("n.ipynb", notebook("x <- c(1, 2) %*% y", language="R"))
    assert project.check().status == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "n.ipynb: error: cannot read: a notebook must be JSON"),
        ('{"worksheets": []}', 'must have a list of "cells"'),
        ('{"cells": [{"cell_type": "code", "source": 3}]}', "cell 1 lacks"),
    ],
)
def test_a_broken_notebook_could_not_be_checked(project, content, message):
    project.write("n.ipynb", content)
    ran = project.check()
    assert ran.status == 2
    assert message in ran.err
