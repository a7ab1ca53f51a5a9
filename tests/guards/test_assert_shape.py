import os
import subprocess
import sys

import numpy
import pytest
import torch
from jaxtyping import Float
from torch import zeros

from tests.guards.common import B, rejected
from typed_nn import Tensor, assert_shape, checked, guards


@pytest.mark.parametrize("shape", ["b 3", "... 3", "b b+1", Tensor[B, 3], Float[torch.Tensor, "b 3"]])
def test_it_returns_its_argument_or_raises(shape):
    x = zeros(2, 3)
    assert assert_shape(x, shape) is x
    with rejected("assert_shape takes x: "), guards(False):
        assert_shape(zeros(2, 4), shape)


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
@pytest.mark.parametrize("shape", ["b 3", Tensor[B, 3]])
def test_a_tensor_that_has_no_shape_to_ask_for_passes(shape):
    for x in (torch.nested.nested_tensor([zeros(2), zeros(3)]), torch.nn.UninitializedParameter()):
        assert assert_shape(x, shape) is x
    with rejected("but gets dict"):
        assert_shape({}, shape)


def test_arrays_and_containers():
    assert assert_shape(numpy.eye(2), "n n").shape == (2, 2)
    with rejected("x[1]"):
        assert_shape((zeros(2), zeros(3)), tuple[Tensor[B], Tensor[B]])


def test_braces_read_the_callers_variables():
    width = 3
    assert assert_shape(zeros(6), "2*{width}").shape == (2 * width,)
    with rejected("2*{width} = 6"):
        assert_shape(zeros(5), "2*{width}")
    with rejected("{height} gives no number"):
        assert_shape(zeros(5), "{height}")


def test_the_signatures_names_hold_in_its_own_body_only():
    def helper(y):
        return assert_shape(y, "B")

    @checked
    @torch.no_grad()
    def f(x: Tensor[B], inner: int, own: int):
        helper(zeros(inner))
        return assert_shape(zeros(own, 1), "B fresh"), assert_shape(zeros(2), "fresh")

    assert len(f(zeros(2), 5, 2)) == 2
    with rejected("B = 2, from x"):
        f(zeros(2), 5, 3)


def test_a_shape_that_says_nothing_is_an_error():
    with pytest.raises(TypeError, match="takes a shape such as"):
        assert_shape(zeros(2, 3), (2, 3))
    with pytest.raises(ValueError, match="comma"):
        assert_shape(zeros(2, 3), "b, 3")
    with rejected("no axis binds n"):
        assert_shape(zeros(2), "2*n")


PROGRAM = """
import sys, typed_nn
if "torch" in sys.modules: sys.exit("typed_nn imported torch")
import torch
from typed_nn import ShapeError, Tensor, assert_shape, checked, guards, nn
def f(x: Tensor[2]): ...
with guards(True):
    print(__debug__, checked(f) is f, nn.MaxPool1d(2)(torch.zeros(1, 3)).numel())
try:
    assert_shape(torch.zeros(3), "2")
except ShapeError:
    print("raised")
"""


def test_it_stays_on_under_optimisation_with_guards_off_for_good():
    environment = {**os.environ, "TYPED_NN_GUARDS": "0"}
    done = subprocess.run(
        [sys.executable, "-O", "-c", PROGRAM], env=environment, capture_output=True, text=True
    )
    assert done.stdout.split() == ["False", "True", "1", "raised"], done.stderr
