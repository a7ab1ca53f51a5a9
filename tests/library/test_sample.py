"""`sample` builds values from types."""

from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

import jaxtyping
import pytest
import torch

from tests.library.layer_samples import assert_same, needs_cuda, on_each_device
from typed_nn import ShapeError, Tensor, nn, params, sample

In = TypeVar("In", bound=int)
Out = TypeVar("Out", bound=int)


class State(NamedTuple):
    hidden: Tensor[2, Literal[4]]
    steps: jaxtyping.Int[torch.Tensor, "3"]


@dataclass
class Net(Generic[In, Out]):
    head: "nn.Linear[In, Out]"
    gate: Tensor[In, "2 * Out"]
    state: State
    name: str = "net"
    log: list[str] = field(default_factory=list)


@dataclass
class Small(Net[2, 3]):
    norm: nn.LayerNorm[3] = None


class Down(nn.Module, Generic[In, Out]):
    def __init__(self, channels: In, filters: Out, kernel: int = 3):
        super().__init__()
        self.conv = nn.Conv2d(channels, filters, kernel)


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        (nn.Linear[5, 3], (5, 3)),
        (nn.Conv2d[4, 6, tuple[3, 5], 2, 1, 1, 2], (4, 6, (3, 5), 2, 1, 1, 2)),
        (nn.Conv1d[1, 2, 3, 1, "same"], (1, 2, 3, 1, "same")),
        (nn.ConvTranspose2d[2, 4, 3, 2, 1, 1], (2, 4, 3, 2, 1, 1)),
        (nn.MaxPool2d[2], (2,)),
        (nn.AdaptiveAvgPool2d[tuple[2, None]], ((2, None),)),
        (nn.Upsample[tuple[4, 6]], ((4, 6),)),
        (nn.BatchNorm2d[3], (3,)),
        (nn.LayerNorm[tuple[3, 4]], ((3, 4),)),
        (nn.GroupNorm[2, 4], (2, 4)),
        (nn.Embedding[7, 2], (7, 2)),
        (nn.MultiheadAttention[4, 2], (4, 2)),
        (nn.LSTM[3, 4, 2], (3, 4, 2)),
        (nn.SparseLinear[5, 3], (5, 3)),
        (nn.LocallyConnected2d[1, 2, tuple[5, 6], 3], (1, 2, (5, 6), 3)),
    ],
    ids=repr,
)
def test_a_layer_is_what_its_constructor_gives_from_the_same_seed(kind, arguments):
    layer = sample(kind, generator=seeded(3))
    torch.manual_seed(3)
    expected = kind.__origin__(*arguments)
    assert repr(layer) == repr(expected)
    assert_same(layer.state_dict(), expected.state_dict())


def test_nested_and_generic_types():
    net, (down, scalar), small = sample(tuple[Net[5, 3], tuple[Down[3, 8], Tensor[()]], Small])
    assert [tuple(leaf.shape) for leaf in params.flatten(net)] == [(3, 5), (3,), (5, 6), (2, 4), (3,)]
    assert (net.name, net.log, type(net.state)) == ("net", [], State)
    assert (down.conv.weight.shape, scalar.shape) == ((8, 3, 3, 3), ())
    assert (small.gate.shape, small.norm.normalized_shape) == ((2, 6), (3,))


def test_range():
    layer, tensor, state = sample(tuple[nn.Linear[400, 50], Tensor[1000], State], range=3, generator=seeded())
    for values in (layer.weight, tensor):
        assert -3 <= values.min() < -2.9 and 2.9 < values.max() <= 3
    assert_same(state.steps, torch.zeros(3, dtype=torch.int64))
    assert_same(sample(nn.BatchNorm1d[2], range=0.1).running_var, torch.ones(2))


def test_a_generator_advances_and_the_global_one_does_not():
    generator, before = seeded(), torch.get_rng_state()
    first, second = (params.to_vector(sample(Net[5, 3], generator=generator)) for _ in range(2))
    assert_same(torch.get_rng_state(), before)
    assert not first.equal(second)
    assert_same(params.to_vector(sample(Net[5, 3], generator=seeded())), first)


@needs_cuda
def test_a_cuda_generator():
    first, second = (
        sample(nn.Linear[5, 3], generator=torch.Generator("cuda").manual_seed(0)) for _ in range(2)
    )
    assert first.weight.is_cuda
    assert_same(first.weight, second.weight)


@on_each_device
def test_dtype_and_device(device):
    kind = tuple[Net[2, 2], Down[1, 1], nn.MaxPool1d[2], jaxtyping.Float16[torch.Tensor, "2"]]
    leaves = params.flatten(sample(kind, dtype=torch.float64, device=device, generator=seeded()))
    double = torch.float64
    assert [leaf.dtype for leaf in leaves] == [*[double] * 4, torch.int64, double, double, torch.float16]
    assert {leaf.device.type for leaf in leaves} == {device}
    on_cpu = params.flatten(sample(kind, dtype=torch.float64, generator=seeded()))
    assert_same([leaf.cpu() for leaf in leaves], on_cpu)


def test_the_meta_device_allocates_nothing():
    assert sample(nn.Linear[10**6, 10**6], device="meta", range=1).weight.is_meta


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (Tensor[In, 3], "Tensor[In, 3] leaves In open"),
        (Tensor["H // 2"], "leaves H open"),
        (Tensor[..., 3], "leaves ... open"),
        (torch.Tensor, "leaves ... open"),
        (tuple[Tensor[1], jaxtyping.Float[torch.Tensor, "2 n"]], "Float[2, n] at 1 leaves n open"),
        (nn.Linear[5], "leaves out_features open"),
        (nn.Conv2d[3, 4, tuple[3, In]], "leaves In open"),
        (nn.Linear, "Linear leaves in_features and out_features open"),
        (torch.nn.Linear, "leaves in_features open"),
        (Net, "Linear[In, Out] at head leaves In open"),
        (Down, "Down at channels leaves In open"),
        (list[Tensor[3]], "leaves the number of items open"),
    ],
    ids=repr,
)
def test_an_open_size_is_named(kind, message):
    with pytest.raises(ShapeError) as error:
        sample(kind)
    assert message in str(error.value)


def test_other_bad_arguments():
    with pytest.raises(TypeError, match="cannot build str at 1"):
        sample(tuple[Tensor[1], str])
    with pytest.raises(TypeError, match=r"cannot build Linear in torch\.int64"):
        sample(nn.Linear[1, 1], dtype=torch.int64)
    with pytest.raises(ValueError, match="range of at least 0, but gets -1"):
        sample(Tensor[1], range=-1)
