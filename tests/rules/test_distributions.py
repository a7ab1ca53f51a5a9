"""Stubs that have bodies, against the real classes: torch.distributions, numpy's generators, einops' layers.

Seeded expressions are evaluated for real, and revealed by the checker.
"""

import warnings

import pytest

from tests.rules.against_real import Dice
from typed_nn.checker.project import Project

PRELUDE = """\
import numpy as np
import torch
import torch.distributions as D
from einops.layers.torch import EinMix, Rearrange, Reduce

def half(*shape):
    return torch.full(shape, 0.5)

def eye(size, *batch):
    return torch.eye(size).expand(*batch, size, size)
"""


def assert_agrees(tmp_path, expressions):
    """What runs is revealed exactly. Returns how many of those that raise got a finding, and how many not."""
    path = str(tmp_path / "cases.py")
    cases = "".join(f"def case{number}(): reveal_type({text})\n" for number, text in enumerate(expressions))
    report = Project(texts={path: PRELUDE + cases}).check(path)
    assert report.failures == ()
    reveals = {reveal.span.line: reveal.text for reveal in report.reveals}
    findings = {finding.span.line: finding.text for finding in report.findings}
    namespace, caught = {}, []
    exec(PRELUDE, namespace)
    for line, text in enumerate(expressions, PRELUDE.count("\n") + 1):
        try:
            with warnings.catch_warnings(action="ignore"):
                shape = eval(text, namespace).shape
        except Exception:
            caught.append(line in findings)
            continue
        assert line not in findings, f"{text}: {findings[line]}"
        assert reveals.get(line, "").endswith(f"[{', '.join(map(str, shape)) or '()'}]"), text
    assert len(caught) < len(expressions)
    return caught.count(True), caught.count(False)


def half(shape):
    return f"half({', '.join(map(str, shape))})"


def univariate(name, *keywords):
    def make(dice, batch):
        values = [dice.one_of(half(dice.near(batch)), half(dice.near(batch)), "0.5") for _ in keywords]
        return f"D.{name}({', '.join(map('{}={}'.format, keywords, values))})"

    return make


def over_classes(name, leading=""):
    return lambda dice, batch: f"D.{name}({leading}{dice.one_of('probs', 'logits')}={half((*batch, 3))})"


def matrices(dice, batch):
    keyword = dice.one_of("covariance_matrix", "precision_matrix", "scale_tril")
    return f"{keyword}=eye({', '.join(map(str, (3, *dice.near(batch))))})"


def normal(batch):
    return f"D.Normal({half(batch)}, 1.0)"


SCALARS = ("Normal", "LogNormal", "Laplace", "Gumbel", "Cauchy")
FAMILIES = {
    **{name: univariate(name, "loc", "scale") for name in SCALARS},
    **{name: univariate(name, "concentration1", "concentration0") for name in ("Beta", "Kumaraswamy")},
    **{name: univariate(name, "concentration", "rate") for name in ("Gamma", "InverseGamma")},
    **{name: univariate(name, "rate") for name in ("Exponential", "Poisson")},
    **{name: univariate(name, "scale") for name in ("HalfNormal", "HalfCauchy")},
    **{name: univariate(name, "probs") for name in ("Bernoulli", "Geometric", "ContinuousBernoulli")},
    "Chi2": univariate("Chi2", "df"),
    "StudentT": univariate("StudentT", "df", "scale"),
    "Weibull": univariate("Weibull", "scale", "concentration"),
    "VonMises": univariate("VonMises", "loc", "concentration"),
    "NegativeBinomial": univariate("NegativeBinomial", "total_count", "logits"),
    "Uniform": lambda dice, batch: f"D.Uniform({half(batch)}, 1.0)",
    "Binomial": lambda dice, batch: f"D.Binomial(4, logits={half(batch)})",
    "RelaxedBernoulli": lambda dice, batch: f"D.RelaxedBernoulli(half(), {half(batch)})",
    "Categorical": over_classes("Categorical"),
    "OneHotCategorical": over_classes("OneHotCategorical"),
    "RelaxedOneHotCategorical": over_classes("RelaxedOneHotCategorical", "half(), "),
    "Multinomial": over_classes("Multinomial", "5, "),
    "Dirichlet": lambda dice, batch: f"D.Dirichlet({half((*batch, 3))})",
    "MultivariateNormal": lambda dice, batch: (
        f"D.MultivariateNormal({half((*batch, 3))}, {matrices(dice, batch)})"
    ),
    "LowRankMultivariateNormal": lambda dice, batch: (
        f"D.LowRankMultivariateNormal({half((*batch, 3))}, {half((*dice.near(batch), 3, 2))}, half(3))"
    ),
    "Wishart": lambda dice, batch: f"D.Wishart({half(batch)} + 9, {matrices(dice, batch)})",
    "LKJCholesky": lambda dice, batch: f"D.LKJCholesky(3, {half(batch)})",
    "Independent": lambda dice, batch: f"D.Independent({normal((*batch, 2, 3))}, {dice.randint(0, 2)})",
    "MixtureSameFamily": lambda dice, batch: (
        f"D.MixtureSameFamily(D.Categorical({half((*dice.one_of(batch, ()), 4))}), "
        + dice.one_of(normal((*batch, 4)), f"D.Independent({normal((*batch, 4, 3))}, 1)")
        + ")"
    ),
    "TransformedDistribution": lambda dice, batch: (
        f"D.TransformedDistribution({normal(batch)}, "
        + dice.one_of("D.ExpTransform())", "[D.TanhTransform()])")
    ),
}


