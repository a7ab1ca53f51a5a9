"""numpy's stubs against real numpy, on seeded calls that are often wrong."""

from operator import attrgetter

import numpy as np
import pytest
import torch

from tests.rules.against_real import assert_mostly_exact, call, call_stub, verdicts
from typed_nn.rules.needs import Violation
from typed_nn.rules.values import CPU, Tensor, Unknown
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import FLOAT32, FLOAT64
from typed_nn.shapes.sizes import Role, Symbol

DTYPES = (np.float64, np.float64, np.float32, np.float32, np.int64, np.int32, np.uint8)


def array(dice, shape=None, least=0, most=3):
    shape = dice.shape(least, most) if shape is None else shape
    return (
        (np.random.default_rng(0).random(shape) * 4 + 1).astype(dice.choice(DTYPES))[...]
        if shape
        else np.ones(())
    )


def numbers(dice):
    kind = dice.one_of(int, int, float)
    return [kind(dice.uniform(1, 9)) for _ in range(dice.randint(1, 4))]


def operand(dice, shape):
    """Mostly an array, and at times a Python number or a list of them."""
    return dice.one_of(array(dice, shape), array(dice, shape), array(dice, shape), 3, 2.5, numbers(dice))


def axes(dice, rank):
    return dice.one_of(None, dice.axis(rank), dice.axis(rank), (dice.axis(rank), dice.axis(rank)))


def with_array(rest, least=0):
    """`rest` makes the other arguments from the array's shape."""

    def make(dice):
        first = array(dice, least=least)
        args, kwargs = rest(dice, first.shape)
        return call(first, *args, **kwargs)

    return make


def unary(dice):
    return call(operand(dice, dice.shape()))


def binary(dice):
    shape = dice.shape()
    return call(operand(dice, shape), operand(dice, dice.near(shape)))


def reduction(dice):
    first = dice.one_of(array(dice, least=1), array(dice, least=1), numbers(dice))
    return call(first, axis=axes(dice, np.ndim(first)), keepdims=dice.one_of(True, False))


def along(dice):
    first = dice.one_of(array(dice, least=1), array(dice, least=1), numbers(dice))
    return call(first, axis=dice.one_of(dice.axis(np.ndim(first)), -1))


def several(with_axis):
    def make(dice):
        shape = dice.shape(0, 3)
        arrays = [array(dice, dice.near(shape)) for _ in range(dice.randint(1, 3))]
        return call(dice.one_of(arrays, arrays, array(dice, least=1)), *[dice.axis(len(shape))] * with_axis)

    return make


def product(dice):
    inner = dice.randint(1, 3)
    right = dice.one_of((inner,), (*dice.shape(0, 1), inner, 2), (2, inner))
    return call(array(dice, dice.near((*dice.shape(0, 2), inner))), array(dice, right))


def index(dice, shape):
    def item():
        bound = dice.one_of(None, None, -3, -1, 0, 1, 2)
        picks = np.zeros(dice.shape(1, 2, sizes=(1, 2)), dtype=dice.one_of(np.int64, np.uint8))
        part = slice(bound, dice.one_of(None, -1, 0, 2), dice.one_of(None, 2, -1, -2))
        return dice.one_of(0, -1, 2, None, ..., part, part, picks, [0, 0])

    items = tuple(item() for _ in range(dice.randint(1, 3)))
    return items[0] if len(items) == 1 else items


def nested(dice):
    shape = dice.shape(1, 3)
    rows = [array(dice, dice.near(shape[1:])) for _ in range(shape[0])]
    data = dice.one_of(rows, [row.tolist() for row in rows], numbers(dice), range(3), [], 2, [True, False])
    return call(data, dtype=dice.one_of(None, None, np.float32, int, "uint8"), ndmin=dice.one_of(0, 0, 2))


def pad_widths(dice, shape):
    pairs = [(dice.randint(0, 2), dice.randint(0, 2)) for _ in dice.near(shape)]
    return call(dice.one_of(1, (1, 2), ((1, 2),), pairs, pairs))


