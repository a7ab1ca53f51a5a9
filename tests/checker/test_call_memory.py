"""Remembered calls spare work, and change no result."""

import pytest

from benchmarks.programs import transformer
from tests.checker.expectations import PRELUDE
from tests.checker.test_programs import PROGRAMS
from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.project import Project

QUICK = ("repetition:", "training:", "suspects:")


def reports_with_and_without(files, folder, monkeypatch):
    for name, code in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{PRELUDE}\n{code}" if name.endswith(".py") else code, encoding="utf-8")
    for is_off in ("", "1"):
        monkeypatch.setenv("TYPED_NN_NO_CALL_MEMORY", is_off)
        yield Project(stub_folders=[str(folder / "stubs")]).check(str(folder / "main.py"), observe=True)


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(*one.values, id=one.id, marks=() if one.id.startswith(QUICK) else pytest.mark.sweep)
        for one in PROGRAMS
    ],
)
def test_results_are_the_same_without_the_memory(files, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REMEMBERED_STEPS", 1)  # So that short functions are remembered too.
    monkeypatch.setattr(limits, "VALUES_PER_STEP", 10_000)
    remembering, plain = reports_with_and_without(files, tmp_path, monkeypatch)
    assert remembering == plain


def test_like_blocks_are_followed_only_a_few_times(tmp_path, monkeypatch):
    followed, run_body = [], calls.run_body

    def counting(run, frame):
        followed.append(frame.function.qualified_name)
        return run_body(run, frame)

    monkeypatch.setattr(calls, "run_body", counting)
    (code,) = transformer(40).values()
    counts, reports = [], []
    for report in reports_with_and_without({"main.py": code}, tmp_path, monkeypatch):
        counts.append(followed.count("Block.forward"))
        reports.append(report)
        followed.clear()
    assert reports[0] == reports[1]
    assert reports[0].known == reports[0].operations > 20
    assert counts[1] - counts[0] >= 34
