"""The order of a body's independent statements has no say in its ties, requirements or verdict."""

import itertools
import random

import pytest

from tests.checker.expectations import PRELUDE
from typed_nn.checker.project import Project

MODEL = """
class Model(nn.Module):
    def __init__(self, width: int, tokens: int, e: int):
        super().__init__()
        self.width, self.tokens = width, tokens
        self.wide, self.long, self.named = nn.Linear(width, width), nn.Linear(tokens, 1), nn.Linear(e, 1)
        self.double, self.both = nn.Linear(2 * width, 1), nn.Linear(width + e, 1)
        self.bias, self.table = torch.ones(width), torch.ones(tokens, 1)
"""
SIGNATURE = 'self, x: Float[Tensor, "b t d"], y: Float[Tensor, "b t e"], z: Float[Tensor, "b n"]'
STATEMENTS = [
    "self.wide(x)",
    "self.wide(x) + x",
    "self.wide(y)",
    "self.wide(z)",
    "self.long(x)",
    "self.long(x.mT)",
    "self.long(self.wide(x).mT)",
    "self.named(y)",
    "self.named(x)",
    "self.double(torch.cat([x, x], -1))",
    "self.double(z)",
    "self.both(torch.cat([x, y], -1))",
    "x + self.bias",
    "x[..., None] * self.bias",
    "(x + self.bias) @ self.wide.weight + self.bias",
    "x + self.table",
    "x + self.table[: x.size(1)]",
    "x + y",
    "x.flatten(1) + z",
    "x.view(-1, self.width) + x.flatten(0, 1)",
    "assert x.size(1) <= self.tokens",
    "assert x.size(2) == y.size(2)",
    "if x.size(1) > 8: self.wide(x)",
    "for _ in range(self.tokens): self.wide(y)",
]


NAMES = ("t", "d", "e", "n", "width", "tokens")


def sizes_that_fit(claims):
    """One requirement has many wordings."""
    test = compile(" and ".join(claims) or "True", "requirements", "eval")
    grid = itertools.product((1, 2, 4), repeat=len(NAMES))
    return [sizes for sizes in grid if eval(test, dict(zip(NAMES, sizes, strict=True)))]


@pytest.mark.parametrize("seed", range(8))
def test_permuted_bodies_get_one_verdict(seed, tmp_path):
    chance, project = random.Random(seed), Project()
    for number in range(8):
        body = chance.sample(STATEMENTS, chance.randint(2, 4))
        verdicts = []
        for index, order in enumerate([body, body[::-1], chance.sample(body, len(body))]):
            path = tmp_path / f"body{number}_{index}.py"
            path.write_text("\n        ".join([f"{PRELUDE}{MODEL}    def forward({SIGNATURE}):", *order]))
            report = project.check(str(path), observe=True)
            assert not report.failures
            claims = [claim for one in report.requirements for claim in one.claims]
            verdicts.append("faulty" if report.findings else sizes_that_fit(claims))
            assert verdicts[-1] == verdicts[0], f"{order} is judged unlike {body}"
