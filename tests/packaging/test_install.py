"""The distribution works outside the checkout. Its dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
INSTALLED_AS = {"typed_nn": "typed_nn", "mypy_plugin": "typed_nn/mypy_plugin", "stubs": "typed_nn/stubs"}
WRONG = "import torch\n\ntorch.nn.Conv2d(3, 8, 5)(torch.zeros(1, 3, 4, 4))\n"
PEP_695 = """\
from typed_nn import Tensor, nn

type Image[B: int] = Tensor[B, 3, 8, 8]

class Down[In: int, Out: int](nn.Module):
    def __init__(self, channels: In, filters: Out) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, filters, 3, stride=2, padding=1)

    def forward[B: int, H: int](self, x: Tensor[B, In, H, 8]) -> Tensor[B, Out, "(H + 1) // 2", 4]:
        return self.conv(x)

def right[B: int](x: Image[B]) -> Tensor[B, 16, 4, 4]:
    return Down(3, 16)(x)

def wrong[B: int](x: Image[B]) -> Tensor[B, 16, 3, 3]:
    return Down(3, 16)(x)
"""


def run(*command, cwd=None, status=0, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status == 2 else done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, under the project's own .gitignore."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for name in INSTALLED_AS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    git = (
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    )
    for step in (("init",), ("add", "."), ("commit", "--message", "Copy")):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(
        sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=repository
    )
    [built] = folder.iterdir()
    return built


def install(folder, *source):
    """A path in a .pth file is not searched for further .pth files, so the checkout stays out of sight."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--ignore-installed")
    run(python, "-m", "pip", "install", *options, *source)
    return folder / "bin"


def test_the_wheel_holds_every_source_and_declares_its_needs(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
        metadata = message_from_bytes(archive.read(next(n for n in names if n.endswith("/METADATA"))))
    sources = {
        f"{home}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, home in INSTALLED_AS.items()
        for path in (ROOT / folder).rglob("*.py*")
        if path.suffix != ".pyc"
    }
    assert sources | {"typed_nn/py.typed", "typed_nn/stubs/torch/__init__.pyi"} <= names
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == {"typed_nn"}
    assert (metadata["Name"], metadata["Requires-Python"]) == ("typed-nn", ">=3.11")
    needs = {
        each.name: each for each in map(Requirement, metadata.get_all("Requires-Dist")) if not each.marker
    }
    for name in ("jaxtyping", "mypy", "numpy", "torch", "typeguard"):
        assert {bound.operator for bound in needs[name].specifier} == {">=", "<"}
    # `make test-oldest` runs on the first, and sees that pip leaves it in place.
    assert all(release in needs["torch"].specifier for release in ("2.5.0", "2.5.1+cu121", "2.13.0+cpu"))


@pytest.mark.parametrize("source", ["wheel", "git", "editable"])
def test_an_install_works_outside_the_checkout(source, wheel, repository, tmp_path):
    sources = {
        "wheel": [wheel],
        "git": [f"git+{repository.as_uri()}"],
        "editable": ["--editable", repository],
    }
    programs = install(tmp_path / "venv", *sources[source])
    work = tmp_path / "work"
    work.mkdir()
    (work / "model.py").write_text(WRONG, encoding="utf-8")
    (work / "mypy.ini").write_text("[mypy]\nplugins = typed_nn.mypy\n", encoding="utf-8")
    python = programs / "python"

    home = run(python, "-c", "import typed_nn; print(typed_nn.__file__)", cwd=work)
    assert Path(home.strip()).is_relative_to(repository if source == "editable" else tmp_path)
    finding = run(programs / "typed-nn", "check", "model.py", cwd=work, status=1).splitlines()[0]
    assert finding.startswith("model.py:3: error: ")
    blind = ("--no-site-packages", "--ignore-missing-imports")
    assert finding in run(python, "-m", "mypy", *blind, "model.py", cwd=work, status=1).splitlines()


@pytest.mark.parametrize("lost", ["stubs", "stubs/torch/nn", "stubs/torch/_factories.pyi"])
def test_missing_stubs_are_an_error(lost, wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        kept = [name for name in archive.namelist() if not name.startswith(f"typed_nn/{lost}")]
        archive.extractall(tmp_path / "packages", kept)
    (tmp_path / "model.py").write_text(WRONG, encoding="utf-8")
    (tmp_path / "mypy.ini").write_text("[mypy]\nplugins = typed_nn.mypy\n", encoding="utf-8")
    place = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "packages")}}
    blind = ("--no-site-packages", "--ignore-missing-imports")
    assert "install it again" in run(sys.executable, "-m", "typed_nn", "check", "model.py", status=2, **place)
    assert "install it again" in run(sys.executable, "-m", "mypy", *blind, "model.py", status=1, **place)


def newer_python():
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    on_path = (shutil.which(f"python3.{minor}") for minor in range(12, 20))
    probe = "import sys; sys.exit(sys.version_info < (3, 12))"
    for python in filter(
        None, (sys.executable, *on_path, *sorted(pyenv.glob("versions/3.1[2-9]*/bin/python")))
    ):
        if subprocess.run([python, "-c", probe], capture_output=True, check=False).returncode == 0:
            return python
    pytest.skip("no Python 3.12 or newer on PATH or in pyenv")


def test_pep_695_on_a_newer_python_that_has_no_torch(wheel, tmp_path):
    python = newer_python()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "packages")
    work = tmp_path / "work"
    work.mkdir()
    (work / "model.py").write_text(PEP_695, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "packages")}
    output = run(python, "-m", "typed_nn", "check", "model.py", cwd=work, status=1, env=environment)
    [error] = [line for line in output.splitlines() if ": error: " in line]
    assert error.startswith("model.py:17: error: ")
    assert "Tensor[B, 16, 4, 4]" in error
