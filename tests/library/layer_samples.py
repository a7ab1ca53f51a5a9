"""One or more records for each typed layer: its arguments, and inputs that it takes."""

from typing import NamedTuple

import pytest
import torch

from typed_nn import nn

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])


class Sample(NamedTuple):
    name: str
    args: tuple
    kwargs: dict
    shapes: tuple

    def build(self, library=nn):
        torch.manual_seed(0)
        return getattr(library, self.name)(*self.args, **self.kwargs)

    def inputs(self, device="cpu", dtype=torch.float32):
        generator = torch.Generator().manual_seed(1)
        tensors = [torch.randn(shape, generator=generator, dtype=dtype) for shape in self.shapes]
        if self.name == "Embedding":
            tensors = [torch.randint(self.args[0], self.shapes[0], generator=generator)]
        if self.name == "SparseLinear":
            tensors[0][..., 0] = torch.randint(self.args[0], self.shapes[0][:-1], generator=generator)
        return tuple(tensor.to(device) for tensor in tensors)


def case(name, *args, on, **kwargs):
    return Sample(name, args, kwargs, on if isinstance(on[0], tuple) else (on,))


FROM_TORCH = [
    case("Linear", 5, 3, on=(2, 4, 5)),
    case("Conv1d", 4, 6, 3, dilation=2, groups=2, on=(2, 4, 9)),
    case("Conv2d", 3, 4, (3, 2), stride=(2, 1), padding=(1, 0), on=(2, 3, 6, 5)),
    case("Conv2d", 2, 2, 3, padding="same", padding_mode="reflect", bias=False, on=(2, 4, 5)),
    case("Conv3d", 1, 2, 2, stride=2, on=(2, 1, 4, 5, 3)),
    case("ConvTranspose1d", 2, 4, 3, 2, groups=2, on=(2, 2, 5)),
    case("ConvTranspose2d", 3, 2, 3, 2, 1, (1, 0), on=(2, 3, 3, 4)),
    case("ConvTranspose3d", 1, 2, 2, dilation=2, on=(2, 1, 2, 3, 2)),
    case("MaxPool1d", 2, return_indices=True, on=(2, 3, 8)),
    case("MaxPool2d", 3, 2, 1, on=(2, 3, 6, 7)),
    case("MaxPool3d", 2, ceil_mode=True, on=(2, 1, 3, 4, 5)),
    case("AvgPool1d", 2, on=(2, 3, 6)),
    case("AvgPool2d", [2, 3], divisor_override=2, on=(2, 3, 4, 6)),
    case("AvgPool3d", 3, 1, 1, count_include_pad=False, on=(2, 1, 3, 4, 3)),
    case("AdaptiveMaxPool1d", 3, on=(2, 3, 7)),
    case("AdaptiveMaxPool2d", (2, None), on=(2, 3, 5, 4)),
    case("AdaptiveMaxPool3d", 2, on=(2, 1, 3, 4, 5)),
    case("AdaptiveAvgPool1d", 3, on=(2, 3, 7)),
    case("AdaptiveAvgPool2d", 1, on=(2, 3, 5, 4)),
    case("AdaptiveAvgPool3d", (1, 2, 3), on=(2, 1, 3, 4, 5)),
    case("Upsample", scale_factor=(2, 3), on=(2, 3, 3, 2)),
    case("Upsample", torch.Size([5, 7]), mode="bilinear", on=(2, 3, 3, 2)),
    case("BatchNorm1d", 3, on=(4, 3)),
    case("BatchNorm2d", 3, momentum=0.5, on=(2, 3, 4, 5)),
    case("BatchNorm3d", 2, affine=False, on=(2, 2, 3, 2, 2)),
    case("InstanceNorm1d", 3, on=(3, 5)),
    case("InstanceNorm2d", 3, affine=True, track_running_stats=True, on=(2, 3, 4, 5)),
    case("InstanceNorm3d", 2, affine=True, on=(2, 2, 3, 2, 2)),
    case("LayerNorm", (4, 5), on=(2, 4, 5)),
    case("GroupNorm", 2, 4, on=(2, 4, 3)),
    case("Embedding", 7, 3, on=(2, 4)),
    case("MultiheadAttention", 4, 2, batch_first=True, on=((2, 3, 4), (2, 5, 4), (2, 5, 4))),
    case("MultiheadAttention", 4, 2, kdim=3, vdim=5, on=((3, 2, 4), (6, 2, 3), (6, 2, 5))),
    case("LSTM", 3, 4, 2, bidirectional=True, on=(3, 2, 3)),
    case("GRU", 3, 4, batch_first=True, on=((2, 3, 3), (1, 2, 4))),
]
NEW = [
    case("SparseLinear", 9, 3, on=(2, 4, 2)),
    case("LocallyConnected2d", 2, 3, (5, 6), (3, 2), stride=(1, 2), padding=(1, 0), on=(2, 2, 5, 6)),
]
ALL = FROM_TORCH + NEW


def for_each(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: sample.name)


def tensors_in(output):
    return [leaf for leaf in torch.utils._pytree.tree_leaves(output) if leaf is not None]


def total(output):
    """A scalar that depends on every element in its own way."""
    floating = [tensor.flatten() for tensor in tensors_in(output) if tensor.is_floating_point()]
    row = torch.cat(floating)
    return (row * torch.arange(len(row), device=row.device).cos()).sum()


def assert_same(left, right):
    torch.testing.assert_close(left, right, rtol=0, atol=0)
