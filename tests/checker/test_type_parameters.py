"""Python 3.12's syntax for generics."""

import sys

import pytest

from tests.checker.expectations import mismatches

PROGRAM = """\
from typed_nn import Tensor, nn

type Image[B: int, H: int] = Tensor[B, 3, H, H]
type Half[B: int, H: int] = Tensor[B, 3, "H // 2", "H // 2"]
type Rows = Float[torch.Tensor, "n 4"]
type Early[N: int] = Late[N]
type Late[N: int] = Tensor[N, 2]

class Head[In: int, Out: int](nn.Module):
    def __init__(self, inputs: In, outputs: Out) -> None:
        super().__init__()
        self.fc = nn.Linear(inputs, outputs)

    def forward[*Batch](self, x: Tensor[*Batch, In]) -> Tensor[*Batch, Out]:
        return self.fc(x)  # shape: [*Batch, Out]

class Swapped[In: int, Out: int](Head[In, Out]):
    def __init__(self, inputs: In, outputs: Out) -> None:
        super().__init__(outputs, inputs)  # error: [shape] takes inputs: In, but gets Out

def shrink[N: int, S: int](x: Image[N, S]) -> Half[N, S]:
    return F.avg_pool2d(x, 2)  # shape: [N, 3, S // 2, S // 2]

def stride[N: int, S: int](x: Image[N, S]) -> Half[N, S]:
    return x[..., ::2, ::2]  # error: [shape] not Tensor[N, 3, S // 2, S // 2]

def classify[B: int](head: Head[8, 10], x: Tensor[B, 9]) -> Tensor[B, 10]:
    return head(x)  # error: [shape] takes x: Tensor[*Batch, In], but gets Tensor[B, 9]

def corners(boxes: Rows) -> Rows:
    return boxes[:, :2]  # error: [shape] not Float[n, 4]

def pairs[N: int](x: Tensor[N]) -> Early[N]:
    return torch.stack([x, x], 1)

def bare(x: Image) -> Image:
    return x
"""


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the syntax is new in Python 3.12")
def test_type_parameters(tmp_path):
    assert mismatches({"main.py": PROGRAM}, tmp_path) == []
