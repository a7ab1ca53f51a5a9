"""einops' functions against real einops, on seeded patterns that are often wrong."""

import math

import einops
import pytest
import torch

from tests.rules.against_real import assert_mostly_exact, call, verdicts
from tests.rules.calling import call as call_stub
from typed_nn.rules.einops.patterns import parse_recipe
from typed_nn.rules.needs import Needs, Violation
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.sizes import Role, Symbol


def array(dice, shape, numpy=False):
    tensor = torch.ones(shape, dtype=dice.one_of(*[torch.float32] * 8, torch.int32))
    return tensor.numpy() if numpy else tensor


def grouped(dice, names, merge_ellipsis):
    groups = []
    for name in names:
        if groups and dice.random() < 0.35 and (merge_ellipsis or "..." not in (name, *groups[-1])):
            groups[-1].append(name)
        else:
            groups.append([name])
    if dice.random() < 0.2:
        groups.insert(dice.randint(0, len(groups)), dice.one_of([], ["1"]))
    return groups


def spelled(groups):
    return " ".join(group[0] if len(group) == 1 else f"({' '.join(group)})" for group in groups)


def garbled(dice, pattern):
    position = dice.randrange(len(pattern))
    return (
        pattern[:position] + dice.choice("()._ a,2") + pattern[position:] if dice.random() < 0.1 else pattern
    )


def transform_call(operation):
    def make(dice):
        sizes = {name: dice.randint(1, 4) for name in ("a", "bb", "c_1", "d", "new")} | {"1": 1, "2": 2}
        names = dice.sample(
            ["a", "bb", "c_1", "d", "...", *["2"] * (operation == "reduce")], dice.randint(1, 4)
        )
        kept = [name for name in names if name != "2" and (operation != "reduce" or dice.random() < 0.6)]
        kept += dice.sample(["new", "2"], dice.randint(0, 2)) if operation == "repeat" else []
        left, right = grouped(dice, names, False), grouped(dice, dice.sample(kept, len(kept)), True)
        shape = []
        for group in left:
            shape += dice.shape(0, 2) if group == ["..."] else [math.prod(sizes[name] for name in group)]
        given = [name for group in left for name in group[dice.random() < 0.8 :]] + ["new"] * ("new" in kept)
        lengths = {name: sizes[name] for name in given if name.isidentifier() and dice.random() < 0.95}
        tensor = array(dice, dice.near(shape), dice.random() < 0.2)
        if tensor.ndim > 1 and dice.random() < 0.1:
            tensor = list(tensor)
        reduction = [dice.one_of("sum", "mean", "max", "any", "prod")] * (operation == "reduce")
        return call(tensor, garbled(dice, f"{spelled(left)} -> {spelled(right)}"), *reduction, **lengths)

    return make


def einsum_call(dice):
    sizes = {name: (dice.randint(1, 4),) for name in ("row", "col", "d_model")} | {"...": dice.shape(0, 2)}
    terms = [dice.sample(sorted(sizes), dice.randint(1, 3)) for _ in range(dice.randint(1, 3))]
    used = sorted({name for term in terms for name in term})
    pattern = (
        ", ".join(map(" ".join, terms)) + " -> " + " ".join(dice.sample(used, dice.randint(0, len(used))))
    )
    operands = [torch.ones(dice.near(sum((sizes[name] for name in term), ()))) for term in terms]
    return call(*operands, garbled(dice, pattern))


def pack_call(dice):
    before, after = dice.shape(0, 1), dice.shape(0, 2)
    pattern = " ".join([*"b"[: len(before)], "*", *"de"[: len(after)]])
    shapes = [dice.near((*before, *dice.shape(0, 2), *after)) for _ in range(dice.randint(1, 3))]
    return call([torch.ones(shape) for shape in shapes], garbled(dice, pattern))


def unpack_call(dice):
    shapes = [dice.shape(0, 2) for _ in range(dice.randint(1, 3))]
    tensor = torch.ones(dice.near((2, sum(map(math.prod, shapes)), 3)))
    if shapes[0] and dice.random() < 0.3:
        shapes[0] = (-1, *shapes[0][1:])
    return call(tensor, shapes, "b * d")


def parse_shape_call(dice):
    pattern = " ".join(dice.sample(["a", "b", "_", "_", "...", "1", "2"], dice.randint(1, 4)))
    return call(torch.ones(dice.shape(1, 4, sizes=(1, 2))), pattern)


CALLS = {
    **{operation: transform_call(operation) for operation in ("rearrange", "reduce", "repeat")},
    "einsum": einsum_call,
    "pack": pack_call,
    "unpack": unpack_call,
    "parse_shape": parse_shape_call,
}


@pytest.mark.parametrize("count", [400, pytest.param(5000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_einops(name, count):
    assert_mostly_exact(verdicts(getattr(einops, name), f"einops.{name}", CALLS[name], count), caught=0.95)


class Recorder(Needs):
    def __init__(self):
        self.required = []

    def require(self, claim, why):
        self.required.append(str(claim))


def test_splitting_a_symbolic_size_requires_a_multiple():
    batch, needs = Axes("batch"), Recorder()
    width, heads = Symbol("width", Role.NAME, axis=True), Symbol("heads", Role.NAME, axis=True)
    split = call_stub(
        "einops.rearrange", Tensor((batch, width)), "... (h d) -> h ... d", h=heads, needs=needs
    )
    assert split.shape == (heads, batch, width // heads)
    assert needs.required == ["width % heads == 0"]


def test_splitting_a_product_requires_nothing():
    needs, d = Recorder(), Symbol("d", Role.NAME, axis=True)
    assert call_stub("einops.rearrange", Tensor((8 * d,)), "(h d) -> h d", h=8, needs=needs).shape == (8, d)
    assert needs.required == []


@pytest.mark.parametrize(
    "pattern, lengths, message",
    [
        (
            "b (h d) -> b h d",
            {"h": 3},
            "cannot split (h d) of Tensor[2, 10] with h = 3: 10 is not a multiple of 3",
        ),
        (
            "b (h d) -> b h d",
            {"h": 2, "d": 4},
            "takes 8 for (h d) with h = 2, d = 4, but gets 10 in Tensor[2, 10]",
        ),
        ("b n d -> b d n", {}, "takes 3 axes, but gets Tensor[2, 10]"),
        ("b (h d) -> b h d", {}, "(h d) cannot be split without the length of h or d"),
        ("b n -> b m", {}, "n is on the left only"),
    ],
)
def test_faults_name_the_pattern_and_the_axis(pattern, lengths, message):
    with pytest.raises(Violation) as caught:
        call_stub("einops.rearrange", Tensor((2, 10)), pattern, **lengths)
    assert f'"{pattern}"' in str(caught.value)
    assert message in str(caught.value)


def test_a_pattern_is_parsed_once():
    assert parse_recipe("a b -> b a", "rearrange", ()) is parse_recipe("a b -> b a", "rearrange", ())
