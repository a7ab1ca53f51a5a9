import os
import subprocess
import sys

import pytest

from tests.cli.workspace import COMMAND, CORRECT, MISTAKE, WRONG
from typed_nn.checker.report import Failure, Report, Span
from typed_nn.workspace.checking import Checker

UNPROVED = """\
import torch
from jaxtyping import Float
from nowhere import kernel

def f(x: Float[torch.Tensor, "b d"]) -> Float[torch.Tensor, "b d"]:
    return kernel(x + 1).relu()
"""
BROKEN_HELPER = f"import torch\ndef helper(x):\n    return {MISTAKE}"
CALLER = "import torch\nfrom helper import helper\nhelper(torch.zeros(1))\n"


def test_a_clean_run_says_how_much_it_checked(project):
    project.write("a.py", CORRECT)
    assert project.check() == (0, "No errors in 1 file; checked 100% of 3 tensor operations\n", "")


def test_findings_and_reveals_are_in_mypys_form(project):
    project.write("pkg/a.py", WRONG + "reveal_type(torch.zeros(2, 3))\n")
    ran = project.check("pkg")
    assert (ran.status, ran.places) == (1, ["pkg/a.py:2"])
    assert ran.out.splitlines()[0].endswith("  [shape]")
    assert 'pkg/a.py:3: note: Revealed type is "Tensor[2, 3]"' in ran.out.splitlines()


def test_what_cannot_be_checked_does_not_stop_the_rest(project):
    project.write("a.py", "x = 1\ndef (\n")
    project.write("b.py", b"x = '\xff'\n")
    project.write("c.py", WRONG)
    ran = project.check("missing.py", ".")
    assert (ran.status, ran.places) == (2, ["c.py:2"])
    assert "a.py:2: error: cannot parse" in ran.err
    assert "b.py:1: error: cannot decode" in ran.err
    assert "missing.py: error: no such file or folder" in ran.err
    assert "Could not check 3 paths. Found 1 error in 1 file;" in ran.out


def test_a_fault_of_the_checker_fails_the_run(project, monkeypatch):
    path = str(project.write("a.py", CORRECT))
    report = Report(path, failures=(Failure(Span(path, 2, 0, 2, 1), "KeyError: 3", internal=True),))
    monkeypatch.setattr(Checker, "check", lambda *_: report)
    ran = project.check()
    assert (ran.status, ran.err) == (2, "a.py:2: error: internal error: KeyError: 3\n")


def test_a_crash_is_not_taken_for_findings(project, monkeypatch):
    project.write("a.py", CORRECT)
    monkeypatch.setattr(Checker, "check", lambda *_: 1 / 0)
    ran = project.check()
    assert ran.status == 2
    assert "ZeroDivisionError" in ran.err


def test_no_files_is_no_pass(project):
    project.write("a.py", CORRECT)
    ran = project.check("--exclude", "*.py")
    assert ran.status == 2
    assert "holds no Python file" in ran.err
    assert ran.out == "Could not check 1 path; nothing was checked\n"


@pytest.mark.parametrize("text", ["x = 1\n", "# mypy: ignore-errors\n" + WRONG, "# type: ignore\n" + WRONG])
def test_nothing_checked_is_said_and_meets_no_minimum(project, text):
    project.write("a.py", text)
    ran = project.check()
    assert ran.status == 0
    assert "no shapes were checked" in ran.out
    assert project.check("--min-coverage", "1").status == 1


def test_min_coverage(project):
    project.write("a.py", CORRECT)
    project.configure("min-coverage = 100")
    assert project.check().status == 0
    project.write("b.py", "import torch\ndef f(n):\n    return torch.zeros(3).repeat(*n)\n")
    ran = project.check()
    assert (ran.status, ran.out.splitlines()[-1]) == (1, "Failed: coverage is below the minimum of 100%")
    assert project.check("--min-coverage", "50").status == 0


def test_strict_reports_what_could_not_be_proved(project):
    project.write("a.py", UNPROVED)
    assert project.check().status == 0
    assert "[shape-unknown]" in project.check("--strict").out
    project.configure("strict = true")
    assert project.check().places == ["a.py:6"]
    assert project.check("--no-strict").status == 0
    assert project.check("--disable", "shape-unknown").status == 0


def test_ignore_comments(project):
    project.write(
        "a.py",
        "import torch\n"
        f"def f(): {MISTAKE}  # type: ignore[shape]\n"
        f"def g(): {MISTAKE}  # type: ignore[attr-defined]\n"
        "def h(): torch.zeros(2).view(\n    7,\n)  # type: ignore\n",
    )
    assert project.check().places == ["a.py:3"]


