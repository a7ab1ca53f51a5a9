"""Holds layouts to real torch: the order of factors to the elements, and the verdict on `view` to its own.

A chain of random views starts from an `arange`, so an element's value is its first position. Stepping along
a factor must then add the same amount everywhere, and the same as wherever else that factor occurs.
"""

import ast
import math
import random
from collections import Counter

import einops
import pytest
import torch

from tests.rules.calling import operator_named
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.library.layouts import strides
from typed_nn.checker.project import Project
from typed_nn.rules.layouts import STRETCHED, factors_of
from typed_nn.rules.values import Tensor

PRELUDE = "import einops, torch; import torch.nn.functional as F"


def regrouped(rng, shape):
    """The same elements, mostly with neighbouring axes merged or one split, and sometimes in any sizes."""
    primes = [prime for size in shape for prime in primes_of(size)]
    if rng.random() < 0.25:
        rng.shuffle(primes)
    sizes = [1]
    for prime in primes:
        sizes[-1:] = [sizes[-1] * prime] if rng.random() < 0.45 or len(sizes) == 5 else [sizes[-1], prime]
    sizes = sizes[1:] if sizes[0] == 1 and len(sizes) > 1 and rng.random() < 0.7 else sizes
    if rng.random() < 0.3:
        sizes[rng.randrange(len(sizes))] = -1
    return tuple(sizes)


