"""Holds a program's findings and shapes to the comments in it."""

import re
from typing import NamedTuple

from typed_nn.checker.commands import Plan, parse_command
from typed_nn.checker.project import Project

PRELUDE = (
    "import torch; import numpy as np; import torch.nn.functional as F; from torch import Tensor, nn; "
    "from jaxtyping import Bool, Float, Int"
)
_COMMENT = re.compile(r"# (shape|error|note|notice): (.*?)(?=  # |$)")
_KNOWN = re.compile(r"^# known: (\d+)$", re.M)
_RUN = re.compile(r"^# run: (.*)$", re.M)
_BLOCK = re.compile(
    r'^## (?P<heading>.+)$|^```\w+(?: title="(?P<title>[^"]+)")?\n(?P<code>(?s:.*?))^```', re.M
)


class Program(NamedTuple):
    heading: str
    files: dict[str, str]


def programs_in(markdown):
    """Each `## heading` with its blocks. The one without a title is main.py."""
    programs = []
    for match in _BLOCK.finditer(markdown):
        if match["heading"]:
            programs.append(Program(match["heading"], {}))
        else:
            name = match["title"] or "main.py"
            assert name not in programs[-1].files, f"{programs[-1].heading} has two blocks for {name}"
            programs[-1].files[name] = match["code"]
    return [program for program in programs if program.files]


def mismatches(files, folder):
    """What the checker says of main.py that the comments do not, and the other way round."""
    for name, code in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{PRELUDE}\n{code}" if name.endswith(".py") else code, encoding="utf-8")
    plan = Plan(str(folder), tuple(parse_command(run, str(folder)) for run in _RUN.findall(files["main.py"])))
    project = Project(stub_folders=[str(folder / "stubs")], plan=plan)
    report = project.check(str(folder / "main.py"), observe=True)
    problems = [f"line {failure.span.line - 1}: {failure.text}" for failure in report.failures]
    unexpected = [finding for finding in report.findings if finding.code != "shape-unknown"]
    notes = [note for finding in unexpected for note in finding.notes]
    for line, text in enumerate(files["main.py"].splitlines(), 2):
        for kind, wanted in _COMMENT.findall(text):
            if kind == "shape":
                got = _shape_on(report, line)
                found = got in (wanted, f"Tensor{wanted}", f"ndarray{wanted}")
            elif kind in ("note", "notice"):
                got = [
                    note.text
                    for note in (notes if kind == "note" else report.notices)
                    if note.span.line == line
                ]
                found = any(wanted in note for note in got)
            else:
                code, _, message = wanted.removeprefix("[").partition("]")
                got = [finding for finding in report.findings if finding.span.line == line]
                found = next((one for one in got if one.code == code and message.strip() in one.text), None)
                unexpected = [finding for finding in unexpected if finding is not found]
            if not found:
                problems.append(f"`{text.strip()}`: got {got}")
    problems += too_little_known(files["main.py"], report)
    return problems + [f"line {one.span.line - 1}: unexpected [{one.code}] {one.text}" for one in unexpected]


def too_little_known(code, report):
    """Silence alone would also be the answer of a checker that gave up."""
    least = max(map(int, _KNOWN.findall(code)), default=0)
    known = max(report.known, sum(map(_has_whole_result, report.observations)))
    if known < least:
        return [f"{known} of {report.operations} operations have a known shape, not {least}"]
    expected = [comment for line in code.splitlines() for comment in _COMMENT.findall(line)]
    shows_more = any(comment != ("shape", "[...]") for comment in expected)
    return [] if least or shows_more else [f"it expects no finding, so it needs `# known: {known}`"]


def _has_whole_result(observation):
    """Unlike the coverage, this holds on a path where nothing is reported, too."""
    shown = "".join(observation.shapes)
    return observation.kind == "operation" and bool(shown) and "?" not in shown and "..." not in shown


def _shape_on(report, line):
    """The shape of the line's assigned name, or else of its outermost expression."""
    seen = [one for one in report.observations if line in (one.span.line, one.span.end_line) and one.shapes]
    seen = [one for one in seen if one.kind != "parameter"] or seen
    if not seen:
        return "Tensor[...]"
    best = min(
        seen, key=lambda one: (one.kind not in ("target", "return"), one.span[1:3], -one.span.end_column)
    )
    return " | ".join(best.shapes)
