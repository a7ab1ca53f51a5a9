"""Programs that would never end, or fill the memory, if they were run. Steps are counted, not seconds."""

import gc
import subprocess
import sys
from textwrap import indent

import pytest

from typed_nn.checker import limits
from typed_nn.checker.project import Project
from typed_nn.checker.values.objects import Module


def many(template, count):
    return "".join(template.format(i=i, j=i + 1) for i in range(count))


IMAGE = 'Float[torch.Tensor, "b c h w"]'
# Each program is followed by a function with a mistake, which must still be found.
MISTAKE = "\ndef afterwards():\n    return torch.ones(2) + torch.ones(3)\n"
BRANCHES = "".join(f"    if flags[{i}]:\n        x = x + {i}\n        n += {i}\n" for i in range(40))
NESTED_BRANCHES = "".join(f"{' ' * depth}if flags[{depth}]:\n" for depth in range(1, 90)) + " " * 90 + "x = 1"
NESTED_LOOPS = "".join(f"{' ' * depth}for i{depth} in xs:\n" for depth in range(1, 19)) + " " * 19 + "n += 1"
CALL_TREE = "".join(f"def f{i}(x):\n    return f{i + 1}(x) + f{i + 1}(x)\n" for i in range(40))

ENDLESS = {
    "endless loop": "while True:\n    pass",
    "endless counting": "n = 0\nwhile n >= 0:\n    n += 1",
    "endless growth": "xs = [1]\nwhile True:\n    xs = xs + xs",
    "endless nesting": "xs = ()\nwhile True:\n    xs = (xs, xs)",
    "nested tuples joined": "a = b = ()\nfor _ in range(200):\n    a, b = (a, a), (b, b)\n"
    "c = a if input() else b",
    "nested tuples as keys": "a = ()\nfor _ in range(200):\n    a = (a, a)\n"
    "d = {a: 1}\nprint(a == a[0], f'{a}')",
    "nested lists to a tensor": "a = [1]\nfor _ in range(200):\n    a = [a] * 50\ntorch.tensor(a)",
    "endless string": "s = 'ab'\nwhile True:\n    s = s + s + f'{s}'.replace('a', s)",
    "endless squaring": "n = 3\nwhile True:\n    n = n * n",
    "endless generator": "def g():\n    while True:\n        yield torch.ones(2)\nfor x in g():\n    x + 1",
    "endless tensor": "x = torch.ones(2)\nwhile True:\n    x = torch.stack([x, x])",
    "endless product of sizes": "x = torch.ones(2)\nwhile True:\n    x = torch.outer(x, x).flatten()",
    "recursion": "def f(n):\n    return f(n + 1)\nf(0)",
    "mutual recursion": "def f(n):\n    return g(n) + g(n)\ndef g(n):\n    return f(n + 1)\nf(0)",
    "recursion in a property": "class A:\n    @property\n    def p(self):\n        return self.p\nA().p",
    "recursion in getattr": "class A:\n    def __getattr__(self, name):\n        return self.other\nA().p",
    "a layer that holds itself": "m = torch.nn.Sequential()\nm.append(m)\nm.eval()(torch.ones(1))",
    "a list that holds itself": "import copy\nxs = []\nxs.append(xs)\n"
    "copy.deepcopy(xs) == xs\ntorch.tensor(xs)",
    "a tree of calls": CALL_TREE + "f0(torch.ones(2))",
    "huge range": "for i in range(10**12):\n    pass\nsum(range(10**12))\nlist(range(10**12))",
    "huge power": "torch.ones(2 ** 10 ** 9)\n1 << 10 ** 12\n2.0 ** 10 ** 9",
    "huge list": "xs = [0] * 10**10\ntorch.tensor(xs)\n'a' * 10**10\n'%9999999999d' % 1\nf'{1:9999999999}'",
    "huge tensors": "x = torch.arange(10**12)\nx.tolist()\nx.split(1)\nx.unbind()\nlist(x)\nx.chunk(10**11)",
    "huge models": "torch.nn.LSTM(2, 2, 10**9)\n"
    "torch.nn.TransformerEncoder(torch.nn.TransformerEncoderLayer(2, 1), 10**9)(torch.ones(1, 1, 2))",
    "huge comprehension": "[(a, b, c) for a in range(1000) for b in range(1000) for c in range(1000)]",
    "branches in a row": f"def f(flags):\n    x, n = torch.ones(2), 0\n{BRANCHES}",
    "branches in branches": f"def f(flags):\n{NESTED_BRANCHES}",
    "loops in loops": f"def f(xs, n):\n{NESTED_LOOPS}",
    "a long sum": "x = torch.ones(2)\ny = " + " + ".join(["x"] * 2500),
    "a long chain of calls": "x = torch.ones(2)" + ".relu()" * 1200,
    "a long chain of conditions": "def f(x):\n    return " + " and ".join(f"x[{i}]" for i in range(3000)),
    "a long chain of elifs": "def f(x):\n    if x: pass\n"
    + "".join(f"    elif x == {i}: pass\n" for i in range(900)),
    "nested lists compared": "a, b = [1], [1]\nfor _ in range(200):\n    a, b = [a, a], [b, b]\na == b",
    "a lattice of classes": "class A0: pass\nclass B0: pass\n"
    + many("class A{j}(A{i}, B{i}): pass\nclass B{j}(A{i}, B{i}): pass\n", 1000),
    "an annotation of many axes": f"def f(x: Float[torch.Tensor, '{many('a{i} ', 20_000)}']): pass",
}
# Generated files of up to 50,000 lines. All but the first take too long for every run of the tests.
GENERATED = {
    "functions": many("def f{i}():\n    return torch.ones({i})\n", 25_000),
    "statements": "x = torch.ones(2)\n" + "x = x.relu() + 1\n" * 50_000,
    "early exits": "def f(a):\n" + many("    if a == {i}:\n        return {i}\n", 25_000),
    "early exits by size": f"def f(x: {IMAGE}):\n"
    + many("    if x.shape[0] == {i}:\n        return {i}\n", 25_000),
    "annotated methods": "class M(torch.nn.Module):\n"
    + many(f"    def m{{i}}(self, x: {IMAGE}):\n        self.v{{i}} = x\n", 25_000),
    "a line of heirs": "class C0(torch.nn.Module): pass\n"
    + many("class C{j}(C{i}):\n    def forward(self, x): return super().forward(x)\n", 5000),
    "a line of calls": many("def f{j}(x): return f{i}(x)\n", 25_000),
    "trees of annotated calls": many(f"def f{{j}}(x: {IMAGE}) -> {IMAGE}: return f{{i}}(f{{i}}(x))\n", 2000),
    "endless functions": many("def f{i}():\n    n = 0\n    while True:\n        n += 1\n", 12_000),
    "endless constructors": many(
        "class C{i}:\n    def __init__(self):\n        while True:\n            self.x = torch.ones(2)\n",
        12_000,
    ),
    "long loops": "n = 0\n" + "for i in range(1000):\n    for j in range(1000):\n        n += 1\n" * 16_000,
}
PROGRAMS = [
    *(pytest.param(program, id=name) for name, program in ENDLESS.items()),
    *(
        pytest.param(program, id=name, marks=[pytest.mark.sweep] * (name != "functions"))
        for name, program in GENERATED.items()
    ),
]
CAPPED = (
    "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)); "
    "from typed_nn.cli import main; sys.exit(main())"
)


