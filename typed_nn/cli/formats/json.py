"""One JSON object for the whole run."""

from __future__ import annotations

import json
from typing import TextIO

from typed_nn.checker.report import Observation, Report
from typed_nn.cli.coverage import Advice, FileCoverage
from typed_nn.cli.outcome import Message, Outcome, closing_lines
from typed_nn.workspace.documents import Document, Place

_VERSION = 1


def write(outcome: Outcome, out: TextIO, err: TextIO) -> None:
    _print(_outcome_object(outcome), outcome, out, err)


def write_shapes(document: Document, report: Report, outcome: Outcome, out: TextIO, err: TextIO) -> None:
    shapes = [_shape_object(document, observation) for observation in report.observations]
    _print({**_outcome_object(outcome), "shapes": shapes}, outcome, out, err)


def _print(content: dict[str, object], outcome: Outcome, out: TextIO, err: TextIO) -> None:
    print(json.dumps(content, indent=2), file=out, flush=True)
    print(*closing_lines(outcome), sep="\n", file=err)


def _outcome_object(outcome: Outcome) -> dict[str, object]:
    return {
        "version": _VERSION,
        "findings": [finding_object(finding) for finding in outcome.findings],
        "reveals": [_message_object(reveal) for reveal in outcome.reveals],
        "notices": [_message_object(notice) for notice in outcome.notices],
        "failures": [_message_object(failure) for failure in outcome.failures],
        "files": outcome.files,
        "baselined": outcome.baselined,
        "coverage": {
            "operations": outcome.operations,
            "known": outcome.known,
            "percent": outcome.coverage,
            "minimum": outcome.min_coverage,
            "files": [_file_object(file) for file in outcome.by_file],
            "remedies": None if outcome.advice is None else [_advice_object(one) for one in outcome.advice],
        },
    }


def _file_object(file: FileCoverage) -> dict[str, object]:
    percent = 100 * file.known / file.operations
    return {"path": file.path, "operations": file.operations, "known": file.known, "percent": percent}


def _advice_object(advice: Advice) -> dict[str, object]:
    causes = [
        {**_place_object(place), "message": text, "operations": cost} for place, text, cost in advice.causes
    ]
    return {"remedy": advice.remedy, "operations": advice.operations, "causes": causes}


def _shape_object(document: Document, observation: Observation) -> dict[str, object]:
    return {
        **_place_object(document.place(observation.span)),
        "kind": observation.kind,
        "shapes": observation.shapes,
        "merged": observation.merged,
        "lost": observation.lost or None,
    }


def finding_object(finding: Message) -> dict[str, object]:
    return {
        **_message_object(finding),
        "code": finding.code,
        "function": finding.function or None,
        "notes": [_message_object(note) for note in finding.notes],
    }


def _message_object(message: Message) -> dict[str, object]:
    return {**_place_object(message.place), "message": message.text}


def _place_object(place: Place) -> dict[str, object]:
    return {
        "path": place.path,
        "cell": place.cell,
        "line": place.line or None,
        "column": place.column or None,
        "end_line": place.end_line or None,
        "end_column": place.end_column or None,
    }
