import ast

import pytest

from tests.cli.workspace import CORRECT, MISTAKE, notebook
from typed_nn.workspace.notebooks import read_notebook


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\n!echo it's (\nx = 1", "pass\npass\nx = 1"),
        ("for i in r:\n    !rm {i}\n    %cd ..\nx = 1", "for i in r:\n    pass\n    pass\nx = 1"),
        ("!pip install a \\\n  b c\nx = 1", "pass\nx = 1"),
        ("torch.cat?\n??torch.cat", "pass\npass"),
        ("pip install torch", "pass"),
        ("ls = 1\nls if ls else 2", "ls = 1\nls if ls else 2"),
        ("files = !ls\na, b = %sx ls", "files = get_ipython()\na, b = get_ipython()"),
        ("%time y = f(x)", "pass; y = f(x)"),
        ("%time for i in r: f(i)", "pass"),
        ("%%time\ny = f(x)", "pass\ny = f(x)"),
        ("\n%%bash\nfor f in *; do echo $f; done", ""),
        ("x = (a\n  % b\n  != c)", "x = a % b != c"),
        ("x = a \\\n  % b", "x = a % b"),
        ('s = """\n!keep\n%this\n"""', 's = "\\n!keep\\n%this\\n"'),
        ("x = 1  # why?", "x = 1"),
        ("  x = 1\n  y = 2", "if True:\n  x = 1\n  y = 2"),
        ("%cd a\r\nx = 1\r\n", "pass\nx = 1"),
    ],
)
def test_magics_are_passed_over_and_python_is_kept(project, cell, python):
    program = read_notebook(project.write("n.ipynb", notebook(cell))).program
    assert ast.dump(ast.parse(program)) == ast.dump(ast.parse(python))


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
        (notebook("x = 1", "y = 2\ndef"), "n.ipynb:cell 2:2: error: cannot parse"),
    ],
)
def test_a_broken_notebook_could_not_be_checked(project, content, message):
    project.write("n.ipynb", content)
    ran = project.check()
    assert ran.status == 2
    assert message in ran.err