def check_under_a_memory_cap(folder):
    pytest.importorskip("resource")
    command = [sys.executable, "-c", CAPPED, "check", "--no-cache", "."]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300, check=False)


@pytest.mark.parametrize("program", PROGRAMS)
def test_it_ends_and_the_rest_is_checked(program, tmp_path):
    source = f"import torch\nfrom jaxtyping import Float\n{program}\n{MISTAKE}"
    (tmp_path / "main.py").write_text(source)
    done = check_under_a_memory_cap(tmp_path)
    errors = [line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line]
    assert (done.returncode, errors) == (1, [str(source.count("\n"))]), done.stdout + done.stderr


@pytest.mark.parametrize(
    ("source", "refusal"),
    [
        ("x = " + "(" * 5000 + ")" * 5000, "too many nested parentheses"),
        ("x = " + "-" * 200_000 + "1", "nested deeper"),
        ("x = " + "1 + " * 200_000 + "1", "nested deeper"),
        ("#" * 9_000_000, "longer than the limit"),
    ],
    ids=["brackets", "signs", "sum", "length"],
)
def test_a_file_past_a_limit_is_refused(source, refusal, tmp_path):
    (tmp_path / "main.py").write_text(source)
    done = check_under_a_memory_cap(tmp_path)
    assert done.returncode == 2
    assert refusal in done.stdout + done.stderr


