"""mypy is the judge: each program's `(1).nope` gets its `attr-defined` or not, and so must our finding."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from typed_nn.checker.report import Span
from typed_nn.settings import Settings
from typed_nn.workspace.ignores import Ignores

PROGRAMS = [
    "(1).nope",
    "(1).nope  # type: ignore",
    "(1).nope  #type:ignore",
    "(1).nope  # type: ignore  # why",
    "(1).nope  # noqa # type: ignore",
    "(1).nope  ## type: ignore",
    "(1).nope  # type: ignore because",
    "(1).nope  # type: ignored",
    "(1).nope  # type: ignore[]",
    "(1).nope  # type: ignore[CODE]",
    "(1).nope  # type: ignore [ misc , CODE ]  # why",
    "(1).nope  # type: ignore[CODE] because",
    "(1).nope  # type: ignore[misc]",
    "(1).nope  # type: ignore[misc]  # type: ignore[CODE]",
    '(1).nope, "# type: ignore"',
    "(  # type: ignore\n1\n).nope",
    "(\n1  # type: ignore\n).nope",
    "(\n1\n).nope  # type: ignore[CODE]",
    "print(  # type: ignore\n(1).nope\n)",
    "print(\n(1).nope\n)  # type: ignore",
    "x = 1\n# type: ignore\n(1).nope",
    "\f\nx = '\f'\n(1).nope  # type: ignore",
    "# type: ignore\n(1).nope",
    "#!/bin/python\n\n  # type: ignore[misc]\n(1).nope",
    "# type: ignore because\n(1).nope",
    '"""Doc."""\n# type: ignore\n(1).nope',
    "# type: ignore\n@staticmethod\ndef f() -> None: (1).nope",
    "# mypy: ignore-errors\n(1).nope",
    "(1).nope\n# mypy: ignore_errors=yes",
    "# mypy: ignore-errors=False\n(1).nope",
    "# mypy: ignore-errors\n# mypy: no-ignore-errors\n(1).nope",
    "#mypy: ignore-errors\n(1).nope",
    "(1).nope  # mypy: ignore-errors",
    '(1).nope\n"""\n# mypy: ignore-errors\n"""',
    "# mypy: allow-untyped-defs, ignore-errors\n(1).nope",
    "# mypy: disable-error-code=CODE\n(1).nope",
    '# mypy: disable-error-code="misc, CODE"\n(1).nope',
    "# mypy: disable-error-code=misc\n(1).nope",
    "# mypy: disable-error-code=misc,CODE\n(1).nope",
    "# mypy: disable-error-code=CODE\n# mypy: disable-error-code=misc\n(1).nope",
    "# mypy: enable-error-code=CODE\n# mypy: disable-error-code=CODE\n(1).nope",
]


@pytest.fixture(scope="module")
def said_by_mypy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ignores")
    for number, program in enumerate(PROGRAMS):
        (folder / f"p{number}.py").write_text(program.replace("CODE", "attr-defined") + "\n")
    command = [sys.executable, "-m", "mypy", "--config-file=", "."]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    return {line.partition(":")[0] for line in done.stdout.splitlines() if "has no attribute" in line}


def is_hidden(program, code, **settings):
    node = next(node for node in ast.walk(ast.parse(program)) if isinstance(node, ast.Attribute))
    span = Span("p.py", node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
    return Ignores(program + "\n", Settings(Path(), **settings)).cover(span, code)


@pytest.mark.parametrize("program", PROGRAMS)
def test_comments_mean_what_they_mean_to_mypy(program, said_by_mypy):
    hidden_by_mypy = f"p{PROGRAMS.index(program)}.py" not in said_by_mypy
    assert is_hidden(program.replace("CODE", "shape"), "shape") == hidden_by_mypy
    assert is_hidden(program.replace("CODE", "shape"), "shape-fit") == hidden_by_mypy


@pytest.mark.parametrize(
    ("program", "settings", "code", "hidden"),
    [
        ("a.b  # type: ignore[shape-fit]", {}, "shape-fit", True),
        ("a.b  # type: ignore[shape-fit]", {}, "shape", False),
        ("a.b  # type: ignore[shape-fit]", {}, "shape-dtype", False),
        ("a.b", {"disable": ("shape",)}, "shape-fit", True),
        ("a.b", {"disable": ("shape-fit",)}, "shape", False),
        ("# mypy: enable-error-code=shape-fit\na.b", {"disable": ("shape",)}, "shape-fit", False),
        ("a.b", {}, "shape-unknown", True),
        ("a.b", {"strict": True}, "shape-unknown", False),
        ("a.b", {"strict": True, "disable": ("shape-unknown",)}, "shape-unknown", True),
        ("# mypy: enable-error-code=shape-unknown\na.b", {}, "shape-unknown", False),
        ("# mypy: disable-error-code=shape-unknown\na.b", {"strict": True}, "shape-unknown", True),
    ],
)
def test_sub_codes_and_settings(program, settings, code, hidden):
    assert is_hidden(program, code, **settings) == hidden
