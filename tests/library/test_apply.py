"""`apply` runs a tree of layers on a tree of inputs."""

import dataclasses

import pytest
import torch

from tests.library.layer_samples import assert_same, on_each_device
from typed_nn import ShapeError, apply, nn


@dataclasses.dataclass
class Towers:
    image: object
    text: object
    note: str = "settings are passed over"


def noisy(device="cpu"):
    return nn.Sequential(nn.BatchNorm1d(8), nn.Dropout(0.5)).to(device)


def test_outputs_come_in_the_inputs_containers():
    a, b, x = nn.Linear(2, 3), nn.Linear(2, 4), torch.randn(2)
    assert_same(apply(a, x), a(x))
    assert_same(
        apply({"p": [a, torch.relu], "q": b}, {"q": x, "p": (x, x)}), {"q": b(x), "p": (a(x), x.relu())}
    )
    assert_same(apply(nn.ModuleDict({"p": nn.ModuleList([a, b])}), {"p": [x, x]}), {"p": [a(x), b(x)]})
    assert_same(apply(Towers(a, b), {"image": x, "text": x}), {"image": a(x), "text": b(x)})
    assert_same(apply(Towers(a, b), Towers(x, x)).text, b(x))


def test_a_tuple_is_the_arguments_of_a_layer_that_takes_several():
    attention, x = nn.MultiheadAttention(4, 2), torch.randn(3, 4)
    assert_same(apply([attention], [(x, x, x)]), [attention(x, x, x)])


@on_each_device
def test_without_a_seed_it_is_the_evaluation_pass(device):
    model, x = noisy(device), torch.randn(16, 8, device=device)
    output = apply(model, x)
    assert model.training
    assert model[0].num_batches_tracked == 0
    assert_same(output, model.eval()(x))


@on_each_device
def test_with_a_seed_it_is_a_repeatable_training_pass(device):
    model, x = noisy(device).eval(), torch.randn(16, 8, device=device)
    torch.manual_seed(5)
    next_draw = torch.rand(3, device=device)
    torch.manual_seed(5)
    first, again, other = (apply(model, x, seed=seed) for seed in (0, 0, 1))
    assert_same(torch.rand(3, device=device), next_draw)
    assert_same(first, again)
    assert (first == 0).any() and not first.equal(other)
    assert model[0].num_batches_tracked == 3


@pytest.mark.parametrize("seed", [None, 0])
def test_mixed_modes_come_back_even_after_an_error(seed):
    model = noisy()
    model[0].eval()
    with pytest.raises(ShapeError):
        apply(model, torch.zeros(4, 7), seed=seed)
    assert [module.training for module in model.modules()] == [True, False, True]


X = torch.zeros(4, 8)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"a": X}, "no input for b"),
        ({"a": X, "b": [X]}, "no input for b.1"),
        ({"a": X, "b": [X, X, X]}, "no layer for b.2"),
        ({"a": X, "b": X}, "a group of layers at b, but gets a single Tensor"),
        ({"a": X, "b": [X, (X, X)]}, "a single layer (Linear) at b.1, but gets a tuple"),
    ],
)
def test_trees_that_do_not_match_run_nothing(inputs, message):
    layers = {"a": noisy(), "b": [nn.Linear(8, 1), nn.Linear(8, 1)]}
    with pytest.raises(ShapeError) as error:
        apply(layers, inputs, seed=0)
    assert message in str(error.value)
    assert layers["a"][0].num_batches_tracked == 0


def test_swapped_arguments():
    with pytest.raises(TypeError, match="takes layers, but gets Tensor"):
        apply(X, nn.Linear(8, 1))
