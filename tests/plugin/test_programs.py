"""The programs of programs.md, all in one run of `mypy --strict`."""

import re
from pathlib import Path

import pytest

from tests.checker.expectations import too_little_known
from tests.plugin.running import Workspace
from typed_nn.checker.project import Project

PREAMBLE = """\
from typing import Generic, TypeVar

import torch

from typed_nn import Tensor, nn

B = TypeVar("B", bound=int)
H = TypeVar("H", bound=int)
In = TypeVar("In", bound=int)
Out = TypeVar("Out", bound=int)
"""
SECTION = re.compile(r"^## (.+?)\n\n```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXPECTATION = re.compile(r"# (error|note): (?:\[([\w-]+)\] ?)?(.*?)(?=  # |$)")
PROGRAMS = {
    re.sub(r"\W+", "_", title.lower()): PREAMBLE + source
    for title, source in SECTION.findall(Path(__file__).with_name("programs.md").read_text(encoding="utf-8"))
}


def write_programs(folder, cache):
    workspace = Workspace(folder, cache, "strict = true")
    for name, source in PROGRAMS.items():
        workspace.write(f"{name}.py", source)
    return workspace


@pytest.fixture(scope="module")
def programs(tmp_path_factory, torch_cache):
    return write_programs(tmp_path_factory.mktemp("programs"), torch_cache)


@pytest.fixture(scope="module")
def cold(programs):
    run = programs.mypy(".")
    assert run.status == 1, run.output
    return run


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(cold, name):
    said = [each for each in cold.messages if each.file == f"{name}.py"]
    for number, line in enumerate(PROGRAMS[name].splitlines(), 1):
        for severity, code, text in EXPECTATION.findall(line):
            here = [
                each for each in said if (each.line, each.severity, each.code) == (number, severity, code)
            ]
            found = next((each for each in here if text in each.text), None)
            assert found, f"no such {severity} on: {line}\n{said}"
            said.remove(found)
    assert [each for each in said if each.severity == "error" or "Revealed type" in each.text] == []


def test_a_cached_run_says_the_same(programs, cold):
    assert sorted(programs.mypy(".").messages) == sorted(cold.messages)


def test_parallel_workers_say_the_same(tmp_path, torch_cache, cold):
    assert sorted(write_programs(tmp_path, torch_cache).mypy("-n", "2", ".").messages) == sorted(
        cold.messages
    )


def test_the_command_says_the_same(programs, cold):
    def findings(run):
        return sorted(each for each in run.messages if each.code.startswith("shape"))

    assert findings(programs.run("typed_nn", "check", ".")) == findings(cold) != []


def test_a_note_follows_its_error_although_its_line_comes_first(cold):
    error, *notes = [each for each in cold.messages if each.file == "findings_with_their_notes.py"]
    assert error.severity == "error"
    assert min(note.line for note in notes) < error.line


def test_an_ignored_finding_takes_its_notes_along(cold):
    assert [each.code for each in cold.messages if each.file == "ignore_comments.py"] == ["unused-ignore"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_without_findings_says_how_much_is_known(name):
    source = PROGRAMS[name]
    assert not too_little_known(source, Project(texts={"/main.py": source}).check("/main.py"))
