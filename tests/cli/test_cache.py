import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.workspace import COMMAND, CORRECT, WRONG
from typed_nn import stamps
from typed_nn.cli.cache import FOLDER_NAME
from typed_nn.workspace.checking import Checker

MAIN = "import torch\nfrom middle import make\nreveal_type(make())\nmake() @ torch.zeros(3, 1)\n"


@pytest.fixture(autouse=True)
def product(tmp_path, monkeypatch):
    """A stand-in for our own source, which the tests may edit and a developer meanwhile cannot."""
    assert any(Path(folder, "torch", "__init__.pyi").is_file() for folder in stamps._PRODUCT)
    monkeypatch.setattr(stamps, "_PRODUCT", [str(tmp_path / "product")])


@pytest.fixture
def checked(monkeypatch):
    """Gives the names of the files that reached the checker since it was last asked."""
    names, check = [], Checker.check

    def spy(self, path):
        names.append(os.path.basename(path))
        return check(self, path)

    def drain():
        seen, names[:] = sorted(names), []
        return seen

    monkeypatch.setattr(Checker, "check", spy)
    return drain


@pytest.fixture
def chain(project):
    project.write("main.py", MAIN)
    project.write("middle.py", "import torch\nimport sizes\ndef make(): return torch.zeros(2, sizes.N)\n")
    project.write("sizes.py", "N = 3\n")
    project.write("other.py", WRONG)
    return project


def cache_file(project):
    (file,) = (project.root / FOLDER_NAME).glob("*.json")
    return file


def test_a_warm_run_says_the_same_and_checks_nothing(chain, checked):
    cold = chain.check("--format", "json")
    assert len(checked()) == 4
    assert chain.check("--format", "json") == cold
    assert checked() == []


def test_an_edit_two_imports_away_counts_even_with_the_same_size_and_time(chain, checked):
    chain.check()
    checked()
    before = os.stat("sizes.py")
    os.utime(chain.write("sizes.py", "N = 4\n"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert chain.check().places == ["main.py:4", "other.py:2"]
    assert checked() == ["main.py", "middle.py", "sizes.py"]


@pytest.mark.parametrize("folder", [".", "../installed"])
def test_a_module_that_appears_counts(chain, monkeypatch, folder):
    os.remove("sizes.py")
    monkeypatch.setattr(sys, "path", [*sys.path, str(chain.write("../installed/README").parent)])
    assert chain.check("main.py").status == 0
    chain.write(f"{folder}/sizes.py", "N = 4\n")
    assert chain.check("main.py").status == 1


def test_the_products_own_files_and_the_users_stubs_count(chain, checked):
    chain.write("../product/rule.py")
    chain.write("shapes/kernel.pyi")
    chain.configure('stubs = ["shapes"]')
    chain.check("other.py")
    for name in ("../product/rule.py", "../product/stubs/torch.pyi", "shapes/kernel.pyi"):
        checked()
        chain.write(name, "x = 1\n")
        chain.check("other.py")
        assert checked() == ["other.py"]


def test_a_run_over_one_file_keeps_the_others(chain, checked):
    chain.check()
    chain.write("other.py", CORRECT)
    chain.check("other.py")
    checked()
    assert (chain.check().status, checked()) == (0, [])


def test_an_interrupted_run_keeps_what_it_got_done(chain, checked, monkeypatch):
    check = Checker.check

    def check_until_interrupted(self, path):
        if path.endswith("other.py"):
            raise KeyboardInterrupt
        return check(self, path)

    with monkeypatch.context() as patch:
        patch.setattr(Checker, "check", check_until_interrupted)
        assert chain.check().status == 130
    checked()
    chain.check()
    assert checked() == ["other.py", "sizes.py"]


def test_a_file_saved_during_the_run_is_not_remembered(project, monkeypatch):
    project.write("a.py", CORRECT)
    check = Checker.check

    def check_then_save(self, path):
        report = check(self, path)
        project.write("a.py", WRONG)
        return report

    with monkeypatch.context() as patch:
        patch.setattr(Checker, "check", check_then_save)
        assert project.check().status == 0
    assert project.check().status == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: b"\xff\x00" * 50,
        lambda content: b"[" * 100_000,
        lambda content: b"null",
        lambda content: content.replace(b"Tensor[2, 3]", b"Tensor[9, 9]"),
        lambda content: content.replace(b'"paths":[', b'"paths":[null,'),
        lambda content: content.replace(b'"version":1', b'"version":2'),
    ],
)
def test_damage_only_costs_time(chain, checked, damage):
    cold = chain.check()
    file = cache_file(chain)
    file.write_bytes(damage(file.read_bytes()))
    checked()
    assert chain.check() == cold
    assert checked()
    assert (chain.check(), checked()) == (cold, [])


def test_a_cache_that_cannot_be_written_only_costs_time(chain):
    chain.write(FOLDER_NAME, "a file in the way, which stops even the superuser")
    assert chain.check() == chain.check("--no-cache")


def test_no_cache_leaves_nothing_behind(chain):
    chain.check("--no-cache")
    assert not (chain.root / FOLDER_NAME).exists()


def test_runs_at_the_same_time_agree(chain):
    runs = [subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert {run.communicate()[0] for run in runs} == {chain.check().out}
    assert sorted(os.listdir(FOLDER_NAME)) == [".gitignore", cache_file(chain).name]
