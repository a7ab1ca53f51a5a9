import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.workspace import COMMAND, CORRECT, MISTAKE
from typed_nn.cli import outcome

BASELINE = "typed-nn-baseline.json"
OLD = f"import torch\ndef old():\n    pass\n    return {MISTAKE}\n"


@pytest.fixture
def recorded(project):
    project.write("pkg/é.py", OLD)
    ran = project.check("--write-baseline")
    assert (ran.status, ran.err) == (0, f"Recorded 1 finding in {BASELINE}\n")
    return project


@pytest.fixture
def upgraded(project, monkeypatch):
    """A baseline as commit 500ded0 wrote it, never to be written anew, under a checker with other words."""
    shutil.copytree(Path(__file__).with_name("earlier_baseline"), project.root, dirs_exist_ok=True)
    describe_findings(monkeypatch, lambda finding: finding._replace(text=finding.text.upper()))
    return project


def describe_findings(monkeypatch, change):
    describe = outcome.describe
    monkeypatch.setattr(outcome, "describe", lambda finding, *rest: describe(change(finding), *rest))


def edit(project, name, old, new):
    text = (project.root / name).read_text("utf-8")
    assert old in text
    project.write(name, text.replace(old, new))


def paths_in(file):
    return [finding["path"] for finding in json.loads(file.read_bytes())["findings"]]


def test_recorded_findings_pass_and_are_counted(recorded):
    ran = recorded.check()
    assert ran.status == 0
    assert "No new errors in 1 file (1 in the baseline)" in ran.out
    assert recorded.check("--no-baseline").places == ["pkg/é.py:4"]


def test_it_survives_moved_and_reformatted_lines(recorded):
    recorded.write("pkg/é.py", "# moved\n\n" + OLD.replace(MISTAKE, f"(\n{MISTAKE}\n)"))
    assert recorded.check().status == 0


def test_the_same_mistake_in_another_function_is_new(recorded):
    recorded.write("pkg/é.py", OLD.replace("def old", f"def new(): {MISTAKE}\ndef old"))
    assert recorded.check().places == ["pkg/é.py:2"]


def test_one_entry_excuses_one_finding_and_the_added_line_is_blamed(recorded):
    recorded.write("pkg/é.py", OLD.replace("pass", f"y = {MISTAKE}"))
    assert recorded.check().places == ["pkg/é.py:3"]


def test_another_mistake_on_the_same_line_is_new(recorded):
    recorded.write("pkg/é.py", OLD.replace("(4, 5)", "(7, 5)"))
    assert recorded.check().status == 1


def test_an_earlier_baseline_excuses_reworded_findings(upgraded):
    recorded = {entry["message"] for entry in json.loads((upgraded.root / BASELINE).read_bytes())["findings"]}
    found = {
        finding["message"] for finding in upgraded.check("--no-baseline", "--format=json").json["findings"]
    }
    assert recorded.isdisjoint(found)
    ran = upgraded.check()
    assert ran.status == 0
    assert ran.out.startswith("No new errors in 1 file (5 in the baseline)")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("table = ", f"other = {MISTAKE}\ntable = ", 29),
        ("table = ", f"table = {MISTAKE}\ntable = ", 30),
        ("table = ", "def build():\n    table = ", 30),
        ("(4, 5)", "(7, 5)", 29),
    ],
    ids=["another line", "a copy of the line", "another function", "another mistake in its place"],
)
def test_a_new_mistake_fails_beside_reworded_ones(upgraded, old, new, line):
    edit(upgraded, "model.py", old, new)
    assert upgraded.check().places == [f"model.py:{line}"]


def test_writing_does_not_keep_a_finding_in_both_wordings(upgraded, monkeypatch):
    monkeypatch.setattr("typed_nn.cli.baseline._fully_checked", lambda *_: set())
    assert upgraded.check("--write-baseline").status == 0
    assert paths_in(upgraded.root / BASELINE) == ["model.py"] * 5


@pytest.mark.parametrize("words", ["cannot multiply", "once said"])
@pytest.mark.parametrize(
    ("then", "now", "status"),
    [
        ("shape", "shape-dtype", 0),
        ("shape-config", "shape", 0),
        ("shape-device", "shape-dtype", 1),
        ("shape-unknown", "shape", 1),
        ("shape-suspect", "shape", 1),
        ("shape-fit", "shape", 1),
    ],
)
def test_a_code_may_become_its_sub_code_or_the_reverse(recorded, monkeypatch, words, then, now, status):
    edit(recorded, BASELINE, '"shape"', f'"{then}"')
    edit(recorded, BASELINE, "cannot multiply", words)
    describe_findings(monkeypatch, lambda finding: finding._replace(code=now))
    assert recorded.check().status == status


def test_a_message_is_a_closer_likeness_than_a_line(project):
    lines = "import torch\nx = torch.ones(2, 3)\n{} = x @ x\nx = torch.ones(4, 5)\n{} = x @ x\n"
    project.write("a.py", lines.format("a", "b"))
    project.check("--write-baseline")
    project.write("a.py", lines.format("b", "c"))
    assert "No new errors in 1 file (2 in the baseline)" in project.check().out


