"""Finding definitions in stubs, and binding calls to the rules that they name."""

import ast
from pathlib import Path

import pytest
import torch

from tests.rules.calling import applied
from typed_nn.checker.source.stub_index import StubIndex
from typed_nn.checker.values.operators import Operator, Overload, names_rule, rule_constant
from typed_nn.installation import STUBS
from typed_nn.rules.needs import Needs, Undecided
from typed_nn.rules.values import CPU, Tensor, Unknown
from typed_nn.shapes.dtypes import FLOAT32, FLOAT64

MATRIX = Tensor((2, 3), FLOAT32, CPU)
KERNELS = '''"""A docstring.

def not_this(): ...
"""
import typing as t
from .shared import *

@t.overload
def fused(x): ...
@t.overload
def fused(
    x, y
): ...

class Layer:
    def forward(self): ...
limit: int = 3
def broken(: ...
'''


@pytest.fixture
def index(tmp_path):
    files = {
        "kernels/__init__.pyi": KERNELS,
        "kernels/shared.pyi": "from . import *\ndef _helper(): ...\nlimit = 4\n",
        "torch.pyi": "def custom(): ...\ndef cat(): ...\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return StubIndex([str(tmp_path)])


def test_definitions_are_found_with_their_lines(index):
    module = index.module("kernels")
    assert module.names() == ["t", "fused", "Layer", "limit", "broken", "_helper"]
    assert [node.lineno for node in module.lookup("fused")[1]] == [9, 11]
    assert module.lookup("limit")[0] is module
    assert module.lookup("_helper")[0].name == "kernels.shared"
    assert module.lookup("not_this") is None


def test_a_malformed_definition_spoils_only_itself(index):
    with pytest.raises(SyntaxError) as caught:
        index.module("kernels").lookup("broken")
    assert (caught.value.filename, caught.value.lineno) == (index.module("kernels").path, 18)


def test_a_users_stub_adds_to_a_bundled_one(index):
    module = index.module("torch")
    assert module.lookup("custom")[0] is module.lookup("cat")[0] is module
    assert module.lookup("stack")[0].path.startswith(STUBS)


def test_every_bundled_stub_suits_its_rule():
    trees = [ast.parse(path.read_text()) for path in Path(STUBS).rglob("*.pyi")]
    definitions = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    assert len([Overload(node) for node in definitions if names_rule(node)]) > 500


def test_every_public_name_in_torchs_stub_is_torchs():
    module = StubIndex().module("torch")
    defined = [name for name in module.names() if not isinstance(module.lookup(name)[1][0], ast.ImportFrom)]
    public = [name for name in defined if not name.startswith("_")]
    assert [name for name in public if not hasattr(torch, name) and not hasattr(torch.Tensor, name)] == []
    methods = [node.name for node in module.lookup("Tensor")[1][0].body]
    assert [name for name in methods if not hasattr(torch.Tensor, name)] == []


def run(source, *args, **kwargs):
    return applied(Operator("f", ast.parse(source).body), Needs(), args, kwargs)


SUM = """
def f(input: Tensor, dim: int | None = None, keepdim: bool = False) -> rules.torch.reductions.reduce: ...
"""
MAX = """
def f(input: Tensor, dim: int) -> rules.torch.reductions.with_indices: ...
def f(input: Tensor, other: Tensor) -> rules.torch.pointwise.binary: ...
"""


def test_numpys_keywords_are_accepted():
    assert run(SUM, MATRIX, axis=1, keepdims=True).shape == (2, 1)


def test_out_sets_the_dtype():
    assert run(SUM, MATRIX, out=Tensor((0,), FLOAT64)).dtype == FLOAT64


def test_the_first_overload_that_fits_wins():
    assert run(MAX, MATRIX, 0).names == ("values", "indices")
    assert run(MAX, MATRIX, MATRIX).shape == (2, 3)


@pytest.mark.parametrize(
    ("source", "args", "kwargs", "reason"),
    [
        (MAX, (MATRIX, Unknown()), {}, "not known"),
        (SUM, (MATRIX,), {"keepdim": Unknown()}, "not known"),
        (SUM, (MATRIX,), {"novel": 1}, "not understood"),
        (SUM, (MATRIX, "channels"), {}, "not understood"),
        (
            "def f(input: Tensor) -> rules.torch.views.absent: ...",
            (MATRIX,),
            {},
            "no rule torch.views.absent",
        ),
        ("def f(input: Tensor) -> rules.torch.views.transpose: ...", (MATRIX,), {}, "takes `dim0`"),
        ("def f(input: Matrix) -> rules.torch.pointwise.unary: ...", (MATRIX,), {}, "`Matrix` is not a type"),
    ],
)
def test_what_is_not_understood_is_undecided(source, args, kwargs, reason):
    with pytest.raises(Undecided, match=reason):
        run(source, *args, **kwargs)


def test_an_argument_comes_back_as_a_new_tensor():
    weight = Tensor((2, 3), role="parameter")
    result = run("def f(input: Tensor) -> rules.torch.views.at_least_rank(rank=2): ...", weight)
    assert (result.shape, result.role) == ((2, 3), None)


def test_constants():
    assert rule_constant(ast.parse('rules.promotion.named("float32")', mode="eval").body) == FLOAT32
    assert rule_constant(ast.parse("max(1, 2)", mode="eval").body) is None


@pytest.mark.parametrize("rule", ["views.transpose", "torch.views.transpose"])
def test_a_rule_may_be_named_without_its_library(rule):
    stub = f"def f(input: Tensor, dim0: int, dim1: int) -> rules.{rule}: ..."
    assert run(stub, MATRIX, 0, 1).shape == MATRIX.shape[::-1]