def primes_of(size):
    prime = next((one for one in range(2, size + 1) if size % one == 0), None)
    return [prime, *primes_of(size // prime)] if prime else []


def random_view(rng, shape):
    rank = len(shape)
    a, b = rng.randrange(rank), rng.randrange(rank)
    before, size = ":, " * a, shape[a]
    kept = rng.randint(1, size)
    letters = list("abcdefgh"[:rank])
    shuffled = rng.sample(letters, rank)
    pattern = f"{' '.join(letters)} -> ({' '.join(shuffled[:2])}) {' '.join(shuffled[2:])}"
    return rng.choice(
        [
            *[f"x.view{regrouped(rng, shape)}"] * 5,
            *[f"x.reshape{regrouped(rng, shape)}"] * 3,
            *[f"x.transpose({a}, {b - rank})"] * 3,
            f"x.permute{tuple(rng.sample(range(rank), rank))}",
            f"x.movedim({a}, {b})",
            f"x.flatten({min(a, b)}, {max(a, b)})",
            f"x.unflatten({a}, {regrouped(rng, [size])})",
            f"x.unsqueeze({a})",
            f"x.squeeze({a})",
            f"x[{before}None]",
            f"x[{before}:{kept}]",
            f"x[{before}::2]",
            f"x[{before}{kept - 1}]",
            f"x.narrow({a}, 0, {kept})",
            f"x.chunk(2, {a})[-1]",
            f"x.unbind({a})[0]",
            f"x.expand{tuple(3 if one == 1 else one for one in shape)}",
            f"x.repeat{tuple(2 if at == a else 1 for at in range(rank))}",
            f"x.repeat_interleave(2, {a})",
            f"einops.rearrange(x, '{pattern}')",
            rng.choice(
                ["x.contiguous()", "x.clone()", "x.detach()", "x.double().float()", "x + 0", "x.relu()"]
            ),
        ]
    )


def random_computation(rng, shape):
    """These make other elements, so only their strides can be held to torch."""
    a = rng.randrange(len(shape))
    beside = tuple(rng.choice([1, size]) for size in shape[a:])
    return rng.choice(
        [
            f"x * torch.ones({beside})",
            f"torch.ones({beside}) - x",
            f"x + torch.ones({tuple(shape[::-1])}).permute{tuple(range(len(shape)))[::-1]}",
            f"x @ torch.ones({shape[-1]}, 2)",
            f"torch.ones(2, {shape[-2:][0]}) @ x",
            f"F.linear(x, torch.ones(4, {shape[-1]}), torch.ones(4))",
            f"F.linear(x, torch.ones(4, {shape[-1]}))",
            f"torch.cat([x, x], {a})",
            f"torch.stack([x, x], {a})",
            f"x.softmax({a})",
            "F.embedding(x.long().clamp(0, 1), torch.ones(2, 3))",
            "x.masked_fill(x > 3, 0.0)",
            "x.clone().mul_(2)",
            "F.gelu(x)",
            "x.clamp(min=1) / 2",
            "x.contiguous(memory_format=torch.channels_last)",
        ]
    )


def random_chain(rng, computes):
    """Each line with the tensor that torch gave, or None for a `view` that it refused."""
    shape = tuple(rng.choice([1, 2, 2, 3, 4, 6]) for _ in range(rng.randint(2, 4)))
    line = f"torch.arange({math.prod(shape)}.0).view{shape}"
    chain = [(line, x := eval(line))]
    while len(chain) < 9 and 0 < x.dim() < 7 and x.numel() < 3000:
        line = (random_computation if computes and rng.random() < 0.3 else random_view)(rng, tuple(x.shape))
        try:
            x = eval(line, {"torch": torch, "einops": einops, "F": torch.nn.functional, "x": x})
        except RuntimeError as error:
            if "view size is not compatible" in str(error):
                chain.append((line, None))
        else:
            chain.append((line, x))
    return chain


def checked(lines, tmp_path, monkeypatch):
    """The last tensor that the checker made on each line, and the lines where it found that torch fails."""
    project, made, answer = Project(), {}, hooks.operator_applied

    def watch(run, call, result):
        answer(run, call, result)
        made[run.user_frame().node.lineno - 2] = result

    monkeypatch.setattr(hooks, "operator_applied", watch)
    (tmp_path / "main.py").write_text("\n".join([PRELUDE, *lines]))
    report = project.check(str(tmp_path / "main.py"))
    assert not report.failures
    return made, {one.span.line - 2 for one in report.findings if one.code == "shape"}


def assert_factors_hold(tensor, real, steps):
    axes = [factors_of(axis) for axis in tensor.layout.axes]
    assert [math.prod(one.size for one in axis) for axis in axes] == list(real.shape)
    factors = [one for axis in axes for one in axis]
    elements = real.reshape([one.size for one in factors])
    for at, factor in enumerate(factors):
        gains = elements.diff(dim=at).movedim(at, 0).reshape(factor.size - 1, -1)
        if "copies" in factor.roles:
            assert not gains.any()
        # A new factor may cut across the old ones, and then its gains vary from the start.
        seen = set(map(tuple, gains.T.tolist()))
        known = steps.setdefault(factor.identity, seen)
        assert seen == known or len(known) > 1


def assert_order_holds(tensor, real):
    placed = [(place, at) for at, place in enumerate(tensor.layout.order) if place is not None]
    assert [at for _, at in placed] == [at for at, size in enumerate(real.shape) if size != 1]
    for place, at in placed:
        assert (place == STRETCHED) == (real.stride(at) == 0)
        for other_place, other in placed if place != STRETCHED else ():
            is_next = real.stride(at) == real.stride(other) * real.size(other)
            assert is_next == (other_place == place + 1)


def hold_to_torch(seed, tmp_path, monkeypatch, computes):
    rng, counts = random.Random(seed), Counter()
    chains = [random_chain(rng, computes) for _ in range(40)]
    rows = [
        (f"{'_' if real is None else 'x'} = {line}", real, chain) for chain in chains for line, real in chain
    ]
    made, refused = checked([line for line, _, _ in rows], tmp_path, monkeypatch)
    steps = {}
    for at, (line, real, chain) in enumerate(rows):
        try:
            assert real is None or at not in refused
            counts["torch refuses"] += real is None
            counts["refused"] += at in refused
            tensor = made.get(at)
            if real is None or not isinstance(tensor, Tensor) or "chunk" in line or "unbind" in line:
                continue
            if not computes:
                assert_factors_hold(tensor, real, steps)
                counts["merged"] += any(len(axis) > 1 for axis in tensor.layout.axes)
            if tensor.layout.order is not None:
                assert_order_holds(tensor, real)
                counts["strided"] += bool(strides.breaks(tensor.layout.order))
        except AssertionError as error:
            raise AssertionError(f"{line} in {[text for text, _ in chain]}") from error
    return counts


@pytest.mark.parametrize("seeds", [4, pytest.param(200, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("computes", [False, True], ids=["views", "computations"])
def test_layouts_agree_with_torch(computes, seeds, tmp_path, monkeypatch):
    counts = Counter()
    for seed in range(seeds):
        with monkeypatch.context() as patch:
            counts += hold_to_torch(seed, tmp_path, patch, computes)
    assert counts["strided"] >= 10 * seeds
    assert computes or counts["merged"] >= 20 * seeds
    assert counts["refused"] >= counts["torch refuses"] // 2


@pytest.mark.filterwarnings("ignore")
def test_each_operator_on_elements_keeps_the_order_that_is_claimed(tmp_path, monkeypatch):
    start = "torch.ones(2, 3, 4).permute(2, 0, 1)"
    scope = {"torch": torch, "F": torch.nn.functional, "x": eval(start)}
    calls = {}
    for owner, dotted in (
        (torch, "torch"),
        (torch.special, "torch.special"),
        (scope["F"], "torch.nn.functional"),
    ):
        for name in dir(owner):
            operator = operator_named(f"{dotted}.{name}")
            if (
                operator
                and not name.endswith("_")
                and "pointwise" in ast.unparse(operator.definitions[0].returns)
            ):
                for line in (f"{dotted}.{name}({given})" for given in ("x", "x, x", "x, 2", "x, x, x")):
                    try:
                        calls[line] = eval(line, scope)
                    except (RuntimeError, TypeError, ValueError, IndexError):
                        continue
    made, _ = checked([f"x = {start}", *calls], tmp_path, monkeypatch)
    claims = [(line, made.get(at), real) for at, (line, real) in enumerate(calls.items(), 1)]
    claims = [one for one in claims if isinstance(one[1], Tensor) and one[1].layout.order]
    assert len(claims) > 200
    assert not ", ".join(line for line, _, real in claims if real.stride() != scope["x"].stride())