def test_a_mistake_is_reported_once_and_never_lost(project):
    project.write("helper.py", BROKEN_HELPER + "\n")
    project.write("main.py", CALLER)
    assert project.check().places == ["helper.py:3"]
    assert project.check("main.py").places == ["main.py:3"]
    project.write("helper.py", BROKEN_HELPER + "  # type: ignore[shape]\n")
    assert project.check().places == project.check("main.py").places == []


def test_a_comment_marks_code_as_deliberate_for_its_callers_too(project):
    helper = "def flip(x):\n    return x.reshape(x.shape[::-1])"
    project.write("helper.py", helper + "\n")
    project.write("main.py", "import torch, helper\nhelper.flip(torch.ones(2, 3))\n")
    assert project.check().places == ["main.py:2"]
    project.write("helper.py", helper + "  # type: ignore[shape-suspect]\n")
    assert project.check().places == project.check("main.py").places == []


def test_the_users_stubs_are_used(project):
    project.write("a.py", UNPROVED)
    stub = 'def kernel(x: Shaped[Tensor, "b d"]) -> Shaped[Tensor, "d b"]: ...\n'
    project.write("shapes/nowhere.pyi", f"from jaxtyping import Shaped\nfrom torch import Tensor\n{stub}")
    project.configure('stubs = ["shapes"]')
    assert project.check().places == ["a.py:6"]


def test_settings_come_from_the_checked_project(project):
    project.write("other/pyproject.toml", '[tool.typed-nn]\nexclude = ["bad.py"]\n')
    project.write("other/bad.py", WRONG)
    project.write("other/good.py", CORRECT)
    assert project.check("other").status == 0


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["--disable", "shape-fits"], 'the nearest is "shape-fit"'),
        (["--min-coverage", "nan"], "from 0 to 100"),
        (["--jobs", "0"], "from 1 up"),
        (["--write-baseline", "--no-baseline"], "contradict"),
    ],
)
def test_bad_arguments(project, argv, cause):
    ran = project.check(*argv)
    assert ran.status == 2
    assert cause in ran.err


def test_bad_settings_end_the_run(project):
    project.configure("strcit = true")
    ran = project.check()
    assert ran.status == 2
    assert 'the nearest is "strict"' in ran.err


SOURCE = f"import torch\nif True:\n    größe = 'é'; y = {MISTAKE}\n"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (SOURCE.encode(), 3),
        (SOURCE.encode("utf-8-sig"), 3),
        (SOURCE.replace("\n", "\r\n").encode(), 3),
        (SOURCE.replace("\n", "\r").encode(), 3),
        (SOURCE.rstrip().encode(), 3),
        (f"# coding: latin-1\n{SOURCE}".encode("latin-1"), 4),
        (SOURCE.replace("    ", "\t").encode(), 3),
        (f"\f\n# \f \u2028 \x1c\n{SOURCE}".encode(), 5),
        (f"import torch; 名前 = '😀'; y = {MISTAKE}".encode("utf-8-sig"), 1),
    ],
)
def test_source_as_people_save_it(project, content, line):
    project.write("my modèle.py", content)
    (finding,) = project.check("--format", "json").json["findings"]
    text = content.splitlines()[line - 1].decode("latin-1" if b"latin-1" in content else "utf-8-sig")
    assert (finding["path"], finding["line"]) == ("my modèle.py", line)
    assert text[finding["column"] - 1 : finding["end_column"] - 1] == MISTAKE


def test_a_link_is_reported_under_its_name(project):
    project.write("../elsewhere.py", WRONG)
    os.symlink("../elsewhere.py", "link.py")
    assert project.check().places == ["link.py:2"]


def test_start_up_loads_nothing_heavy_and_none_of_the_users_code(project):
    project.write("a.py", CORRECT + "open('ran', 'w')\n")
    script = "import sys; from typed_nn.cli import main; main(['check', 'a.py']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    verdict, modules = done.stdout.splitlines()
    assert verdict.startswith("No errors in 1 file")
    heavy = {"torch", "numpy", "mypy", "rich", "pygls", "multiprocessing", "pathspec", "a"}
    assert heavy.isdisjoint(modules.split())
    assert not os.path.exists("ran")


def test_a_terminal_gets_the_pretty_format(project):
    project.write("a.py", WRONG)
    ours, theirs = os.openpty()
    status = subprocess.run([*COMMAND, "check"], stdout=theirs).returncode
    shown = os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)
    assert status == 1
    assert b"^" * len(MISTAKE) in shown


def test_an_ascii_stream_does_not_crash_on_other_names(project):
    project.write("é.py", WRONG)
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "check", "--format", "pretty"], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"\\xe9.py:2:5" in done.stdout


def test_version(project):
    assert project.run("--version").out.startswith("typed-nn 0.")
