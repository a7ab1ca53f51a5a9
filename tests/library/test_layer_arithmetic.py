"""Operators on layers, and comparing trees by value."""

import copy
import operator
import pickle

import numpy
import pytest
import torch

from tests.library.layer_samples import ALL, assert_same, for_each
from typed_nn import ShapeError, nn, params

WITH_PARAMETERS = [sample for sample in ALL if params.flatten(sample.build())]


@for_each(WITH_PARAMETERS)
def test_operators_work_on_each_parameter(sample):
    def formula(a, b):
        return 2 - abs(-a) * b + (0.5 + b * 3 - a) / 4 - 1.5 * a

    layer = sample.build()
    other = params.map(torch.rand_like, layer)
    result = formula(layer, other)
    assert type(result) is type(layer)
    assert_same(params.to_vector(result), formula(params.to_vector(layer), params.to_vector(other)))
    assert all(leaf.is_leaf and leaf.requires_grad for leaf in result.parameters())
    assert params.equal(layer, sample.build())
    result(*sample.inputs())


@pytest.mark.parametrize("step", [2, 2.0, numpy.float32(2), numpy.int64(2), torch.tensor(2.0)])
def test_a_number_may_stand_on_either_side(step):
    layer = nn.Linear(3, 2)
    assert params.equal(step * layer, layer + layer)
    assert params.equal(layer + layer * step, params.update(layer, 2, layer))


def test_a_like_layer_may_be_torchs_or_of_a_subclass():
    class Head(nn.Linear): ...

    head, plain = Head(3, 2), torch.nn.Linear(3, 2)
    assert type(head + plain) is Head
    assert_same((plain - head).weight, plain.weight - head.weight)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
@pytest.mark.parametrize("other", [nn.ConvTranspose1d(2, 2, 1), nn.Sequential(), torch.ones(2), "2", None])
def test_other_operands_are_refused(operation, other):
    with pytest.raises(TypeError):
        operation(nn.Conv1d(2, 2, 1), other)


def test_other_sizes_are_a_shape_error():
    with pytest.raises(ShapeError, match=r"weight is Tensor\[2, 4\], not Tensor\[2, 3\]"):
        nn.Linear(3, 2) + nn.Linear(4, 2)


def test_containers_still_join_and_repeat():
    layer = nn.Linear(2, 2)
    assert list(nn.Sequential(layer) * 2 + nn.Sequential(layer)) == [layer] * 3
    assert list(nn.ModuleList([layer]) + nn.ModuleList([layer])) == [layer] * 2
    with pytest.raises(ValueError, match="only objects of Sequential"):
        nn.Sequential(layer) + layer


def test_layers_keep_their_identity_and_hash():
    layer = nn.Linear(2, 2)
    twin = pickle.loads(pickle.dumps(layer * 1))
    assert params.equal(layer, twin)
    assert layer != twin
    assert len({layer, twin, layer}) == 2


def state():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))
    optimizer = torch.optim.Adam(model.parameters())
    return {"model": model, "optimizer": optimizer, "step": 3, "mean": numpy.ones(2), "x": (torch.ones(2),)}


@pytest.mark.parametrize(
    "change",
    [
        lambda tree: tree["model"][0].bias.data.add_(1e-3),
        lambda tree: tree["model"][1].running_mean.add_(1),
        lambda tree: tree["model"].double(),
        lambda tree: tree["optimizer"].param_groups[0].update(lr=1),
        lambda tree: tree.update(step=4),
        lambda tree: tree.update(step=torch.tensor([3, 3])),
        lambda tree: tree.update(mean=numpy.zeros(2)),
        lambda tree: tree.update(x=(torch.ones(1, 2),)),
        lambda tree: tree.pop("x"),
    ],
)
def test_equal_sees_each_difference(change):
    tree, other = state(), state()
    assert params.equal(tree, other)
    change(other)
    assert params.equal(tree, other) is params.equal(other, tree) is False


def test_equal_goes_by_paths_and_values_alone():
    layer = nn.Linear(2, 2)
    assert params.equal(layer, layer.state_dict())
    assert params.equal([layer, layer], (layer, copy.deepcopy(layer)))
    assert not params.equal(torch.tensor(torch.nan), torch.tensor(torch.nan))


def test_equal_needs_trees_with_data():
    with pytest.raises(ValueError, match="weight, which holds no data"):
        params.equal(nn.Linear(2, 2), params.abstract(nn.Linear(2, 2)))
    with pytest.raises(TypeError, match="a tree is"):
        params.equal(nn.Linear(2, 2), 3)
