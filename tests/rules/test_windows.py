"""Seeded random convolutions, poolings, paddings and resizings, against real torch."""

from random import Random

import pytest
import torch
import torch.nn.functional as F

from tests.rules.calling import abstract
from tests.rules.layer_calls import (
    Call,
    assert_agrees,
    assert_formula_holds,
    assert_sound_when_blurred,
    doubles,
)
from typed_nn.rules.needs import Needs, Violation
from typed_nn.rules.torch.nn import pooling


def sides(random, rank, low, high):
    if random.random() < 0.5:
        return random.randint(low, high)
    return tuple(random.randint(low, high) for _ in range(rank))


# In float64 torch uses its own kernels, which check more than oneDNN's.
def image(random, rank, channels=2):
    batch = random.choices([(), (2,), (1, 2)], [3, 10, 1])[0]
    return doubles(*batch, channels, *(random.randint(1, 9) for _ in range(rank)))


def conv(random):
    rank, groups = random.randint(1, 3), random.choice([1, 1, 2])
    filters = random.choice([2, 4, 4, 3])
    weight = doubles(filters, 2, *(random.randint(1, 4) for _ in range(rank)))
    return Call(
        f"conv{rank}d",
        image(random, rank, random.choices([2 * groups, 3], [9, 1])[0]),
        weight,
        random.choices([None, doubles(filters), doubles(5)], [5, 5, 1])[0],
        stride=random.choice([1, sides(random, rank, 1, 3)]),
        padding=random.choice([sides(random, rank, 0, 2), sides(random, rank, 0, 2), "same", "valid"]),
        dilation=sides(random, rank, 1, 2),
        groups=groups,
    )


def conv_transpose(random):
    rank, groups = random.randint(1, 3), random.choice([1, 1, 2])
    return Call(
        f"conv_transpose{rank}d",
        image(random, rank, random.choices([4, 3], [9, 1])[0]),
        doubles(4, 3, *(random.randint(1, 4) for _ in range(rank))),
        random.choice([None, doubles(3 * groups)]),
        stride=sides(random, rank, 1, 3),
        padding=sides(random, rank, 0, 2),
        output_padding=random.choice([0, sides(random, rank, 0, 2)]),
        groups=groups,
        dilation=sides(random, rank, 1, 2),
    )


def pool(random, kind, **options):
    rank = random.randint(1, 3)
    options = {name: sides(random, rank, *span) for name, span in options.items()}
    return Call(
        f"{kind}_pool{rank}d",
        image(random, rank),
        sides(random, rank, 1, 4),
        random.choice([None, sides(random, rank, 1, 4)]),
        ceil_mode=random.random() < 0.5,
        **options,
    )


def max_pool(random):
    return pool(random, "max", padding=(0, random.randint(0, 2)), dilation=(1, 2))


def avg_pool(random):
    return pool(random, "avg", padding=(0, random.randint(0, 2)))


def adaptive_pool(random):
    rank = random.randint(1, 3)
    name = f"adaptive_{random.choice(['avg', 'max'])}_pool{rank}d"
    return Call(name, image(random, rank), sides(random, rank, 1, 3))


def window(random):
    spans = {"kernel_size": (1, 3), "dilation": (1, 2), "padding": (0, 2), "stride": (1, 3)}
    return {name: sides(random, 2, *span) for name, span in spans.items()}


def unfold(random):
    return Call("unfold", image(random, 2), **window(random))


def fold(random):
    options, size = window(random), (random.randint(5, 9), random.randint(5, 9))
    rows, columns = F.unfold(doubles(2, *size), **options).shape
    patches = doubles(3, rows + (random.random() < 0.2), columns + (random.random() < 0.2))
    return Call("fold", patches, size, **options)


def pad(random):
    rank = random.randint(1, 3)
    mode = random.choice(["constant", "reflect", "replicate", "circular"])
    amounts = tuple(random.randint(0, 3) for _ in range(2 * rank))
    return Call("pad", image(random, rank), amounts, mode)


def interpolate(random):
    rank = random.randint(1, 3)
    input = doubles(2, 3, *(random.randint(1, 9) for _ in range(rank)))
    mode = random.choice(["nearest", "nearest", "linear", "bilinear", "trilinear"])
    if random.random() < 0.4:
        return Call("interpolate", input, size=sides(random, random.randint(1, 3), 1, 9), mode=mode)
    return Call("interpolate", input, scale_factor=random.choice([2, 3.0, 0.5, 1.5, 0.3, 0.25]), mode=mode)


FAMILIES = [conv, conv_transpose, max_pool, avg_pool, adaptive_pool, unfold, fold, pad, interpolate]


@pytest.mark.parametrize("count", [150, pytest.param(4000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("family", FAMILIES)
def test_agrees_with_torch(family, count):
    random = Random(family.__name__)
    accepted = 0
    for _ in range(count):
        sample = family(random)
        real = sample.real()
        assert_agrees(sample, real)
        if real is not None:
            accepted += 1
            assert_formula_holds(sample, real)
            assert_sound_when_blurred(sample, real, random, times=2)
    assert count // 5 < accepted < count


def fits(size, *window):
    try:
        pooling.max_pool(Needs(), abstract(doubles(1, size)), *window, rank=1, exact=True)
    except Violation as violation:
        return violation.fault
    return True


def test_a_window_fits_when_it_sees_the_last_element():
    for size in range(4, 14):
        last_is_one = torch.eye(size)[-1:]
        for window in [(k, d, p) for k in range(1, 5) for d in range(1, 5) for p in range(k // 2 + 1)]:
            kernel, stride, padding = window
            last_start = (F.max_pool1d(last_is_one, *window).shape[-1] - 1) * stride - padding
            assert (fits(size, *window) is True) == (last_start + kernel >= size), (size, window)


def test_a_misfit_names_the_nearest_sizes_that_fit():
    window = (3, 5, 1)
    fault = fits(10, *window)
    assert fault.text == "does not fit length 10: (10 + 2 * 1 - 3) % 5 - 1 = 3 steps are dropped"
    assert fault.notes == ("lengths 7 and 11 fit; exact=False allows it",)
    assert [size for size in range(7, 12) if fits(size, *window) is True] == [7, 11]