def test_mended_findings_are_pointed_out_and_dropped(recorded):
    recorded.write("pkg/é.py", CORRECT)
    ran = recorded.check()
    assert ran.status == 0
    assert "1 finding of the baseline no longer occurs" in ran.out
    recorded.check("--write-baseline")
    assert paths_in(recorded.root / BASELINE) == []


def test_writing_keeps_what_this_run_did_not_check(recorded):
    recorded.write("b.py", OLD)
    assert recorded.check("b.py", "--write-baseline").status == 0
    recorded.write("b.py", "def (")
    assert recorded.check("--write-baseline").status == 2
    assert paths_in(recorded.root / BASELINE) == ["b.py", "pkg/é.py"]


def test_it_holds_from_another_folder_and_after_a_move(recorded, monkeypatch):
    monkeypatch.chdir(recorded.root.rename(recorded.root.with_name("moved")) / "pkg")
    assert recorded.check().status == 0


def test_it_may_be_saved_on_windows(recorded):
    recorded.write(
        BASELINE, b"\xef\xbb\xbf" + (recorded.root / BASELINE).read_bytes().replace(b"\n", b"\r\n")
    )
    assert recorded.check().status == 0


def test_it_may_come_from_a_system_that_decomposes_accents(recorded):
    recorded.write(BASELINE, (recorded.root / BASELINE).read_text("utf-8").replace("é", "e\u0301"))
    assert recorded.check().status == 0


def test_the_setting_names_a_file_that_must_exist(project):
    project.write("a.py", OLD)
    project.configure('baseline = "ci/known.json"')
    assert "does not exist; --write-baseline creates it" in project.check().err
    project.check("--write-baseline")
    assert paths_in(project.root / "ci/known.json") == ["../a.py"]
    assert project.check().status == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<<<<<<< HEAD", "must be JSON"),
        ("[]", "is not a baseline"),
        ('{"version": 2}', "has version 2"),
        ('{"version": 1, "findings": [{"path": "a.py"}]}', 'lacks a "function"'),
    ],
)
def test_a_damaged_baseline_is_refused_and_never_overwritten(project, content, cause):
    project.write("a.py", CORRECT)
    file = project.write("known.json", content)
    for flags in ([], ["--write-baseline"]):
        ran = project.check("--baseline", "known.json", *flags)
        assert ran.status == 2
        assert cause in ran.err
    assert file.read_text() == content


def test_a_write_that_fails_leaves_the_old_file(recorded):
    before = (recorded.root / BASELINE).read_bytes()
    recorded.write("b.py", OLD)
    names = sorted(os.listdir())
    done = subprocess.run(
        [*COMMAND, "check", "--write-baseline"],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert done.returncode == 2
    assert done.stderr.startswith("typed-nn: error: cannot write the baseline")
    assert ((recorded.root / BASELINE).read_bytes(), sorted(os.listdir())) == (before, names)
    assert recorded.check().places == ["b.py:4"]


def test_writing_keeps_a_link_and_the_mode(recorded):
    real = (recorded.root / BASELINE).rename("real.json")
    real.chmod(0o664)
    os.symlink(real, BASELINE)
    recorded.write("b.py", OLD)
    recorded.check("--write-baseline")
    assert (paths_in(real), real.stat().st_mode & 0o777) == (["b.py", "pkg/é.py"], 0o664)
    assert os.path.islink(BASELINE)


@pytest.mark.parametrize(("style", "line_end"), [([], b"\n"), (["--diff3"], b"\r\n")])
def test_writing_resolves_merge_conflicts_and_loses_no_entry(recorded, style, line_end):
    shutil.copy(BASELINE, "base")
    for side, name in (("ours", "q.py"), ("theirs", "theirs.py")):
        recorded.write(name, OLD)
        shutil.copy("base", side)
        recorded.check(name, "--baseline", side, "--write-baseline")
    merged = subprocess.run(
        ["git", "merge-file", "-p", *style, "ours", "base", "theirs"], capture_output=True
    )
    conflicted = merged.stdout.replace(b"\n", line_end)

    file = recorded.write(BASELINE, conflicted)
    for flags in ([], ["q.py", "--write-baseline"]):
        ran = recorded.check(*flags)
        assert (ran.status, file.read_bytes()) == (2, conflicted)
        assert "has merge conflicts; --write-baseline over the whole project resolves them" in ran.err
    for source, status in (("def (", 2), (OLD, 0)):
        recorded.write("theirs.py", source)
        recorded.write(BASELINE, conflicted)
        assert recorded.check("--write-baseline").status == status
        assert paths_in(file) == ["pkg/é.py", "q.py", "theirs.py"]

    recorded.write(BASELINE, conflicted.replace(b'"version": 1', b'"version": 2'))
    assert "has version 2" in recorded.check("--write-baseline").err


@pytest.mark.parametrize(("subject", "status"), [("net.old (Net)", 0), ("net.other (Net)", 1), ("old", 1)])
def test_an_entry_at_a_call_excuses_the_fault_in_the_function(project, subject, status):
    project.write("a.py", f"import torch\nclass Net:\n    def old(self):\n        return {MISTAKE}\n")
    entry = {"path": "a.py", "function": "main", "code": "shape", "source": "net.old()"}
    entry["message"] = f"in {subject}, it fails"
    project.write(BASELINE, json.dumps({"version": 1, "findings": [entry]}))
    assert project.check().status == status