def uses(dice, make):
    batch = dice.shape(0, 2)
    own, other = make(dice, batch), make(dice, dice.near(batch))
    yield f"{own}.sample({dice.shape(0, 2)})"
    yield f"{own}.rsample()"
    yield f"{own}.log_prob({other}.sample({dice.one_of((), (), (5,))}))"
    yield f"{own}.{dice.one_of('mean', 'variance', 'entropy()')}"
    yield f"torch.empty({own}.{dice.one_of('batch_shape', 'event_shape')})"
    yield f"D.kl_divergence({own}, {other})"


@pytest.mark.parametrize("rounds", [2, pytest.param(30, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", FAMILIES)
def test_a_distribution_agrees_with_torch(tmp_path, name, rounds):
    dice = Dice(name)
    assert_agrees(tmp_path, [text for _ in range(rounds) for text in uses(dice, FAMILIES[name])])


def test_values_of_a_wrong_shape_are_caught(tmp_path, monkeypatch):
    # torch.compile, in another test, turns validation off for the whole process.
    monkeypatch.setattr("torch.distributions.Distribution._validate_args", True)
    dice, texts = Dice("values"), []
    for _ in range(20):
        batch = dice.shape(1, 2)
        value = half(dice.near(dice.near((*batch, 3))))
        texts += [f"{normal((*batch, 3))}.log_prob({value})"]
        texts += [f"D.MultivariateNormal({half((*batch, 3))}, eye(3)).log_prob({value})"]
        texts += [f"D.Categorical({half((*batch, 3, 2))}).log_prob({value}.long())"]
    caught, missed = assert_agrees(tmp_path, texts)
    assert caught > missed == 0


def test_numpys_generators(tmp_path):
    dice, texts = Dice("generators"), []
    for source in ("np.random", "np.random.RandomState(0)", "np.random.default_rng(0)") * 3:
        size = dice.shape(1, 3)
        centre = f"np.ones({dice.near(size)})"
        texts += [
            f"{source}.normal({centre}, 1.0, {size})",
            f"{source}.uniform(high={centre} + np.zeros(1))",
            f"{source}.{'integers' if 'rng' in source else 'randint'}(0, 5, size={size})",
            f"{source}.standard_normal({size})",
            f"{source}.binomial(1, 0.5, {size})",
            f"{source}.choice(np.ones(5), {size})",
            f"{source}.permutation(np.ones({size}))",
            f"{source}.dirichlet([1, 2, 3], {size})",
            f"{source}.multinomial(4, [0.5, 0.5], {dice.one_of(None, size)})",
            f"{source}.multivariate_normal([0, 0], np.eye({dice.one_of(2, 2, 3)}), {size})",
        ]
    caught, missed = assert_agrees(tmp_path, texts)
    assert caught > missed == 0


def test_numpys_index_notation(tmp_path):
    items = (
        "np.ones(3), 0, [1, 2]",
        "np.ones((3, 2)), np.ones(3)",
        "np.ones((3, 2)), np.ones((3, 2))",
        ":3, 1:7:2",
    )
    texts = [f"np.{name}[{item}]" for name in ("r_", "c_") for item in items]
    assert assert_agrees(tmp_path, [*texts, "np.mgrid[:3, 0:1:5j]", "np.mgrid[1:4]"]) == (2, 0)


def test_einops_layers(tmp_path):
    mix = "EinMix('b (n p) c -> b n e', weight_shape='p c e', bias_shape='e', p=2, c=3, e=5)"
    layers = ("Rearrange('b (n p) c -> b n (p c)', p=2)", "Reduce('b (n 2) c -> b n', 'max')", mix)
    texts = [
        f"{layer}({half(shape)})" for layer in layers for shape in ((2, 6, 3), (2, 5, 3), (2, 6, 4), (6, 3))
    ]
    assert assert_agrees(tmp_path, [*texts, f"{mix}.weight", f"{mix}.bias"]) == (7, 0)
