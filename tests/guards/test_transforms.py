"""Guarded code under torch's tracers and transforms."""

import math
from dataclasses import dataclass
from typing import Generic

import pytest
import torch
from jaxtyping import Float
from torch._dynamo.testing import CompileCounter

import typed_nn
from tests.guards.common import B, D, rejected
from typed_nn import Tensor, assert_shape, checked, guards, nn

BLOCK = """
class Block(nn.Module, Generic[D]):
    def __init__(self, width: D) -> None:
        super().__init__()
        self.linear = nn.Linear(width, width)

    @decorator
    def forward(self, x: Tensor[B, D]) -> Tensor[B, D]:
        return self.linear(x).relu()
"""


@pytest.fixture(autouse=True)
def fresh_dynamo():
    torch.compiler.reset()


def blocks(decorator):
    """Twenty classes, each with a `forward` of its own."""
    spaces = [{**globals(), "decorator": decorator} for _ in range(20)]
    for space in spaces:
        exec(BLOCK, space)
    return [space["Block"](4) for space in spaces]


def test_twenty_classes_in_one_graph_compile_as_often_as_unguarded_ones():
    counts = []
    for decorator in (lambda function: function, checked):
        torch.compiler.reset()
        model, counter = torch.nn.Sequential(*blocks(decorator)), CompileCounter()
        compiled = torch.compile(model, backend=counter, fullgraph=True)
        x = torch.randn(2, 4)
        assert torch.equal(compiled(x), model(x))
        with guards(False):
            compiled(x)
        counts.append((counter.frame_count, counter.op_count))
    assert counts == [(1, 40)] * 2


def test_twenty_classes_compiled_one_by_one_stay_under_the_recompile_limit():
    counter = CompileCounter()
    compiled = [torch.compile(block, backend=counter, fullgraph=True) for block in blocks(checked)]
    for block in compiled * 2:
        block(torch.randn(2, 4))
    assert counter.frame_count == 20


@checked
@dataclass
class Output:
    logits: Tensor[B, 2]


@checked
def scale(x: Float[Tensor, "b {x.shape[1]}"], *, by: float = 2.0) -> Float[Tensor, "b _"]:
    return assert_shape(x, "b _") * by / math.sqrt(x.shape[1])


class Net(nn.Module, Generic[D]):
    def __init__(self, width: D) -> None:
        super().__init__()
        self.linear = nn.Linear(width, 2)

    @checked
    def forward(self, x: Tensor[B, D], *, extra: tuple[Tensor[B, D], ...] = ()) -> Tensor[B, 2]:
        return Output(self.linear(scale(x))).logits


def test_dynamic_shapes_compile_once():
    model, counter = Net(4), CompileCounter()
    compiled = torch.compile(model, backend=counter, fullgraph=True, dynamic=True)
    for x in (torch.randn(3, 4), torch.randn(5, 4)):
        assert torch.allclose(compiled(x), model(x))
    assert counter.frame_count == 1


@pytest.mark.skipif(
    not hasattr(torch._dynamo.config, "enable_trace_contextlib"), reason="this torch traces no contextmanager"
)
def test_the_switch_and_the_tensor_type_can_be_traced():
    def f(x):
        with typed_nn.guards(False):
            return x + 1 if isinstance(x, Tensor) else x

    assert torch.compile(f, backend="eager", fullgraph=True)(torch.zeros(1)).item() == 1


def test_a_graph_break_in_the_body_adds_no_frames():
    @checked
    def broken(x: Tensor[B]) -> Tensor[B]:
        y = x + 1
        torch._dynamo.graph_break()
        return y * 2

    counter = CompileCounter()
    assert torch.compile(broken, backend=counter)(torch.zeros(2)).tolist() == [2, 2]
    assert counter.frame_count == 2


class Plain(Net[D]):
    @checked
    def forward(self, x: Tensor[B, D], *, by: float = 1.0) -> Tensor[B, 2]:
        return Output(self.linear(scale(x, by=by))).logits


@pytest.mark.parametrize("strict", [False, True])
def test_export_keeps_the_batch_dynamic(strict):
    model, x = Plain(4), torch.randn(7, 4)
    dynamic = {"x": {0: torch.export.Dim("batch")}}
    program = torch.export.export(model, (torch.randn(3, 4),), dynamic_shapes=dynamic, strict=strict)
    assert torch.allclose(program.module()(x), model(x))


def test_fx_adds_no_nodes():
    model, x = Plain(4), torch.randn(3, 4)
    traced = torch.fx.symbolic_trace(model)
    assert torch.allclose(traced(x), model(x))
    with guards(False):
        assert traced.code == torch.fx.symbolic_trace(model).code


def test_vmap_and_grad_are_checked_per_example():
    model = Plain(4)
    assert torch.vmap(model)(torch.randn(5, 3, 4)).shape == (5, 3, 2)
    assert torch.func.grad(lambda x: model(x).sum())(torch.randn(3, 4)).shape == (3, 4)
    with rejected("but gets Tensor[4]"):
        torch.vmap(model)(torch.randn(5, 4))


@pytest.mark.filterwarnings("ignore")
def test_tensors_without_plain_sizes_pass():
    @checked
    def double(x: Tensor[B, D, 3]) -> Tensor[B, D, 3]:
        return x * 2

    parts = [torch.ones(1, 3), torch.ones(2, 3)]
    for layout in (torch.strided, torch.jagged):
        assert double(torch.nested.nested_tensor(parts, layout=layout)).is_nested
    assert torch.jit.trace(double, torch.ones(1, 2, 3))(torch.ones(2, 2, 3)).sum() == 24
