"""The code in the README and under docs/ does what its page says.

A page's plain Python blocks form one program, which must run and get no finding. A block with the title
"wrong" must get a finding, and the text block after it must be the checker's answer. A "sketch" must parse.
"""

import ast
import importlib.util
import re
import sys
from pathlib import Path

import pytest

from typed_nn.checker.project import Project

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def answer(code, folder):
    path = folder / "model.py"
    path.write_text(code, encoding="utf-8")
    report = Project().check(str(path))
    assert not report.failures
    lines = []
    for finding in (one for one in report.findings if one.code != "shape-unknown"):
        lines.append(f"model.py:{finding.span.line}: error: {finding.text}  [{finding.code}]")
        lines += [f"model.py:{note.span.line}: note: {note.text}" for note in finding.notes]
    return lines


def programs():
    for page in PAGES:
        if code := "\n".join(text for kind, title, text in blocks(page) if (kind, title) == ("python", "")):
            yield pytest.param(code, id=page.name)


def mistakes():
    for page in PAGES:
        found = blocks(page)
        for (_, title, code), (kind, _, text) in zip(found, [*found[1:], ("", "", "")], strict=False):
            if title == "wrong":
                yield pytest.param(code, text if kind == "text" else "", id=page.name)


@pytest.mark.parametrize("code", list(programs()))
def test_the_code_runs_and_gets_no_finding(code, tmp_path, monkeypatch):
    assert answer(code, tmp_path) == []
    spec = importlib.util.spec_from_file_location("page", tmp_path / "model.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "page", module)
    spec.loader.exec_module(module)


@pytest.mark.parametrize(("code", "shown"), list(mistakes()))
def test_a_wrong_block_gets_the_answer_shown(code, shown, tmp_path):
    said = answer(code, tmp_path)
    assert said
    assert all(any(line.strip() in whole for whole in said) for line in shown.splitlines()), "\n".join(said)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_sketches_parse_and_links_lead_somewhere(page):
    for _, title, code in blocks(page):
        if title == "sketch":
            ast.parse(code)
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
