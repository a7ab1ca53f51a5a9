"""Typed layers compute what torch's do, and the two new ones what a dense reference does."""

import abc
import importlib
import inspect
import itertools
import runpy
import sys
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F

from tests.library.layer_samples import ALL, FROM_TORCH, assert_same, for_each, on_each_device, total
from typed_nn import nn
from typed_nn.rules.layers import LAYER_TYPES


def test_every_layer_has_a_sample():
    assert {sample.name for sample in ALL} == set(LAYER_TYPES)


@on_each_device
@for_each(FROM_TORCH)
def test_equals_torch_bit_for_bit(sample, device):
    def run(library):
        layer = sample.build(library).to(device)
        inputs = [x.requires_grad_(x.is_floating_point()) for x in sample.inputs(device)]
        trained = layer(*inputs)
        total(trained).backward()
        gradients = [tensor.grad for tensor in (*inputs, *layer.parameters())]
        return (trained, layer.eval()(*inputs), dict(layer.state_dict())), gradients

    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        (ours, our_gradients), (theirs, their_gradients) = run(nn), run(torch.nn)
    assert_same(ours, theirs)
    # Some CUDA backward kernels add in no fixed order.
    (assert_same if device == "cpu" else torch.testing.assert_close)(our_gradients, their_gradients)


@for_each(FROM_TORCH)
def test_takes_torchs_arguments_and_prints_the_same(sample):
    def arguments(function):
        return [
            (p.name, p.default) for p in inspect.signature(function).parameters.values() if p.name != "exact"
        ]

    ours, theirs = getattr(nn, sample.name), getattr(torch.nn, sample.name)
    assert arguments(ours) == arguments(theirs)
    assert arguments(ours.forward) == arguments(theirs.forward)
    assert repr(sample.build()) == repr(sample.build(torch.nn))


@for_each(ALL)
def test_type_parameters_are_the_leading_arguments(sample):
    layer, parameters = sample.build(), LAYER_TYPES[sample.name].parameters
    assert len(type(layer).__parameters__) == len(parameters)
    assert all(hasattr(layer, name) for name in parameters)


@on_each_device
@pytest.mark.parametrize("batch", [(), (3,)])
@pytest.mark.parametrize("rows", [0, 1, 12])
@pytest.mark.parametrize("bias", [True, False])
def test_sparse_linear_is_linear_on_the_dense_vector(batch, rows, bias, device):
    torch.manual_seed(0)
    sparse = nn.SparseLinear(7, 4, bias, device, torch.float64)
    torch.manual_seed(0)
    dense = torch.nn.Linear(7, 4, bias, device, torch.float64)
    assert_same(sparse.state_dict(), dense.state_dict())

    indices = torch.randint(7, (*batch, rows), device=device)
    values = torch.randn(*batch, rows, dtype=torch.float64, device=device, requires_grad=True)
    ours = sparse(torch.stack([indices.double(), values], -1))
    theirs = dense(values.new_zeros(*batch, 7).scatter_add(-1, indices, values))
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        torch.autograd.grad(total(ours), [values, *sparse.parameters()]),
        torch.autograd.grad(total(theirs), [values, *dense.parameters()]),
    )


@on_each_device
@pytest.mark.parametrize("batch", [(), (2,), (0,)])
@pytest.mark.parametrize(
    ("kernel", "stride", "padding"),
    [((3, 2), (1, 1), (0, 0)), ((2, 3), (2, 3), (1, 2)), ((5, 7), (1, 2), (0, 0))],
)
def test_locally_connected_is_one_dot_product_for_each_position(kernel, stride, padding, batch, device):
    layer = nn.LocallyConnected2d(2, 3, (5, 7), kernel, stride, padding, device=device, dtype=torch.float64)
    x = torch.randn(*batch, 2, 5, 7, dtype=torch.float64, device=device, requires_grad=True)
    sides = F.conv2d(x, x.new_zeros(3, 2, *kernel), None, stride, padding).shape[-2:]
    assert layer.weight.shape == (3, 2, *sides, *kernel)

    padded = F.pad(x, (padding[1], padding[1], padding[0], padding[0]))
    expected = x.new_zeros(*batch, 3, *sides)
    for out, row, column in itertools.product(range(3), *map(range, sides)):
        patch = padded.narrow(-2, row * stride[0], kernel[0]).narrow(-1, column * stride[1], kernel[1])
        product = (patch * layer.weight[out, :, row, column]).sum((-3, -2, -1))
        expected[..., out, row, column] = product + layer.bias[out, row, column]

    variables = [x, *layer.parameters()]
    torch.testing.assert_close(layer(x), expected)
    torch.testing.assert_close(
        torch.autograd.grad(total(layer(x)), variables), torch.autograd.grad(total(expected), variables)
    )


def test_torchs_own_layers_count_as_instances():
    assert isinstance(torch.nn.Linear(1, 1), nn.Linear)
    assert isinstance(nn.Linear(1, 1), torch.nn.Linear)
    assert issubclass(torch.nn.LazyLinear, nn.Linear)
    assert not isinstance(torch.nn.Conv1d(1, 1, 1), nn.Conv2d | nn.Linear | nn.SparseLinear)


def test_a_users_subclass_counts_only_its_own_instances():
    class Linear(nn.Linear, abc.ABC):
        pass

    assert isinstance(Linear(1, 1), nn.Linear)
    assert not isinstance(nn.Linear(1, 1), Linear)
    assert not isinstance(torch.nn.Linear(1, 1), Linear)


def test_the_rest_of_torch_nn_is_there():
    names = {*torch.nn.modules.__all__, "Parameter", "Buffer", "DataParallel"}
    assert names <= set(nn.__all__)
    assert all(getattr(nn, name) is getattr(torch.nn, name) for name in names - set(LAYER_TYPES))
    assert nn.utils.clip_grad_norm_ is torch.nn.utils.clip_grad_norm_


def test_a_name_that_this_torch_lacks_is_left_out(monkeypatch):
    monkeypatch.delattr(torch.nn, "Mish")
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    names = runpy.run_path(nn.__file__)
    assert "Mish" not in names["__all__"]
    assert all(name in names for name in names["__all__"])
    assert names["ReLU"] is torch.nn.ReLU


def public_submodules():
    root = Path(torch.nn.__file__).parent
    paths = (file.relative_to(root).with_suffix("").parts for file in sorted(root.rglob("*.py")))
    paths = (parts[:-1] if parts[-1] == "__init__" else parts for parts in paths)
    return [".".join(parts) for parts in paths if parts and not any(part.startswith("_") for part in parts)]


def test_submodules_are_torchs():
    for name in public_submodules():
        ours = importlib.import_module(f"typed_nn.nn.{name}")
        assert ours is importlib.import_module(f"torch.nn.{name}")
        assert ours.__spec__.name == f"torch.nn.{name}"
    # These functions have the names of their modules.
    assert inspect.isfunction(torch.nn.utils.weight_norm)
    assert inspect.isfunction(torch.nn.parallel.data_parallel)
    with pytest.raises(ModuleNotFoundError, match=r"typed_nn\.nn\.utils\.absent"):
        importlib.import_module("typed_nn.nn.utils.absent")


def test_type_checkers_have_a_file_for_each_submodule():
    root = Path(nn.__file__).parent
    for name in public_submodules():
        if not name.startswith(("intrinsic.", "qat.", "quantizable.", "quantized.")):
            stem = root.joinpath(*name.split("."))
            file = stem / "__init__.pyi" if stem.is_dir() else stem.with_suffix(".pyi")
            assert f"from torch.nn.{name} import *" in file.read_text()
