"""Flattening, replacing and arithmetic."""

import collections
import copy
import dataclasses
from typing import NamedTuple

import pytest
import torch
from torch.nn.utils import parametrizations, prune

from tests.library.layer_samples import ALL, assert_same, for_each, on_each_device
from typed_nn import ShapeError, forget_shape, nn, params


class Pair(NamedTuple):
    left: object
    right: object


@dataclasses.dataclass(frozen=True, slots=True)
class Record:
    layer: object
    extra: object
    name: str = "record"


def mixed_tree(device="cpu"):
    torch.manual_seed(0)
    norm = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3)).to(device)
    return {
        "net": Record(norm, [Pair(torch.randn(2, device=device), None), 7]),
        "scale": (torch.randn((), device=device),),
    }


def tied_model():
    model = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5))
    model[1].weight = model[0].weight
    return model


def test_leaves_are_parameters_and_bare_tensors():
    tree = mixed_tree()
    expected = [*tree["net"].layer.parameters(), tree["net"].extra[0].left, tree["scale"][0]]
    assert list(map(id, params.flatten(tree))) == list(map(id, expected))
    assert forget_shape(tree) is tree


def test_replace_keeps_the_containers_and_leaves_the_original_alone():
    tree = mixed_tree()
    before = params.to_vector(tree)
    ones = params.replace(tree, (torch.ones_like(leaf) for leaf in params.flatten(tree)))
    assert (params.to_vector(ones) == 1).all()
    assert (ones["net"].name, ones["net"].extra[1], type(ones["net"].extra[0])) == ("record", 7, Pair)
    assert all(isinstance(p, nn.Parameter) and p.requires_grad for p in ones["net"].layer.parameters())

    ones["net"].layer(torch.randn(4, 2))
    ones["net"].layer.register_forward_hook(lambda *_: pytest.fail("the hook reached the original"))
    assert tree["net"].layer[1].num_batches_tracked == 0
    tree["net"].layer(torch.randn(4, 2))
    assert_same(params.to_vector(tree), before)


def test_containers_that_torch_knows_and_subclasses():
    class Bag(dict):
        pass

    tree = collections.deque([collections.defaultdict(list, a=torch.ones(1)), Bag(b=torch.ones(2))])
    doubled = params.mul(tree, 2)
    assert [type(node) for node in (doubled, *doubled)] == [collections.deque, collections.defaultdict, Bag]
    assert params.to_vector(doubled).tolist() == [2, 2, 2]


@for_each(ALL)
def test_a_rebuilt_layer_runs_on_its_new_parameters(sample):
    layer, reference = sample.build(), sample.build()
    for parameter in reference.parameters():
        parameter.detach().mul_(2)
    assert_same(params.mul(layer, 2)(*sample.inputs()), reference(*sample.inputs()))


class Hooked(nn.Linear):
    def __init__(self):
        super().__init__(2, 2)
        self.register_forward_hook(self.add_bias_again)

    def add_bias_again(self, module, inputs, output):
        return output + self.bias


@pytest.mark.parametrize(
    "build",
    [
        Hooked,
        lambda: parametrizations.weight_norm(nn.Linear(2, 2)),
        lambda: prune.random_unstructured(nn.Linear(2, 2), "weight", 0.5),
        lambda: torch.fx.symbolic_trace(nn.Sequential(nn.Linear(2, 2))),
        lambda: torch.compile(nn.Linear(2, 2), backend="eager"),
    ],
    ids=["hooked", "parametrized", "pruned", "fx", "compiled"],
)
def test_modules_that_refer_to_themselves(build):
    module, x = build(), torch.randn(2)
    before = module(x)
    torch.testing.assert_close(params.mul(module, 2)(x), 2 * before)
    assert_same(module(x), before)


def test_ties_count_once_and_stay():
    model = tied_model()
    tree = (model, model[0].weight, model)
    assert len(params.flatten(tree)) == 2
    moved = params.update(tree, 1, params.ones_like(tree))
    assert moved[0] is moved[2]
    assert moved[0][0].weight is moved[0][1].weight is moved[1]
    assert_same(moved[1], model[0].weight + 1)


def test_frozen_parameters_stay_frozen():
    layer = nn.Linear(2, 2)
    layer.bias.requires_grad_(False)
    assert [p.requires_grad for p in params.add(layer, 1).parameters()] == [True, False]


def test_gradients_flow_through_replace_and_vectors():
    layer, x = nn.Linear(2, 1), torch.tensor([2.0, 3.0])
    vector = torch.zeros(3, requires_grad=True)
    params.from_vector(layer, vector)(x).backward()
    params.replace(layer, [vector[None, :2], vector[2:]])(x).backward()
    assert vector.grad.tolist() == [4, 6, 2]
    params.to_vector(layer).sum().backward()
    assert layer.bias.grad == 1


@on_each_device
def test_vectors_go_there_and_back(device):
    tree = (
        mixed_tree(device),
        torch.arange(3, device=device),
        torch.ones(2, dtype=torch.float64, device=device),
    )
    vector = params.to_vector(tree)
    assert vector.shape == (23,)
    back = params.from_vector(tree, vector)
    vector.detach().zero_()
    assert_same(params.flatten(back), params.flatten(tree))
    assert params.from_vector((), params.to_vector(())) == ()


