"""Everything that the checker knows, called with arguments that make no sense. It must not fail."""

import random
import re
from pathlib import Path

import pytest

from typed_nn.checker import library
from typed_nn.checker.evaluator import registry
from typed_nn.checker.project import Project

OPERATORS = Path(__file__).parents[2] / "docs" / "operators.md"
HEADER = "import {}\nfrom jaxtyping import Float\nfrom elsewhere import unknown\n"
SIGNATURE = 'x: Float[torch.Tensor, "b c h w"], y: Float[torch.Tensor, "*batch d"], n: int'
TENSORS = [
    *("x", "y", "x[0]", "x[0, 0]", "x.long()", "x > 0", "x[x > 0]", "unknown.contiguous()"),
    *(
        "torch.ones(2, 3)",
        "torch.ones(3, 3)",
        "torch.ones(0)",
        "torch.ones(2, 0, 3)",
        "torch.ones(2, 3, 4, 4)",
    ),
    *("torch.tensor(1)", "torch.tensor([2, -1])", "torch.tensor([0.5])", "torch.arange(3)"),
    *("numpy.ones((2, 3))", "numpy.array(2)", "numpy.arange(3)"),
]
NUMBERS = ["0", "1", "2", "3", "-1", "-7", "n", "x.shape[2]", "n / 2", "0.5", "True", "len(unknown)"]
OTHERS = [
    *("None", "...", "10**20", "-(10**20)", "1e308", "math.inf", "''", "'a'", "'same'", "'ij->i'", "b'a'"),
    *(
        "()",
        "(1, 2)",
        "(0, -1)",
        "(n, 2, 2)",
        "[]",
        "[2]",
        "[x, y]",
        "[None]",
        "[[1], []]",
        "{}",
        "{1: x}",
        "{2}",
    ),
    *("x.shape", "y.shape", "range(n)", "iter([1])", "slice(n)", "n > 2", "(1 if unknown else None)"),
    *("unknown", "*unknown", "[*unknown]", "(*unknown, 2)", "{**unknown}", "lambda *a: a", "int", "object()"),
    *("torch.float16", "torch.device('cpu')", "torch.nn.ReLU()", "torch.nn.Linear(3, 2)", "torch.nn.Linear"),
]
KEYWORDS = ["dim", "axis", "keepdim", "dtype", "out", "size", "stride", "padding", "bias", "batch_first"]
RECEIVERS = {
    "Tensor": ["x", "y", "torch.ones(2, 3)", "torch.tensor([1, 2])", "torch.tensor(1)"],
    "ndarray": ["numpy.ones((2, 3))", "x.numpy()"],
    "Module": ["torch.nn.Linear(n, 2)", "torch.nn.Sequential(torch.nn.ReLU())"],
    "list": ["[]", "[1, x]", "[*unknown]"],
    "tuple": ["(1, 2)", "y.shape"],
    "namedtuple": ["collections.namedtuple('Pair', 'a b')(1, x)"],
    "set": ["{1}"],
    "dict": ["{}", "{'a': x}", "{**unknown}"],
    "str": ["'a{}b'"],
    "number": ["n", "(2.5)"],
}


def callees():
    library.load_all()
    names = [name for name in registry.KNOWN if not name.startswith("_") and ":" not in name]
    names += [cls.__name__ for cls in registry.CONSTRUCTORS]
    for section in OPERATORS.read_text(encoding="utf-8").split("\n## ")[1:]:
        title, listing = section.split("\n", 1)
        names += [f"{title}.{name}" for name in re.findall(r"`(\w+)`", listing)]
    return sorted(name.removeprefix("builtins.") for name in names)


def odd_call(name, rng):
    *owner, last = name.split(".")
    if owner and owner[-1] in RECEIVERS:
        name = f"{rng.choice(RECEIVERS[owner[-1]])}.{last}"

    def arguments(first):
        kinds = [first, *rng.choices([TENSORS, NUMBERS, OTHERS], k=4)][
            : rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 5])
        ]
        keyword = f"{rng.choice(KEYWORDS)}={rng.choice(rng.choice([NUMBERS, OTHERS])).lstrip('*')}"
        return ", ".join([*map(rng.choice, kinds), *[keyword] * (rng.random() < 0.2)])

    if last[0].isupper():
        return f"{name}({arguments(NUMBERS)})({arguments(TENSORS)})"
    return f"{name}({arguments(rng.choice([TENSORS, TENSORS, NUMBERS, OTHERS]))})"


@pytest.mark.parametrize(("seed", "rounds"), [(0, 2), pytest.param(1, 40, marks=pytest.mark.sweep)])
def test_odd_calls_give_no_internal_error(seed, rounds, monkeypatch):
    monkeypatch.delenv("TYPED_NN_TRACEBACK", raising=False)
    rng, names, project, failed = random.Random(seed), callees(), Project(), {}
    modules = {name.partition(".")[0] for name in names if "." in name} - {*RECEIVERS, "object", "property"}
    header = HEADER.format(", ".join(sorted(modules)))
    for _ in range(rounds):
        calls = (odd_call(name, rng) for name in names)
        source = header + "".join(f"def f({SIGNATURE}): return {call}\n" for call in calls)
        project.update("/fuzz/main.py", source)
        report = project.check("/fuzz/main.py", observe=True)
        assert report.known > len(names) / 2
        lines = source.split("\n")
        failed |= {one.text: lines[one.span.line - 1].partition("return ")[2] for one in report.failures}
    assert not failed