def test_import_cycles_and_long_chains_end(tmp_path):
    for number in range(200):
        (tmp_path / f"m{number}.py").write_text(f"from m{(number + 1) % 200} import *\nfrom m0 import size\n")
    (tmp_path / "main.py").write_text(
        f"import torch\nfrom m0 import size, other\ntorch.ones(size, other){MISTAKE}"
    )
    report = Project().check(str(tmp_path / "main.py"))
    assert ([finding.function for finding in report.findings], report.failures) == (["afterwards"], ())


def test_running_out_of_budget_shows_in_the_coverage(monkeypatch):
    source = "import torch\ndef f():\n" + "    x = torch.ones(2)\n" * 200
    assert Project(texts={"/m.py": source}).check("/m.py").known == 200
    monkeypatch.setattr(limits, "KNOWN_INPUTS", limits.Policy(100, 100))
    report = Project(texts={"/m.py": source}).check("/m.py", observe=True)
    assert report.known < report.operations
    assert any("budget" in observation.lost for observation in report.observations)


def test_a_fault_of_ours_is_confined_to_one_function(monkeypatch):
    def broken(*args, **kwargs):
        raise KeyError("a fault")

    monkeypatch.delenv("TYPED_NN_TRACEBACK", raising=False)
    monkeypatch.setattr("typed_nn.checker.evaluator.syntax.loops.comprehend", broken)
    source = f"import torch\ndef f():\n    return [x for x in ()]\n{MISTAKE}"
    report = Project(texts={"/m.py": source}).check("/m.py")
    ((span, text, internal),) = report.failures
    assert (span.line, internal) == (2, True)
    assert "KeyError" in text
    assert [finding.function for finding in report.findings] == ["afterwards"]


def test_a_fault_of_ours_outside_every_function_fails_only_its_file(monkeypatch):
    monkeypatch.delenv("TYPED_NN_TRACEBACK", raising=False)
    project = Project(texts={"/m.py": f"import torch\n{MISTAKE}"})
    with monkeypatch.context() as patch:
        patch.setattr("typed_nn.checker.diagnostics.verdicts.decide", None)
        ((span, text, internal),) = project.check("/m.py").failures
    assert (span.path, text.partition(":")[0], internal) == ("/m.py", "TypeError", True)
    assert [finding.function for finding in project.check("/m.py").findings] == ["afterwards"]


def test_a_costly_call_into_a_package_is_given_up_and_its_caller_goes_on(tmp_path):
    package = tmp_path / "site-packages" / "hub"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(
        "import torch\ndef download(sizes):\n    sizes[0] = 5\n"
        + "    tries = 0\n    while tries < 1000:\n        tries += 1\n        print(tries)\n" * 50
    )
    source = "import hub, torch\nsizes = [2]\nhub.download(sizes)\nreveal_type(torch.ones(sizes[0], 3))\n"
    project = Project(search_path=[str(package.parent)], texts={"/app/main.py": source})
    assert [reveal.text for reveal in project.check("/app/main.py").reveals] == ["Tensor[?, 3]"]


def test_past_the_files_budget_each_function_still_gets_a_few_steps(monkeypatch):
    monkeypatch.setattr(limits, "FILE", limits.Policy(1000, 3000))
    idle = many("def idle{i}():\n    i = 0\n    while i < 1000:\n        i += 1\n", 2)
    busy = "def busy():\n    for i in range(500):\n        x = torch.ones(i)\n        if i < 0: break\n"
    busy += "    reveal_type(x)\n"
    reports = [
        Project(texts={"/m.py": f"import torch\n{start}{busy}{MISTAKE}"}).check("/m.py")
        for start in ("", idle)
    ]
    assert [[reveal.text for reveal in report.reveals] for report in reports] == [["Tensor[499]"], []]
    assert [finding.function for finding in reports[1].findings] == ["afterwards"]