def bounds(dice):
    return call(*[dice.one_of(-2, 1, 3, 7, 12, 0.5, 2.2) for _ in range(dice.randint(1, 3))])


def size(dice):
    return dice.one_of(3, dice.shape(1, 3), list(dice.shape(1, 3)))


def each(names, make):
    return dict.fromkeys(names.split(), make)


CALLS = {
    "array": nested,
    **each("zeros ones empty", lambda dice: call(size(dice), dice.one_of(None, np.float32, int, bool))),
    "full": lambda dice: call(size(dice), dice.one_of(1, 0.5, True)),
    **each("zeros_like ravel shape size ndim atleast_1d atleast_2d atleast_3d transpose", unary),
    "eye": lambda dice: call(dice.randint(1, 3), dice.one_of(None, 2)),
    "arange": bounds,
    "linspace": lambda dice: call(
        *(dice.one_of(0, -3, 0.1, 20) for _ in range(2)),
        dice.randint(0, 9),
        endpoint=dice.one_of(True, False),
        dtype=dice.one_of(None, int, np.float32),
    ),
    "meshgrid": lambda dice: call(
        *(array(dice, least=1, most=1) for _ in range(dice.randint(1, 3))),
        indexing=dice.one_of("xy", "ij"),
        sparse=dice.one_of(True, False),
    ),
    **each("square abs negative isnan", unary),
    **each("add subtract multiply divide floor_divide mod power maximum less equal", binary),
    "where": with_array(lambda dice, shape: call(operand(dice, shape), operand(dice, dice.near(shape)))),
    **each("sum prod mean std max min any median count_nonzero", reduction),
    **each("argmax cumsum cumprod sort argsort diff flip", along),
    "squeeze": with_array(lambda dice, shape: call(axes(dice, len(shape)))),
    "expand_dims": with_array(lambda dice, shape: call(axes(dice, len(shape) + 1) or 0)),
    "reshape": with_array(
        lambda dice, shape: call(dice.one_of(-1, (2, -1), dice.near(shape[::-1]), [-1, 1, 3]))
    ),
    **each(
        "swapaxes moveaxis", with_array(lambda dice, s: call(dice.axis(len(s)), dice.axis(len(s))), least=1)
    ),
    "broadcast_to": with_array(lambda dice, shape: call(dice.near((2, *shape)))),
    "tile": with_array(lambda dice, shape: call(size(dice))),
    "repeat": with_array(
        lambda dice, s: call(dice.one_of(2, [2], [1, 2]), dice.one_of(None, dice.axis(len(s))))
    ),
    "pad": with_array(pad_widths, least=1),
    **each("diag triu", with_array(lambda dice, shape: call(dice.randint(-2, 2)), least=1)),
    "take": with_array(
        lambda dice, s: call(np.zeros(dice.shape(0, 2), int), dice.one_of(None, dice.axis(len(s))))
    ),
    "delete": with_array(lambda dice, shape: call(0, dice.one_of(None, dice.axis(len(shape)))), least=1),
    **each("concatenate stack", several(with_axis=True)),
    **each("hstack vstack dstack column_stack", several(with_axis=False)),
    **each(
        "split array_split",
        with_array(lambda dice, s: call(dice.one_of(1, 2, 3, [1], [1, 3], [-1]), dice.axis(len(s))), least=1),
    ),
    **each("matmul dot inner outer kron", product),
    "tensordot": lambda dice: call(*product(dice)[0], dice.one_of(0, 1, (-1, 0), ([-1], [-1]))),
    "einsum": lambda dice: call(dice.one_of("...i,i->...", "...i,...ij", "ai,ij->ja"), *product(dice)[0]),
    "convolve": lambda dice: call(
        array(dice, least=1, most=1), numbers(dice), dice.one_of("full", "same", "valid")
    ),
    "cov": lambda dice: call(array(dice, dice.shape(1, 3, sizes=(2, 3))), rowvar=dice.one_of(True, False)),
    "insert": with_array(lambda dice, shape: call(0, 1, dice.one_of(None, dice.axis(len(shape)))), least=1),
    "linalg.norm": lambda dice: call(
        array(dice, least=1), axis=axes(dice, 2), keepdims=dice.one_of(True, False)
    ),
    **each("linalg.svd linalg.pinv linalg.qr linalg.det", lambda dice: call(array(dice, least=1))),
    "random.randn": lambda dice: call(*dice.shape(1, 3)),
    "random.permutation": lambda dice: call(dice.one_of(4, array(dice, least=1))),
    "random.choice": lambda dice: call(
        dice.one_of(3, array(dice, least=1, most=2)), size(dice), replace=dice.one_of(True, False)
    ),
    "ndarray.__getitem__": with_array(lambda dice, shape: call(index(dice, shape)), least=2),
    "ndarray.__iadd__": with_array(lambda dice, shape: call(operand(dice, dice.near(shape))), least=1),
    "ndarray.__rtruediv__": with_array(lambda dice, shape: call(dice.one_of(2, 2.5)), least=1),
    "ndarray.astype": with_array(lambda dice, shape: call(dice.one_of(np.uint8, float, "float32", bool))),
    "ndarray.reshape": with_array(lambda dice, shape: call(*dice.one_of((-1,), (2, -1), (shape[::-1],)))),
    "ndarray.transpose": with_array(
        lambda dice, shape: call(*dice.one_of((), (1, 0), ((2, 0, 1),), (0, -1, 1)))
    ),
}

