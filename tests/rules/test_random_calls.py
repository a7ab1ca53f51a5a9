"""Seeded random views, broadcasts and indices, right and wrong alike, with real torch as the judge."""

import math
import random
from collections import Counter
from functools import reduce

import pytest
import torch

from tests.rules.calling import EXACT, REJECTED, WRONG, is_rejected, judge, show
from tests.rules.sights import Blurred, Symbolic

pytestmark = pytest.mark.filterwarnings("ignore")

DTYPES = [torch.bool, torch.uint8, torch.int32, torch.int64, torch.float16, torch.float32, torch.complex64]


def some_shape(chance, least=0, most=4):
    return [chance.choice([1, 1, 2, 3, 4, 6]) for _ in range(chance.randint(least, most))]


def some_dim(chance, tensor):
    return chance.randint(-tensor.ndim - 1, tensor.ndim)


def nearly(chance, shape):
    """A shape that often broadcasts with the given one."""
    sizes = [chance.choice([size] * 6 + [1, 1, size + 1]) for size in shape]
    return some_shape(chance, most=1) + sizes if chance.random() < 0.2 else sizes[chance.randint(0, 2) :]


def regrouped(chance, count):
    sizes = []
    while count > 1 and len(sizes) < 3:
        sizes.append(chance.choice([size for size in range(1, count + 1) if count % size == 0]))
        count //= sizes[-1]
    sizes.append(count)
    for _ in range(chance.randint(0, 2)):
        sizes[chance.randrange(len(sizes))] = chance.choice([-1, -1, -1, 5, 2])
    return sizes


def view_call(chance):
    x = torch.zeros(some_shape(chance, least=chance.choice([0, 2, 2])))
    dim, other = some_dim(chance, x), some_dim(chance, x)
    side = x.shape[dim] if -x.ndim <= dim < x.ndim else 2
    count = chance.randint(1, 5)
    joined = [x, torch.zeros([chance.choice([size] * 5 + [count]) for size in x.shape])]
    return chance.choice(
        [
            ("Tensor.view", x, *regrouped(chance, x.numel())),
            ("reshape", x, regrouped(chance, x.numel())),
            ("flatten", x, dim, other),
            ("unflatten", x, dim, regrouped(chance, side)),
            ("squeeze", x),
            ("squeeze", x, dim),
            ("unsqueeze", x, dim),
            ("transpose", x, dim, other),
            ("movedim", x, dim, other),
            ("permute", x, chance.sample(range(x.ndim + chance.choice([0, 0, 1])), x.ndim)),
            (
                "Tensor.expand",
                x,
                some_shape(chance, most=1) + [chance.choice([-1, n, n, 3]) for n in x.shape],
            ),
            ("Tensor.repeat", x, some_shape(chance, least=1)),
            ("tile", x, some_shape(chance)),
            ("narrow", x, dim, chance.randint(-3, 3), count - 1),
            ("Tensor.unfold", x, dim, count, chance.randint(1, 3)),
            # A size that is not known is taken to be more than 1 where it is halved.
            ("chunk", x, 3 if (count, side) == (2, 1) else count, dim),
            ("split", x, count, dim),
            ("split", x, [1, side - chance.choice([1, 1, 0])], dim),
            ("tensor_split", x, count, dim),
            ("unbind", x, dim),
            ("diagonal", x, chance.randint(-3, 3), dim, other),
            ("cat", joined, dim),
            ("stack", joined, dim),
            ("sum", x, (dim, other), count > 2),
        ]
    )


def broadcast_call(chance):
    shape = some_shape(chance)

    def operand():
        return torch.ones(nearly(chance, shape), dtype=chance.choice(DTYPES))

    x, mask = operand(), operand().bool()
    y = chance.choice([operand(), operand(), operand(), 2, 2.5, True])
    real, more = x.real.float(), torch.ones(nearly(chance, shape))
    return chance.choice(
        [
            ("mul", x, y),
            ("Tensor.__truediv__", x, y),
            ("Tensor.__rmul__", x, y),
            ("Tensor.__imul__", x, y),
            ("Tensor.mul_", x, y),
            ("ne", x, y),
            ("where", mask, x, y),
            ("masked_fill", x, mask, 1),
            ("Tensor.masked_fill_", x, mask, 1),
            ("Tensor.copy_", real, more),
            ("addcmul", real, more, real),
            ("broadcast_tensors", x, more, mask),
        ]
    )


def some_index(chance, shape):
    def bound():
        return chance.choice([None, chance.randint(-7, 7)])

    def one(position):
        masked = [chance.choice([n] * 8 + [n + 1]) for n in shape[position : position + chance.randint(1, 2)]]
        return chance.choice(
            [
                chance.randint(-3, 2),
                slice(None),
                slice(bound(), bound()),
                slice(bound(), bound(), chance.choice([1, 2, 3, 3, -1])),
                None,
                chance.choice([True, False, [0, -1], [0, 2], torch.tensor(0)]),
                torch.zeros(chance.choice([[2], [1], [3, 1], [3, 2]]), dtype=torch.int64),
                torch.ones(masked, dtype=torch.bool),
            ]
        )

    items = [one(position) for position in range(chance.randint(1, len(shape) + 1))]
    if chance.random() < 0.3:
        items.insert(chance.randint(0, len(items)), ...)
    return items[0] if len(items) == 1 and chance.random() < 0.5 else tuple(items)


def index_call(chance):
    x = torch.zeros(some_shape(chance, least=1))
    index = some_index(chance, x.shape)
    try:
        part = x[index].shape
    except (IndexError, ValueError):
        part = x.shape
    # When nothing is picked, torch skips checks that the rules make unless they can tell so.
    if 0 in part and any(item is False or isinstance(item, list) for item in items_of(index)):
        return index_call(chance)
    if chance.random() < 0.7:
        return "Tensor.__getitem__", x, index
    return "Tensor.__setitem__", x, index, torch.ones(nearly(chance, part))


def items_of(index):
    return index if isinstance(index, tuple) else (index,)


def has_mask(index):
    """How many elements a mask picks is not known."""
    return any(torch.is_tensor(item) and item.dtype == torch.bool for item in items_of(index))


def check(make_call, count):
    chance = random.Random(make_call.__name__)
    verdicts = Counter()
    for _ in range(count):
        name, *args = make_call(chance)
        shown, name = f"{name}{show(args)}", f"torch.{name}"
        unsure = make_call is index_call and has_mask(args[1])
        try:
            real = reduce(getattr, name.split(".")[1:], torch)(*args)
        except (RuntimeError, IndexError, ValueError) as error:
            caught = is_rejected(name, args, {})
            assert caught or unsure or "not implemented for" in str(error), f"{shown} must fail: {error}"
            verdicts["caught"] += caught
            continue
        real = args[0] if real is None else real
        verdict, told = judge(name, args, {}, real)
        assert verdict == EXACT or (unsure and verdict not in (WRONG, REJECTED)), (
            f"{shown} is {show(real)}: {told}"
        )
        verdicts[verdict] += 1
        for sight in (Blurred(chance, hide_scalars=make_call is broadcast_call), Symbolic(chance)):
            verdict, told = judge(name, args, {}, real, sight)
            assert verdict not in (WRONG, REJECTED), f"{shown} is {show(real)}: {told}"
    assert min(verdicts["caught"], verdicts[EXACT]) >= math.ceil(count / 10)


@pytest.mark.parametrize("count", [1500, pytest.param(40_000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("make_call", [view_call, broadcast_call, index_call])
def test_rules_agree_with_torch(make_call, count):
    check(make_call, count)
