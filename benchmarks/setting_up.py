"""Sets up, under build/benchmark, the projects that are checked and the packages that the rows need."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path

from measuring import Job, RowError

REPOSITORY = Path(__file__).resolve().parent.parent
HOME = REPOSITORY / "build" / "benchmark"
PEER = ("pyrefly==1.5.3", "pyrefly-torch-stubs==1.4.0", "pyrefly-shape-extensions==1.4.0")
SOURCES = ("timm==1.0.32", "torchvision==0.29.1")


def project(name: str, files: Mapping[str, str]) -> Path:
    """What `files` has for pyproject.toml goes below the heading `[tool.typed-nn]`."""
    folder = _cleared(name)
    settings = f"[tool.typed-nn]\n{files.get('pyproject.toml', '')}"
    for file, text in {**files, "pyproject.toml": settings}.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")
    # Else it is a folder that git ignores, whose files are found in a slower way than a user's.
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return folder


def copy_of(checkout: Path) -> Path:
    """Pyrefly's settings are written into the folder that it checks, and the checkout must stay as it is."""
    if not checkout.is_dir():
        raise RowError(f"there is no checkout at {checkout}")
    return Path(shutil.copytree(checkout, _cleared(checkout.name), symlinks=True))


def pyrefly(folder: Path, python: str) -> Job:
    """Its stubs come first, and what they leave out comes from this environment's torch."""
    peer = _peer(python)
    packages = [str(next(peer.glob("lib/*/site-packages"))), sysconfig.get_path("purelib")]
    (folder / "pyrefly.toml").write_text(
        f'site-package-path = {packages!r}\npython-version = "3.12"\nskip-interpreter-query = true\n'
        "use-ignore-files = false\ndisable-project-excludes-heuristics = true\n",
        encoding="utf-8",
    )
    return Job(folder, (str(peer / "bin/pyrefly"), "check", "--output-format", "min-text"))


def sources() -> Path:
    folder = HOME / "sources"
    if not _is_set_up(folder, SOURCES):
        _install(Path(sys.executable), folder, SOURCES, "--no-compile", "--upgrade", "--target", str(folder))
    return folder


def _peer(python: str) -> Path:
    folder = HOME / "pyrefly"
    if not _is_set_up(folder, PEER):
        # The variable only matters where pyenv stands in for the interpreter.
        subprocess.run(
            [python, "-m", "venv", folder], env={**os.environ, "PYENV_VERSION": "3.12"}, check=True
        )
        _install(folder / "bin/python", folder, PEER)
    return folder


def _cleared(name: str) -> Path:
    folder = HOME / "work" / name.replace(" ", "-")
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def _is_set_up(folder: Path, packages: Sequence[str]) -> bool:
    return (folder / "_".join(packages)).exists()


def _install(python: Path, folder: Path, packages: Sequence[str], *flags: str) -> None:
    """Without dependencies, which would be a second torch."""
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", *flags, *packages], check=True)
    (folder / "_".join(packages)).touch()
