"""Promotion, devices, and the constructors that infer a dtype, against real torch."""

import itertools

import numpy as np
import pytest
import torch

from tests.rules.calling import EXACT, call, judge
from typed_nn.rules.needs import Needs, Violation
from typed_nn.rules.promotion import named, promote, same_dtype
from typed_nn.rules.values import ANY_DEVICE, CPU, Device, Tensor, Unknown
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, FLOAT32, FLOAT64, FLOATING, INT64

pytestmark = pytest.mark.filterwarnings("ignore")

CUDA = Device("cuda")
NAMES = sorted(ANY_DTYPE.names - {"uint16", "uint32", "uint64"})
NUMBERS = [True, 1, 1.0, 1j]


def of(*shape, dtype=FLOAT32, device=CPU):
    return Tensor(shape, dtype, device)


def test_every_pair_of_operands_promotes_as_in_torch():
    tensors = [torch.zeros(shape, dtype=getattr(torch, name)) for name in NAMES for shape in ((), (1,))]
    for pair in itertools.product(tensors, tensors + NUMBERS):
        assert judge("torch.result_type", pair, {}, torch.result_type(*pair))[0] == EXACT, pair


def test_arrays_promote_as_in_numpy():
    for a, b in itertools.product(ANY_DTYPE.names - {"bfloat16", "complex32"}, repeat=2):
        arrays = [Tensor((1,), named(name), CPU, "numpy") for name in (a, b)]
        assert promote(Needs(), *arrays).exact == np.result_type(a, b).name, (a, b)


def test_a_numpy_scalar_counts_as_a_number():
    assert call("torch.mul", of(), Tensor((), FLOAT64, CPU, "numpy")).dtype == FLOAT32


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("tensor", ([[1, 2], [3, 4]],)),
        ("tensor", ([1, 2.5],)),
        ("tensor", ([True, False],)),
        ("tensor", ([[], []],)),
        ("tensor", (range(100),)),
        ("tensor", ([torch.ones(1), torch.ones(1)],)),
        ("as_tensor", (3,)),
        ("full", ((2,), 1)),
        ("arange", (0, 1, 0.3)),
        ("FloatTensor", (2, 3)),
        ("FloatTensor", ()),
        ("LongTensor", ([[2, 3]],)),
        ("BoolTensor", (4,)),
    ],
)
def test_constructors(name, args):
    assert judge(f"torch.{name}", args, {}, getattr(torch, name)(*args))[0] == EXACT


def test_a_legacy_constructor_cannot_tell_a_shape_from_a_tuple():
    assert call("torch.Tensor.__new__", 2, 3).shape == (2, 3)
    assert call("torch.Tensor.__new__", (2, 3)).rank is None


@pytest.mark.parametrize(
    ("name", "args", "code"),
    [
        ("tensor", ([[1, 2], [3]],), "shape"),
        ("Tensor.item", (of(2),), "shape"),
        ("Tensor.backward", (of(2),), "shape"),
        ("mean", (of(2, dtype=INT64),), "shape-dtype"),
        ("Tensor.__invert__", (of(2),), "shape-dtype"),
        ("Tensor.__rsub__", (of(2, dtype=BOOL), 1), "shape-dtype"),
        ("Tensor.__itruediv__", (of(2, dtype=INT64), 2), "shape-dtype"),
        ("Tensor.__getitem__", (of(2), of(2)), "shape-dtype"),
        ("Tensor.__setitem__", (of(4), of(2, dtype=INT64), of(2, dtype=FLOAT64)), "shape-dtype"),
        ("masked_fill", (of(2), of(2, dtype=INT64), 0), "shape-dtype"),
        ("add", (of(2), of(2, device=CUDA)), "shape-device"),
        ("cat", ([of(2), of(2, device=CUDA)],), "shape-device"),
        ("Tensor.__getitem__", (of(2), of(2, dtype=INT64, device=CUDA)), "shape-device"),
        ("Tensor.numpy", (of(2, device=CUDA),), "shape-device"),
    ],
)
def test_faults_have_their_codes(name, args, code):
    with pytest.raises(Violation) as caught:
        call(f"torch.{name}", *args)
    assert caught.value.fault.code == code


@pytest.mark.parametrize(
    ("name", "args", "device"),
    [
        ("add", (of(), of(2, device=CUDA)), CUDA),
        ("add", (of(2), of(2, device=ANY_DEVICE)), ANY_DEVICE),
        ("Tensor.__getitem__", (of(2, device=CUDA), of(2, dtype=INT64)), CUDA),
        ("Tensor.copy_", (of(2, device=CUDA), of(2)), CUDA),
        ("Tensor.to", (of(2), "cuda:1"), CUDA),
        ("Tensor.to", (of(2), Unknown()), ANY_DEVICE),
        ("Tensor.type_as", (of(2), of(3, device=CUDA)), CUDA),
        ("Tensor.type", (of(2), "torch.cuda.FloatTensor"), CUDA),
        ("Tensor.new_zeros", (of(2, device=CUDA), 3), CUDA),
        ("zeros_like", (of(2, device=CUDA),), CUDA),
    ],
)
def test_devices(name, args, device):
    assert call(f"torch.{name}", *args).device == device


def test_a_view_as_something_unknown_may_change_the_dtype():
    assert call("torch.Tensor.view", of(2), Unknown()).dtype == ANY_DTYPE


def test_autocast_lets_floating_dtypes_mix():
    needs, pair = Needs(), (of(2), of(2, dtype=named("float16")))
    with pytest.raises(Violation, match="one dtype"):
        same_dtype(needs, *pair)
    needs.autocast = True
    assert same_dtype(needs, *pair).names == FLOATING.names - {"float64"}
    with pytest.raises(Violation, match="one dtype"):
        same_dtype(needs, of(2), of(2, dtype=named("float64")))
