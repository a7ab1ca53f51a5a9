"""Holds a call of torch.nn.functional to real torch: as it is, with symbols for sizes, and half forgotten."""

import warnings

import torch
import torch.nn.functional as F

from tests.rules.calling import EXACT, WRONG, abstract, call, compare, is_rejected, judge, show
from typed_nn.rules.needs import Needs, Undecided
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import substitute_claim
from typed_nn.shapes.sizes import Role, Symbol, is_known, substitute, unknown_size


class Call:
    def __init__(self, name, *args, **kwargs):
        self.name, self.args, self.kwargs = f"torch.nn.functional.{name}", args, kwargs
        self.function = getattr(F, name)

    def __repr__(self):
        return f"{self.function.__name__}{show(self.args)} {show(self.kwargs)}".strip()

    def real(self):
        """torch's result, or None if it raises."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.function(*self.args, **self.kwargs)
        except (RuntimeError, ValueError, IndexError, AssertionError, TypeError):
            return None


def assert_agrees(sample, real):
    if real is None:
        assert is_rejected(sample.name, sample.args, sample.kwargs), f"{sample} should be rejected"
    else:
        verdict, told = judge(sample.name, sample.args, sample.kwargs, real)
        assert verdict == EXACT, f"{sample} is {show(real)}, not {told}"


class _Collecting(Needs):
    def __init__(self):
        self.claims = []

    def require(self, claim, why):
        super().require(claim, why)
        self.claims.append(claim)


def assert_formula_holds(sample, real):
    """With a symbol for each size of the first argument, the needs and the result evaluate to torch's."""
    first, *rest = abstract(sample.args)
    sizes = {Symbol(f"s{axis}", Role.NAME, axis=True): size for axis, size in enumerate(first.shape)}
    needs = _Collecting()
    told = call(sample.name, first.with_shape(tuple(sizes)), *rest, needs=needs, **abstract(sample.kwargs))
    assert all(substitute_claim(claim, sizes) is not False for claim in needs.claims), sample
    told, real = (told[0], real[0]) if isinstance(real, tuple) else (told, real)
    for size, actual in zip(told.shape, real.shape, strict=True):
        assert not is_known(size) or substitute(size, sizes) == actual, f"{sample}: {told}"


def _blurred(value, random):
    if random.random() < 0.2:
        return Unknown()
    if isinstance(value, Tensor):
        shape = [unknown_size() if random.random() < 0.3 else size for size in value.shape]
        if random.random() < 0.4:
            start = random.randint(0, len(shape))
            shape[start : random.randint(start, len(shape))] = [Axes()]
        return Tensor(tuple(shape)) if random.random() < 0.3 else value.with_shape(tuple(shape))
    if type(value) in (tuple, list):
        return type(value)(_blurred(item, random) for item in value)
    return value


def assert_sound_when_blurred(sample, real, random, times):
    """Knowing less of a valid call must never get it rejected, nor give a wrong result."""
    for _ in range(times):
        args = [_blurred(value, random) for value in abstract(sample.args)]
        kwargs = {key: _blurred(value, random) for key, value in abstract(sample.kwargs).items()}
        blurred = f"{sample} as {show(args)} {show(kwargs)}"
        try:
            told = call(sample.name, *args, **kwargs)
        except Undecided:
            continue
        except Exception as error:
            raise AssertionError(f"{blurred} is rejected") from error
        assert compare(told, real) != WRONG, f"{blurred} is {show(real)}, not {show(told)}"
        for tensor in told if isinstance(told, tuple) else (told,):
            assert sum(isinstance(size, Axes) for size in getattr(tensor, "shape", ())) <= 1, blurred


def floats(*shape):
    return torch.zeros(shape)


def doubles(*shape):
    return torch.zeros(shape, dtype=torch.float64)


def longs(*shape):
    return torch.zeros(shape, dtype=torch.int64)


def bools(*shape):
    return torch.zeros(shape, dtype=torch.bool)
