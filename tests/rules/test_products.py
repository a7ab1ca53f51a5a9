"""Products, einsum, linalg and fft against real torch, on seeded shapes that are often wrong."""

from operator import attrgetter

import pytest
import torch

from tests.rules.against_real import assert_mostly_exact, call, verdicts
from tests.rules.calling import call as call_stub
from typed_nn.rules.needs import Needs, Violation
from typed_nn.rules.promotion import named
from typed_nn.rules.values import CPU, Device, Tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import FLOAT32, FLOAT64
from typed_nn.shapes.sizes import Role, Symbol


def tensor(dice, shape):
    return torch.rand(shape, dtype=torch.float64 if dice.random() < 0.05 else torch.float32)


def by_labels(*terms, **keywords):
    """Operands whose letters mostly agree; `*` stands for shared batch axes."""

    def make(dice):
        sizes = {label: (dice.randint(1, 4),) for label in "ijklb"} | {"*": dice.shape(0, 2), "3": (3,)}
        shapes = [sum((sizes[label] for label in dice.choice(term.split("|"))), ()) for term in terms]
        options = {name: dice.choice(choices) for name, choices in keywords.items()}
        return call(*(tensor(dice, dice.near(shape)) for shape in shapes), **options)

    return make


def einsum_call(dice):
    sizes, batch = {label: dice.randint(1, 4) for label in "abcD"}, dice.shape(0, 2)
    terms, operands = [], []
    for _ in range(dice.randint(1, 3)):
        term = dice.choices("abcD", k=dice.randint(0, 3))
        if dice.random() < 0.4:
            term.insert(dice.randint(0, len(term)), "...")
        terms.append(dice.one_of("", " ").join(term))
        shape = [size for label in term for size in (batch if label == "..." else [sizes[label]])]
        operands.append(tensor(dice, dice.near(shape)))
    used = sorted(set("".join(terms)) - set(". ")) + ["..."] + ["z"] * (dice.random() < 0.05)
    output = "->" + "".join(dice.sample(used, dice.randint(0, len(used)))) if dice.random() < 0.8 else ""
    return call(",".join(terms) + output, *(operands if dice.random() < 0.8 else [operands]))


def stft_call(dice):
    n_fft = dice.one_of(7, 8, 16)
    width = dice.one_of(None, n_fft, 6, 9)
    window = dice.one_of(None, torch.ones(width or n_fft), torch.ones(5))
    signal = tensor(dice, (*dice.shape(0, 2), dice.one_of(4, 9, 30, 33)))
    options = {"center": dice.one_of(True, False), "pad_mode": dice.one_of("reflect", "constant")}
    options |= {
        "onesided": dice.one_of(None, True, False),
        "return_complex": dice.one_of(True, True, False, None),
    }
    return call(signal, n_fft, dice.one_of(None, 2, 3), width, window, **options)


