"""Each format, on reports made by hand."""

import io
import json
from importlib import import_module
from urllib.parse import unquote

import pytest
from sarif_pydantic import Sarif

from tests.cli.workspace import notebook
from typed_nn.checker.report import CODES, Failure, Finding, Note, Report, Reveal, Span
from typed_nn.cli.outcome import gather
from typed_nn.settings import Settings

LINE = "\t名前 = '😀' + head(x)"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def span_of(path, line, text, part):
    start = len(text[: text.index(part)].encode())
    return Span(str(path), line, start, line, start + len(part.encode()))


def report_on(project, name="model.py", message="head takes 256 features"):
    path = project.write(name, f"\f\nif size := 256:\n{LINE}\n")
    note = Note(span_of(path, 2, "if size := 256:", "256"), "256 is set here")
    finding = Finding(span_of(path, 3, LINE, "head(x)"), "shape", message, (note,), "Net.forward")
    reveal = Reveal(span_of(path, 3, LINE, "x"), "Tensor[B, 400]")
    return Report(str(path), (finding,), (reveal,), operations=412, known=399)


def written(project, format_name, *reports, out=None, **settings):
    out, err = out or io.StringIO(), io.StringIO()
    by_path = {report.path: report for report in reports}
    outcome = gather(by_path, Settings(project.root, **settings), by_path.__getitem__)
    import_module(f"typed_nn.cli.formats.{format_name}").write(outcome, out, err)
    return out.getvalue(), err.getvalue()


def test_text(project):
    assert written(project, "text", report_on(project))[0].splitlines() == [
        "model.py:3: error: head takes 256 features  [shape]",
        "model.py:2: note: 256 is set here",
        'model.py:3: note: Revealed type is "Tensor[B, 400]"',
        "Found 1 error in 1 file; checked 96% of 412 tensor operations",
    ]


@pytest.mark.parametrize("format_name", ["text", "pretty"])
def test_names_cannot_break_a_line_or_steer_the_terminal(project, format_name):
    out, _ = written(project, format_name, report_on(project, "a\nb.py", "[red]\x1b[2J :smile:"))
    assert "a\\nb.py:3" in out
    assert "[red]\\x1b[2J :smile:" in out


def test_pretty_puts_carets_under_tabs_and_wide_characters(project):
    assert written(project, "pretty", report_on(project))[0].splitlines()[:6] == [
        "error[shape]: head takes 256 features",
        "  --> model.py:3:13",
        " 3 │     名前 = '😀' + head(x)",
        "   │                   ^^^^^^^",
        " 2 │ if size := 256:",
        "   │            --- 256 is set here",
    ]


def test_pretty_has_colour_only_on_a_terminal_that_wants_it(project, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    report, red = report_on(project), "31m"
    assert "\x1b" not in written(project, "pretty", report)[0]
    assert red in written(project, "pretty", report, out=Terminal())[0]
    monkeypatch.setenv("NO_COLOR", "1")
    assert red not in written(project, "pretty", report, out=Terminal())[0]


def test_json_counts_columns_in_characters(project):
    out, err = written(project, "json", report_on(project))
    content = json.loads(out)
    (finding,) = content["findings"]
    assert LINE[finding["column"] - 1 : finding["end_column"] - 1] == "head(x)"
    assert (finding["path"], finding["line"], finding["code"]) == ("model.py", 3, "shape")
    assert [note["message"] for note in finding["notes"]] == ["256 is set here"]
    assert (content["version"], content["coverage"]["known"]) == (1, 399)
    assert "96% of 412" in err


def test_github_escapes_properties_and_data(project):
    out, _ = written(project, "github", report_on(project, "a,b:c%.py", "h % 2\n::error::"))
    assert out.splitlines()[0] == (
        "::error title=typed-nn [shape],file=a%2Cb%3Ac%25.py,line=3,endLine=3,col=13,endColumn=20"
        "::a,b:c%25.py:3: h %25 2%0A::error::%0Aa,b:c%25.py:2: note: 256 is set here"
    )


def test_github_paths_start_at_the_checkout(project, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.root.parent))
    assert ",file=my project/model.py," in written(project, "github", report_on(project))[0]


def test_github_annotates_a_lack_of_coverage(project):
    out, _ = written(project, "github", report_on(project), min_coverage=97)
    assert out.splitlines()[-1] == "::error title=typed-nn::Failed: coverage is below the minimum of 97%25"


def test_sarif_is_understood_by_a_reader(project):
    broken = str(project.write("broken.py", "(\n"))
    failed = Report(broken, failures=(Failure(Span(broken, 1, 0, 1, 0), "cannot parse"),))
    out, _ = written(project, "sarif", report_on(project, "my modèle#1.py", "takes {n}"), failed)
    (run,) = Sarif.model_validate_json(out).runs
    (result,) = run.results
    place = result.locations[0].physical_location
    assert place.artifact_location.uri == "my%20mod%C3%A8le%231.py"
    assert (project.root / unquote(place.artifact_location.uri)).exists()
    assert LINE[place.region.start_column - 1 : place.region.end_column - 1] == "head(x)"
    assert run.tool.driver.rules[result.rule_index].id == result.rule_id == "shape"
    assert result.message.text.format() == "takes {n}"
    assert run.invocations[0].execution_successful is False


def test_each_sarif_rule_has_the_texts_that_code_scanning_requires(project):
    out, _ = written(project, "sarif", report_on(project))
    rules = json.loads(out)["runs"][0]["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == list(CODES)
    for rule in rules:
        assert all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help")
        )
        assert f"# type: ignore[{rule['id']}]" in rule["help"]["text"]


@pytest.mark.parametrize(
    ("format_name", "expected"),
    [
        ("text", "n.ipynb:cell 2:2: error"),
        ("pretty", "n.ipynb:cell 2:2:5"),
        ("json", '"cell": 2,\n      "line": 2,\n      "column": 5'),
        ("github", "file=n.ipynb::n.ipynb:cell 2:2: "),
        ("sarif", "cell 2, line 2: wrong"),
    ],
)
def test_a_notebooks_findings_are_given_by_cell(project, format_name, expected):
    path = str(project.write("n.ipynb", notebook(("markdown", "# Title"), "x = 1\ny = f(x)")))
    report = Report(path, (Finding(Span(path, 3, 4, 3, 8), "shape", "wrong"),))
    assert expected in written(project, format_name, report)[0]


def test_a_line_says_the_same_thing_only_once(project):
    report = report_on(project)
    (finding,) = report.findings
    twin = finding._replace(span=finding.span._replace(column=1))
    assert written(project, "text", report._replace(findings=(finding, twin))) == written(
        project, "text", report
    )


def test_coverage_is_never_rounded_up(project):
    report = Report(str(project.write("a.py")), operations=1000, known=999)
    assert "checked 99% of 1,000" in written(project, "text", report)[0]