@pytest.mark.parametrize("parameters", ["", "unused"])
def test_showing_shapes_takes_nothing_from_the_files_budget(monkeypatch, parameters):
    monkeypatch.setattr(limits, "FILE", limits.Policy(2000, 2000))
    loop = "    for i in range(3):\n" + "        x = x.relu()\n" * 50
    body = f"    x = torch.ones(2)\n{loop}    y = x + torch.ones(3)\n"
    source = "import torch\n" + "".join(f"def row{i}({parameters}):\n{body}" for i in range(10))
    plain, observed = (Project(texts={"/m.py": source}).check("/m.py", observe=on) for on in (False, True))
    assert 3 < len(plain.findings) < 10
    assert observed.findings == plain.findings


def test_a_statement_that_is_given_up_leaves_no_half_made_values(monkeypatch):
    source = (
        "import torch\nn, sizes = 0, [0]\nif True:\n    n = sizes[0] = 1\n    if True:\n"
        + "        n = sizes[0] = 2\n" * 200
        + "reveal_type(torch.ones(n, sizes[0], 3))\n"
    )
    assert Project(texts={"/m.py": source}).check("/m.py").reveals[0].text == "Tensor[2, 2, 3]"
    monkeypatch.setattr(limits, "KNOWN_INPUTS", limits.Policy(100, 100))
    assert Project(texts={"/m.py": source}).check("/m.py").reveals[0].text == "Tensor[?, ?, 3]"


def test_a_project_does_not_keep_the_files_that_it_has_checked():
    project = Project()
    for edit in range(5):
        project.update("/edited.py", f"import torch\nx = torch.nn.Linear(2, {edit})(torch.ones(2))\n")
        project.check("/edited.py")
    gc.collect()
    assert not [one for one in gc.get_objects() if type(one) is Module and one.path == "/edited.py"]


def test_an_edit_runs_imports_again_only_if_something_imports_the_file():
    main = "import torch\nfrom sizes import WIDTH\nreveal_type(torch.ones({}, WIDTH))\n"
    project = Project(texts={"/app/main.py": main.format(1), "/app/sizes.py": "WIDTH = 2"})
    project.check("/app/main.py")
    project.sources.texts["/app/sizes.py"] = "WIDTH = 3"  # Behind the project's back, to see if it is read.
    project.update("/app/main.py", main.format(5))
    assert project.check("/app/main.py").reveals[0].text == "Tensor[5, 2]"
    project.update("/app/sizes.py", "WIDTH = 4")
    assert project.check("/app/main.py").reveals[0].text == "Tensor[5, 4]"


def test_a_call_into_another_file_that_keeps_meeting_unknowns_is_given_up_outside_a_run():
    def width_after(branches, start="def f(): "):
        helper = (
            "import flags\ndef width():\n" + many("    if flags.f{i}: print()\n", branches) + "    return 3"
        )
        main = f"import helper, torch\n{start}reveal_type(torch.ones(helper.width()))\n"
        project = Project(texts={"/app/main.py": main, "/app/helper.py": helper})
        return project.check("/app/main.py").reveals[0].text

    assert (width_after(400), width_after(1000)) == ("Tensor[3]", "Tensor[...]")
    assert width_after(1000, start="") == "Tensor[3]"


def test_known_shapes_earn_a_function_with_unknown_inputs_more_steps():
    def width_after(statement):
        body = f"    {statement}\n" * limits.UNKNOWN_INPUTS.allowance
        source = "import torch\ndef width():\n    return 3\ndef f(x):\n    for _ in 'a':\n"
        source += indent(body, "    ") + "    reveal_type(torch.ones(width(), 2))\n"
        return Project(texts={"/m.py": source}).check("/m.py").reveals[0].text

    assert (width_after("torch.ones(2)"), width_after("print(2)")) == ("Tensor[3, 2]", "Tensor[?, 2]")
