"""Type parameter lists and `type` statements, from Python 3.12."""

import sys

import pytest
from torch import zeros

from tests.guards.common import rejected

SOURCE = """
from dataclasses import dataclass
from typed_nn import Tensor, checked, nn

type Half[H: int, B: int] = Tensor[B, "H // 2"]
type Tree = Tensor[2] | list[Tree]

class Down[In: int, Out: int](nn.Module):
    def __init__(self, channels: In, filters: Out) -> None:
        super().__init__()

    @checked
    def forward[*Batch](self, x: Tensor[*Batch, In]) -> Tensor[*Batch, Out]:
        return x[..., :2]

@checked
@dataclass
class Rays[N: int]:
    origins: Tensor[N, 3]

@checked
def halve[W: int](x: Tensor[1, W], step: int) -> Half[W, 1]:
    return x[:, ::step]

@checked
def walk[N: int](tree: Tree, rays: Rays[N], count: N) -> int:
    return count
"""


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs Python 3.12")
@pytest.mark.parametrize("first_line", ["", "from __future__ import annotations"])
def test_type_parameters_and_type_statements(first_line):
    names = {"__name__": __name__}
    exec(first_line + SOURCE, names)
    down, halve, walk, rays = (names[name] for name in ("Down", "halve", "walk", "Rays"))
    assert down(3, 2)(zeros(5, 3)).shape == (5, 2)
    with rejected("Out = 4, from self"):
        down(3, 4)(zeros(5, 3))
    assert halve(zeros(1, 8), 2).shape == (1, 4)
    with rejected("W // 2 = 4"):
        halve(zeros(1, 8), 4)
    assert walk([[zeros(2)]], rays(zeros(4, 3)), 4) == 4
    with rejected("tree[0][0]"):
        walk([[zeros(3)]], rays(zeros(4, 3)), 4)
    with rejected("N = 4, from rays"):
        walk([], rays(zeros(4, 3)), 5)
