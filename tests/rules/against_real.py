"""Seeded calls, made both of a real library and of its stubs.

Each call is also repeated with part of the input forgotten or named, which may never turn it wrong.
"""

import math
import random
import warnings
from collections import Counter
from functools import cache

import numpy as np
import torch

from tests.rules import calling
from tests.rules.calling import EXACT, REJECTED, UNKNOWN, WRONG
from typed_nn.checker.values.operators import Operator
from typed_nn.rules.needs import Needs, Undecided, Violation
from typed_nn.rules.promotion import named
from typed_nn.rules.values import CPU, Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import substitute_claim
from typed_nn.shapes.dtypes import ANY_DTYPE
from typed_nn.shapes.sizes import Expr, Role, Symbol, substitute

CAUGHT, MISSED = "caught", "missed"


class Dice(random.Random):
    def shape(self, least=0, most=4, sizes=(1, 2, 2, 3, 3, 4)):
        return tuple(self.choice(sizes) for _ in range(self.randint(least, most)))

    def near(self, shape):
        """Mostly the same shape, and at times one that broadcasts with it, or does not."""
        shape = [self.choice((1, size + 1)) if self.random() < 0.1 else size for size in shape]
        return tuple(shape[self.random() < 0.1 :])

    def axis(self, rank):
        return (
            self.randint(-rank - 1, rank) if self.random() < 0.15 or not rank else self.randrange(-rank, rank)
        )

    def one_of(self, *choices):
        return self.choice(choices)


def abstract(value):
    if isinstance(value, np.ndarray | np.generic):
        return Tensor(value.shape, named(value.dtype.name), CPU, "numpy")
    if isinstance(value, type) and issubclass(value, np.generic):
        return named(np.dtype(value).name)
    if isinstance(value, tuple | list):
        return (list if isinstance(value, list) else tuple)(map(abstract, value))
    if isinstance(value, dict):
        return {key: abstract(item) for key, item in value.items()}
    return calling.abstract(value)


def blurred(value, dice, symbols):
    """The value with some sizes named, a run of axes left open, or the dtype unknown."""
    if type(value) in (tuple, list):
        return type(value)(blurred(item, dice, symbols) for item in value)
    if not isinstance(value, Tensor):
        return value
    shape = list(value.shape)
    for position, size in enumerate(shape):
        if size > 1 and dice.random() < 0.4:
            shape[position] = symbols.setdefault(size, Symbol(f"n{size}", Role.NAME, axis=True))
    if shape and dice.random() < 0.5:
        start = dice.randint(0, len(shape)) * dice.randint(0, 1)
        shape[start : dice.randint(start, len(shape))] = [Axes()]
    return Tensor(
        tuple(shape), ANY_DTYPE if dice.random() < 0.2 else value.dtype, value.device, value.library
    )


def compare(told, real, sizes):
    if isinstance(told, Expr):
        told = substitute(told, sizes)
    if isinstance(told, Unknown) or (isinstance(told, Expr) and isinstance(real, int | np.integer)):
        return UNKNOWN
    if isinstance(told, Tensor):
        return _compare_arrays(told, real, sizes)
    if isinstance(told, dict):
        keys = sorted(real)
        return (
            compare([told[key] for key in keys], [real[key] for key in keys], sizes)
            if sorted(told) == keys
            else WRONG
        )
    if isinstance(told, tuple | list):
        return _compare_rows(told, real, sizes) if isinstance(real, tuple | list) else WRONG
    if np.ndim(real) or isinstance(told, float) != isinstance(real, float | np.floating):
        return WRONG
    return EXACT if math.isclose(told, real, rel_tol=1e-14) else WRONG


def _worst(verdicts):
    return next((verdict for verdict in (WRONG, UNKNOWN) if verdict in verdicts), EXACT)


def _compare_rows(told, real, sizes):
    runs = [position for position, item in enumerate(told) if isinstance(item, Many | Axes)]
    front, back = (told[: runs[0]], told[runs[-1] + 1 :]) if runs else (told, ())
    if len(front) + len(back) > len(real) or (not runs and len(told) < len(real)):
        return WRONG
    pairs = [*zip(front, real, strict=False), *zip(back[::-1], real[::-1], strict=False)]
    return _worst([compare(item, other, sizes) for item, other in pairs] + [UNKNOWN] * len(runs))


def _compare_arrays(told, real, sizes):
    if isinstance(real, int | float):
        real = np.asarray(real)
    truth = abstract(real)
    if not isinstance(truth, Tensor) or truth.library != told.library or not told.dtype.may_be(truth.dtype):
        return WRONG
    if sum(isinstance(size, Axes) for size in told.shape) > 1:
        return WRONG
    if told.content is not None and compare(told.content, real.flatten().tolist(), sizes) == WRONG:
        return WRONG
    return _worst([compare(told.shape, truth.shape, sizes), EXACT if told.dtype == truth.dtype else UNKNOWN])


@cache
def _array_method(name):
    (ndarray,) = calling.definitions("numpy.ndarray")
    return Operator(name, [node for node in ndarray.body if getattr(node, "name", None) == name])


class _AtSizes(Needs):
    """Holds every requirement on named sizes to the sizes that the real call had."""

    def __init__(self, sizes):
        self.sizes = sizes

    def require(self, claim, why):
        if substitute_claim(claim, self.sizes) is False:
            # `x[1:3]` is taken to promise an axis of 3 or more, although it runs on a shorter one.
            raise Undecided(why().text) if why().text.startswith("slices") else Violation(why())


def call_stub(name, *args, needs=None, **kwargs):
    owner, _, method = name.rpartition(".")
    if owner == "numpy.ndarray":
        return calling.applied(_array_method(method), needs or Needs(), args, kwargs)
    return calling.call(name, *args, needs=needs, **kwargs)


def _judge(name, args, kwargs, real, sizes):
    try:
        told = call_stub(name, *args, needs=_AtSizes(sizes), **kwargs)
    except Violation as violation:
        return (CAUGHT if isinstance(real, Exception) else REJECTED), violation
    except Undecided as reason:
        return (MISSED if isinstance(real, Exception) else UNKNOWN), reason
    return (MISSED if isinstance(real, Exception) else compare(told, real, sizes)), told


def verdicts(function, name, make_call, count):
    """Counts the verdicts on `count` calls, and fails on the first that is wrong or falsely rejected."""
    dice, counts = Dice(name), Counter()
    torch.manual_seed(0)
    for _ in range(count):
        args, kwargs = make_call(dice)
        known, keywords = abstract(args), abstract(kwargs)
        try:
            with warnings.catch_warnings(action="ignore"):
                real = function(*args, **kwargs)
        except Exception as error:
            real = error
        symbols = {}
        for given in (known, blurred(known, dice, symbols)):
            sizes = {symbol: size for size, symbol in symbols.items() if given is not known}
            verdict, told = _judge(name, given, keywords, real, sizes)
            assert verdict not in (WRONG, REJECTED), (
                f"{name}{calling.show(given)} {keywords}, for {calling.show(known)}, "
                f"is {calling.show(abstract(real))}, not {calling.show(told)}"
            )
            counts[verdict] += given is known
    return counts


def assert_mostly_exact(counts, exact=0.9, caught=0.75):
    assert counts[EXACT] >= exact * (counts[EXACT] + counts[UNKNOWN]) > 0, counts
    assert counts[MISSED] <= 2 + (1 - caught) * (counts[CAUGHT] + counts[MISSED]), counts


def call(*args, **kwargs):
    return args, kwargs
