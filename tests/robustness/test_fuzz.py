"""The checker's test programs, mutated at random. Whatever they then mean, the checker must not fail."""

import ast
import copy
import random
from pathlib import Path

import pytest

from tests.checker.expectations import PRELUDE, programs_in
from typed_nn.checker.project import Project

PAGES = sorted((Path(__file__).parents[1] / "checker" / "programs").glob("*.md"))
ODD_VALUES = [
    *("None", "0", "-1", "1", "2.5", "True", "'a'", "()", "[]", "{}", "...", "10**20", "(1, 2)", "[None]"),
    *(
        "unknown()",
        "unknown().size(0)",
        "torch.ones(2, 3)",
        "torch.tensor(1)",
        "np.ones(3)",
        "nn.ReLU()",
        "int",
    ),
    *(
        "[*unknown()]",
        "(*unknown(), 2)",
        "{**unknown()}",
        "1 if unknown() else None",
        "torch.float16",
        "lambda: 0",
    ),
]


def parsed_programs():
    trees = []
    for page in PAGES:
        for program in programs_in(page.read_text(encoding="utf-8")):
            try:
                trees.append(ast.parse(program.files["main.py"]))
            except SyntaxError:  # It is for a newer Python.
                continue
    return trees


class Mutator(ast.NodeTransformer):
    def __init__(self, tree, rng):
        self.rng = rng
        self.read = [
            node
            for node in ast.walk(tree)
            if isinstance(
                node, ast.Name | ast.Constant | ast.Call | ast.Attribute | ast.Tuple | ast.Subscript
            )
            and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        ]
        self.chosen = set(rng.sample(self.read, min(len(self.read), 1 + len(self.read) // 25)))

    def visit(self, node):
        if node not in self.chosen:
            return self.generic_visit(node)
        if self.rng.random() < 0.3:
            return copy.deepcopy(self.rng.choice(self.read))
        return ast.parse(self.rng.choice(ODD_VALUES), mode="eval").body


def mutants(seed, count):
    rng, trees = random.Random(seed), parsed_programs()
    while count:
        tree = copy.deepcopy(rng.choice(trees))
        try:
            source = f"{PRELUDE}\n{ast.unparse(Mutator(tree, rng).visit(tree))}"
            ast.parse(source)
        except (SyntaxError, ValueError):
            continue
        count -= 1
        yield source


@pytest.mark.parametrize(("seed", "count"), [(0, 400), pytest.param(1, 20_000, marks=pytest.mark.sweep)])
def test_mutated_programs_give_no_internal_error(seed, count):
    project = Project()
    for source in mutants(seed, count):
        project.update("/fuzz/main.py", source)
        assert not project.check("/fuzz/main.py", observe=True).failures, source