# The dtype of these depends on numpy's version, or is followed only as far as "floating".
LOOSE_DTYPES = {
    **each("sqrt log2 round", unary),
    "clip": with_array(lambda dice, shape: call(dice.one_of(None, 1, 0.5), operand(dice, dice.near(shape)))),
    "fft.rfft": with_array(lambda dice, shape: call(dice.one_of(None, 5), dice.axis(len(shape))), least=1),
    "fft.fft2": lambda dice: call(array(dice, least=1), dice.one_of(None, (3, 4))),
    "percentile": with_array(
        lambda dice, shape: call(dice.one_of(50, [25, 75]), axes(dice, len(shape))), least=1
    ),
}


@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", CALLS | LOOSE_DTYPES)
def test_agrees_with_numpy(name, count):
    counts = verdicts(attrgetter(name)(np), f"numpy.{name}", (CALLS | LOOSE_DTYPES)[name], count)
    assert_mostly_exact(counts, exact=0.2 if name in LOOSE_DTYPES else 0.85)


def doubles(*shape):
    return Tensor(shape, FLOAT64, CPU, "numpy")


def test_the_product_of_a_shape_is_a_size():
    h, batch, unknown = Symbol("h", Role.NAME, axis=True), Axes("batch"), Unknown()
    assert call_stub("numpy.prod", (3, h, h)) == 3 * h * h
    assert call_stub("numpy.prod", call_stub("numpy.array", (3, h))) == 3 * h
    assert call_stub("numpy.prod", (batch, 2)) == 2 * batch.numel
    assert call_stub("numpy.prod", unknown) is call_stub("numpy.prod", unknown)


def test_rows_of_unlike_lengths_are_wrong_unless_they_are_objects():
    with pytest.raises(Violation, match="rows of one shape"):
        call_stub("numpy.array", [[1, 2], [3]])
    assert call_stub("numpy.array", [[1, 2], [3]], dtype=object).rank is None


def test_an_array_to_the_left_of_a_tensor():
    tensor = Tensor((3,), FLOAT32, CPU)
    with pytest.raises(TypeError):
        np.ones(3) * torch.ones(3)
    with pytest.raises(Violation, match="convert one of them"):
        call_stub("numpy.ndarray.__mul__", doubles(3), tensor)
    assert repr(call_stub("numpy.ndarray.__mul__", doubles(), tensor)) == "Tensor[3]"
    assert repr(call_stub("numpy.ndarray.__truediv__", doubles(2, 1), tensor)) == "Tensor[2, 3]"
