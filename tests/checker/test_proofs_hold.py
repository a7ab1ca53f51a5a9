"""What passes `--strict` must be right under real torch, for all sizes that keep its requirements."""

import itertools

import pytest
import torch

from tests.checker.expectations import PRELUDE
from typed_nn.checker.project import Project

# Each is the result's shape, then the lines of a body that gets `x: Float[Tensor, "n d"]` and `k: int`.
RIGHT = [
    ("n d", "return F.pad(x, (0, k))[:, :-k]"),
    ("n d+{k}", "for _ in range(k): x = torch.cat([x, x[:, -1:]], 1)", "return x"),
    ("n d+2*{k}", "for _ in range(k): x = F.pad(x, (1, 1))", "return x"),
    ("n+n*n d", "y = x", "for _ in x: y = torch.cat([y, x])", "return y"),
    ("n", "count = 0", "for _ in x: count += 1", "return torch.ones(count)"),
    ("n d", "return torch.cat([c.relu() for c in x.split(3)])"),
    ("n d", "return torch.cat([c.relu() for c in x.split(k, 1)], 1)"),
    ("n d", "return torch.cat(list(map(torch.relu, x.tensor_split(k))))"),
    ("n*d", "return torch.cat([c.flatten() for c in x.split(3)])"),
    ("n", "out = []", "for i, c in enumerate(x.chunk(k)): out.append(c.sum(1))", "return torch.cat(out)"),
    ("n d", "return torch.cat([x[i : i + k] for i in range(0, len(x), k)])"),
    ("n d", "out = x[:0]", "for c in x.split(2): out = torch.cat([out, c])", "return out"),
    ("n n", "return torch.cat([torch.cat([a @ b.T for b in x.split(2)], 1) for a in x.split(3)])"),
    ("n+(n+2)//3 d", "return torch.cat([F.pad(c, (0, 0, 0, 1)) for c in x.split(3)])"),
    ("d n", "try: return torch.linalg.pinv(x)", "except RuntimeError: return x.T"),
]
WRONG = [
    ("n d", "if len(x) > 3: return x"),
    ("n d", "if x.sum() >= 0: return None", "return x"),
    ("n d", "if x.sum() >= 0: return x.T", "return x"),
    ("n d", "return x, x"),
    ("n n", "try: return torch.linalg.inv(x @ x.T)", "except RuntimeError: return x.sum(1)"),
    ("n n", "try: y = torch.linalg.inv(x @ x.T)", "except RuntimeError: y = x", "return y"),
    ("n d", "try: x = x.T; return (torch.linalg.inv(x @ x.T) @ x).T", "except RuntimeError: return x"),
    ("n d+{k}", "for _ in range(k): x = torch.cat([x, x[:, -2:]], 1)", "return x"),
    ("n d+d*{k}", "for _ in range(k): x = torch.cat([x, x], 1)", "return x"),
    ("n d+{k}", "for _ in range(k):", "    x = F.pad(x, (0, 1))", "    if x.sum() == 0: break", "return x"),
    ("n d+{k}", "for i in range(k):", "    if i == 2: continue", "    x = F.pad(x, (0, 1))", "return x"),
    ("n d+{k}", "step = 1", "for _ in range(k): x, step = F.pad(x, (0, step)), 2", "return x"),
    ("n d", "return torch.cat([c for c in x.split(3) if len(c) == 3] + [x[:0]])"),
    ("n d", "pieces = x.split(3)", "return torch.cat([pieces[0] for _ in pieces])"),
    ("n d", "pieces = list(x.split(3))", "pieces[-1] = pieces[0]", "return torch.cat(pieces)"),
    ("n d", "return torch.cat([x[i : i + 2] for i in range(0, len(x), 3)])"),
    ("n d", "return torch.cat([c for c in x.split(3) for _ in range(2)])"),
]


def verdicts(folder, shape, *body, result="Float"):
    """Whether the function is proved, and whether torch agrees with its annotation on a grid of sizes."""
    header = f'def f(x: Float[Tensor, "n d"], k: int) -> {result}[Tensor, "{shape}"]:'
    source = "\n    ".join([f"{PRELUDE}, Float32\n{header}", *body])
    (folder / "main.py").write_text(source)
    report = Project().check(str(folder / "main.py"), observe=True)
    required = " and ".join(claim for one in report.requirements for claim in one.claims) or "True"
    exec(source, scope := {})
    outcomes = []
    for n, d, k in itertools.product((1, 2, 3, 7), (1, 4), (0, 1, 2, 5)):
        sizes = {"n": n, "d": d, "k": k}
        if eval(required, sizes):
            got = scope["f"](torch.zeros(n, d), k)
            wanted = tuple(eval(axis, sizes) for axis in shape.format(k=k).split())
            outcomes.append(getattr(got, "shape", None) == wanted)
    return not report.findings, bool(outcomes) and all(outcomes)


@pytest.mark.parametrize("case", RIGHT, ids="; ".join)
def test_a_right_body_is_proved(case, tmp_path):
    assert verdicts(tmp_path, *case) == (True, True)


@pytest.mark.parametrize("case", WRONG, ids="; ".join)
def test_a_wrong_body_is_not_proved(case, tmp_path):
    assert verdicts(tmp_path, *case) == (False, False)


@pytest.mark.parametrize(("body", "is_proved"), [("return x", False), ("return x.float()", True)])
def test_a_narrower_element_type_needs_a_conversion(body, is_proved, tmp_path):
    assert verdicts(tmp_path, "n d", body, result="Float32") == (is_proved, True)


def test_a_run_of_axes_that_may_broadcast_is_not_read_as_one_axis(tmp_path):
    (tmp_path / "main.py").write_text(
        f'{PRELUDE}\ndef f(m: Float[Tensor, "*#b r c"], v: Float[Tensor, "*#b c"])'
        ' -> Float[Tensor, "*b r"]:\n'
        "    return (m @ v[..., None])[..., 0]\n"
    )
    report = Project().check(str(tmp_path / "main.py"))
    assert (report.findings, report.known) == ((), report.operations)
