import importlib
import os
import subprocess
import sys
import traceback

import pytest
from torch import zeros

from tests.guards.common import rejected
from typed_nn import install_import_hook

FILES = {
    "shop/__init__.py": "",
    "shop/aliases.py": "from typed_nn import Tensor\nVector = Tensor[2]\n",
    "shop/model.py": '''"""The docstring."""
from __future__ import annotations
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar, no_type_check
from typed_nn import Tensor, checked
if TYPE_CHECKING:
    from _typeshed import StrPath
    from .aliases import Vector
D = TypeVar("D", bound=int)
def take(x: Tensor[2]): return x
def late(x: Vector): return x
def plain(x: int) -> str: return x
def path(x: StrPath): return x
def typo(x: Tensor[Missing]): return x
async def wait(x: Tensor[2]): return x
@no_type_check
def skipped(x: Tensor[2]): return x
@checked
def twice(x: Tensor[2]): return x
def outer(x):
    def inner(y: Tensor[2]): return y
    return inner(x)
@dataclass
class Batch:
    x: Tensor[2]
class Layer(Generic[D]):
    def __init__(self, width: D): ...
    def __private(self, x: Tensor[D]): return x
    def run(self, x): return self.__private(x)
    @staticmethod
    def static(x: Tensor[2]): return x
''',
    "shopping.py": "from typed_nn import Tensor\ndef take(x: Tensor[2]): return x\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield tmp_path
    forget()


def forget():
    for name in [name for name in sys.modules if name.startswith("shop")]:
        del sys.modules[name]


@pytest.fixture
def model(folder):
    with install_import_hook("shop"):
        return importlib.import_module("shop.model")


def test_everything_annotated_is_guarded(model):
    assert "shop.aliases" not in sys.modules
    uses = (
        model.take,
        model.late,
        model.twice,
        model.outer,
        model.Batch,
        model.Layer(2).run,
        model.Layer.static,
    )
    for use in uses:
        use(zeros(2))
        with rejected("but gets Tensor[3]"):
            use(zeros(3))
    with rejected():
        model.wait(zeros(3)).send(None)


def test_the_rest_is_untouched(model):
    assert model.__doc__ == "The docstring."
    assert not hasattr(model.plain, "__wrapped__")
    assert not hasattr(model.twice.__wrapped__, "__wrapped__")
    assert len(model.skipped(zeros(3))) == 3
    with pytest.raises(TypeError) as caught:
        model.outer(None)
    assert "return inner(x)" in [frame.line for frame in traceback.extract_tb(caught.tb)]


def test_what_cannot_be_resolved_is_never_silent(model):
    with pytest.raises(TypeError, match=r"cannot resolve the annotation 'Tensor\[Missing\]'"):
        model.typo(zeros(2))
    with pytest.warns(RuntimeWarning, match="cannot resolve the annotation 'StrPath'"):
        assert model.path("here") == "here"


def test_it_covers_only_its_packages_and_leaves_no_trace(folder):
    before = list(sys.meta_path)
    for guarded in (False, True, False):
        forget()
        with install_import_hook(["shop"] if guarded else []):
            model, other = map(importlib.import_module, ("shop.model", "shopping"))
        assert hasattr(model.take, "__wrapped__") == guarded
        assert not hasattr(other.take, "__wrapped__")
    assert sys.meta_path == before


def test_a_package_may_install_it_for_itself(folder, recwarn):
    (folder / "shop/__init__.py").write_text(
        "import typed_nn\nwith typed_nn.install_import_hook(__name__):\n    from . import model\n"
    )
    with rejected():
        importlib.import_module("shop").model.take(zeros(3))
    assert not recwarn.list


def test_late_or_wrong_names(folder):
    importlib.import_module("shop.model")
    with pytest.warns(RuntimeWarning, match=r"already imported, and so not guarded: shop, shop\.model"):
        install_import_hook("shop").uninstall()
    with pytest.raises(ValueError, match="not the name of a package"):
        install_import_hook("src/shop")


def test_the_pytest_option(folder):
    (folder / "conftest.py").write_text("import shop.model\n")
    (folder / "test_shop.py").write_text(
        "import torch, shop.model\n"
        "def test_right(): shop.model.take(torch.zeros(2))\n"
        "def test_wrong(): shop.model.take(torch.zeros(3))\n"
    )
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "typed_nn.guards.pytest_plugin",
            "--typed-nn-packages=shop,shoe",
        ],
        cwd=folder,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 1 passed" in done.stdout, done.stdout + done.stderr
    assert "ShapeError: take takes x: Tensor[2], but gets Tensor[3]" in done.stdout
    assert "shoe was never imported" in done.stdout