def istft_call(dice):
    n_fft = dice.one_of(7, 8)
    shape = (*dice.shape(0, 2), dice.one_of(n_fft // 2 + 1, n_fft, 3), dice.randint(3, 6))
    options = {"center": dice.one_of(True, False), "length": dice.one_of(None, 4)}
    return call(torch.rand(shape, dtype=torch.complex64), n_fft, dice.one_of(None, 2, 3), **options)


def norm_call(dice):
    shape = dice.shape(1, 3)
    dim = dice.one_of(None, dice.axis(len(shape)), (dice.axis(len(shape)), dice.axis(len(shape))))
    return call(tensor(dice, shape), dice.one_of(None, 1, 2), dim, dice.one_of(True, False))


CALLS = {
    "matmul": by_labels("*ij|ij|j", "*jk|jk|j"),
    "mm": by_labels("ij", "jk"),
    "bmm": by_labels("bij", "bjk"),
    "mv": by_labels("ij", "j"),
    "dot": by_labels("i", "i"),
    "inner": by_labels("*ij|j|", "kj|j"),
    "outer": by_labels("i", "j"),
    "kron": by_labels("*i", "jk"),
    "addmm": by_labels("ik|k", "ij", "jk"),
    "baddbmm": by_labels("bik|k", "bij", "bjk"),
    "tensordot": by_labels("*ij", "ijk|jk", dims=(0, 1, 2, ([-1], [0]), ([-2, -1], [0, 1]))),
    "cdist": by_labels("*ij", "*kj|kj"),
    "cross": by_labels("*3", "*3", dim=(-1, None)),
    "einsum": einsum_call,
    "svd_lowrank": by_labels("*ij", q=(1, 2, 6)),
    "pca_lowrank": by_labels("*ij", q=(1, None)),
    "stft": stft_call,
    "istft": istft_call,
    "linalg.vecdot": by_labels("*ij", "*ij|j", dim=(-1, 0)),
    "linalg.inv": by_labels("*ii"),
    "linalg.solve": by_labels("*ii", "*ij|*i|i|ij"),
    "linalg.svd": by_labels("*ij", full_matrices=(True, False)),
    "linalg.eigh": by_labels("*ii"),
    "linalg.norm": norm_call,
    "fft.rfft": by_labels("*i", n=(None, 5), dim=(-1, 0, 1)),
    "fft.irfft2": by_labels("*ij", s=(None, (4, 5), (-1, 3))),
    "fft.fftn": by_labels("*i", s=(None, (4,)), dim=(None, (0,), (0, -1))),
}


@pytest.mark.parametrize("count", [100, pytest.param(1500, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_torch(name, count):
    assert_mostly_exact(verdicts(attrgetter(name)(torch), f"torch.{name}", CALLS[name], count))


def floats(*shape, device=CPU):
    return Tensor(shape, FLOAT32, device)


def fault(name, *args, **kwargs):
    with pytest.raises(Violation) as caught:
        call_stub(name, *args, **kwargs)
    return caught.value.fault


def test_named_batch_axes_pass_through():
    batch, d, k = Axes("batch"), Symbol("d", Role.NAME, axis=True), Symbol("k", Role.NAME, axis=True)
    assert call_stub("torch.matmul", floats(batch, d), floats(d, k)).shape == (batch, k)
    assert call_stub("torch.matmul", floats(batch, 2, d), floats(batch, d, k)).shape == (batch, 2, k)
    assert call_stub("torch.einsum", "...d,kd->...k", floats(batch, 5, d), floats(k, d)).shape == (
        batch,
        5,
        k,
    )
    assert call_stub("torch.linalg.solve", floats(batch, d, d), floats(batch, d, k)).shape == (batch, d, k)
    assert call_stub("torch.fft.rfft", floats(batch, d)).shape == (batch, d // 2 + 1)


def test_einsum_takes_sublists():
    assert call_stub(
        "torch.einsum", floats(2, 3), [0, 1], floats(5, 3, 4), [..., 1, 2], [..., 2, 0]
    ).shape == (5, 4, 2)


def test_faults_give_both_shapes_and_the_sizes():
    assert fault("torch.matmul", floats(2, 3), floats(4, 5)).text == (
        "cannot multiply Tensor[2, 3] by Tensor[4, 5]: the inner sizes 3 and 4 differ"
    )
    assert fault("torch.einsum", "ij,jk->ik", floats(2, 3), floats(4, 5)).text == (
        '"ij,jk->ik" has j = 3 in Tensor[2, 3], but j = 4 in Tensor[4, 5]'
    )


@pytest.mark.parametrize("name, leading", [("torch.matmul", ()), ("torch.einsum", ("ij,jk",))])
def test_dtypes_and_devices_must_agree(name, leading):
    doubles, autocast = Tensor((3, 4), FLOAT64, CPU), Needs()
    autocast.autocast = True
    assert fault(name, *leading, floats(2, 3), doubles).code == "shape-dtype"
    assert fault(name, *leading, floats(2, 3), floats(3, 4, device=Device("cuda"))).code == "shape-device"
    halves = Tensor((3, 4), named("bfloat16"), CPU)
    assert call_stub(name, *leading, floats(2, 3), halves, needs=autocast).dtype.may_be(halves.dtype)
    with pytest.raises(Violation, match="one dtype"):
        call_stub(name, *leading, floats(2, 3), doubles, needs=autocast)