@on_each_device
def test_arithmetic(device):
    a = mixed_tree(device)
    b = params.map(lambda leaf: torch.rand_like(leaf) + 1, a)
    u, v = params.to_vector(a), params.to_vector(b)
    for tree, expected in [
        (params.add(a, b), u + v),
        (params.sub(a, 2), u - 2),
        (params.mul(a, torch.tensor(3.0)), u * 3),
        (params.div(a, b), u / v),
        (params.abs(a), u.abs()),
        (params.zeros_like(a), u * 0),
        (params.update(a, -0.5, b), u - 0.5 * v),
        (params.map(torch.lerp, a, b, a), u.lerp(v, u)),
    ]:
        torch.testing.assert_close(params.to_vector(tree), expected)
    assert_same(params.to_vector(a), u)


def test_dicts_match_by_key():
    one, two = torch.ones(1), torch.full((1,), 2.0)
    assert params.sub({"a": one, "b": two}, {"b": two.clone(), "a": one.clone()}) == {"a": 0, "b": 0}


def test_a_loop_of_updates_gives_an_ordinary_layer():
    layer = velocity = nn.Linear(2, 2)
    for _ in range(3):
        velocity = params.add(params.mul(velocity, 0.9), layer)
        layer = params.update(layer, -0.1, velocity)
    assert all(isinstance(p, nn.Parameter) and p.is_leaf for p in copy.deepcopy(layer).parameters())


def test_a_step_that_asks_for_gradients_gets_them():
    layer, step = nn.Linear(2, 1), torch.tensor(0.1, requires_grad=True)
    params.update(layer, step, params.ones_like(layer))(torch.ones(2)).backward()
    assert step.grad == 3


def test_update_in_place():
    model = tied_model()
    tree = (model, torch.tensor(5))
    weight, twin = model[0].weight, params.map(lambda leaf: leaf.float(), model)
    assert params.update_(tree, 1.0, tree) is tree
    assert model[0].weight is weight
    assert_same(weight, 2 * twin[0].weight)
    assert tree[1] == 5


@pytest.mark.parametrize(
    "function",
    [torch.detach, lambda p: p.data, lambda p: p[:], lambda p: torch.from_numpy(p.detach().numpy())],
    ids=["detach", "data", "view", "numpy"],
)
def test_a_mapped_layer_shares_no_memory_with_the_old_one(function):
    layer = nn.Linear(2, 3)
    before = params.to_vector(layer).detach()
    twin = params.map(function, layer)
    params.update_(layer, 1.0, params.ones_like(layer))
    assert_same(params.to_vector(twin), before)
    assert all(isinstance(leaf, nn.Parameter) and leaf.requires_grad for leaf in params.flatten(twin))


def test_map_may_reshape_a_bare_tensor_but_not_a_parameter():
    assert params.map(torch.sum, [torch.ones(3)]) == [3]
    with pytest.raises(ShapeError, match=r"takes Tensor\[3, 2\] for weight, but gets Tensor\[\(\)\]"):
        params.map(torch.sum, nn.Linear(2, 3))


def test_abstract():
    tree = mixed_tree()
    hollow = params.abstract(tree)
    assert [(leaf.shape, leaf.is_meta) for leaf in params.flatten(hollow)] == [
        (leaf.shape, True) for leaf in params.flatten(tree)
    ]
    assert hollow["net"].layer(torch.empty(4, 2, device="meta")).shape == (4, 3)
    assert hollow["net"].layer[1].running_mean.is_meta


W, B = torch.zeros(3, 2), torch.zeros(3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda t: params.replace(t, [W]),
            ShapeError,
            "takes 2 tensors, but gets 1: none is left for head.bias",
        ),
        (lambda t: params.replace(t, [W, B, B]), ShapeError, "but gets 3: the last leaf is head.bias"),
        (
            lambda t: params.replace(t, [W.T, B]),
            ShapeError,
            "Tensor[3, 2] for head.weight, but gets Tensor[2, 3]",
        ),
        (lambda t: params.replace(t, [W, 1]), TypeError, "a tensor for head.bias, but gets int"),
        (lambda t: params.replace(t, W), TypeError, "from_vector"),
        (lambda t: params.from_vector(t, torch.zeros(7)), ShapeError, "Tensor[7]: it runs out in head.bias"),
        (lambda t: params.from_vector(t, torch.zeros(11)), ShapeError, "2 left over after head.bias"),
        (lambda t: params.from_vector(t, torch.zeros(1, 9)), ShapeError, "Tensor[9], but gets Tensor[1, 9]"),
        (
            lambda t: params.add(t, {"tail": t["head"]}),
            ShapeError,
            "tail.bias is not in the tree; head.weight is missing",
        ),
        (lambda t: params.flatten(t["head"].parameters()), TypeError, "not generator"),
        (lambda t: params.add(t, B), ShapeError, "a bare tensor is not in the tree"),
        (
            lambda t: params.update_(t, 1, {"head": {"weight": W + 1, "bias": B[:1]}}),
            ShapeError,
            "head.bias is Tensor[1], not Tensor[3]",
        ),
        (lambda t: params.update_(t, B, t), ShapeError, "a number as its step, but gets Tensor[3]"),
        (lambda t: params.update(t, t, 0.1), TypeError, "a number as its step, but gets dict"),
        (lambda t: params.add((B, B), (B, B + 1)), ShapeError, "1 is not tied to 0"),
        (lambda t: params.add({1: B, "1": W}, {}), ValueError, "both have the path 1"),
    ],
)
def test_a_mismatch_names_the_leaf_and_changes_nothing(call, error, message):
    tree = {"head": nn.Linear(2, 3)}
    before = params.to_vector(tree)
    with pytest.raises(error) as caught:
        call(tree)
    assert message in str(caught.value)
    assert_same(params.to_vector(tree), before)
