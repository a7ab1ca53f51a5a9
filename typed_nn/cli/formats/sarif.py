"""SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from typed_nn.checker.report import CODES
from typed_nn.cli.formats.github import repository_path
from typed_nn.cli.outcome import Message, Outcome, closing_lines, explanation
from typed_nn.installation import product_version
from typed_nn.workspace.documents import Place

# In a message, single braces are placeholders.
_IN_MESSAGE = str.maketrans({"{": "{{", "}": "}}"})
# For each code: what such a finding means, and what to do about it.
_EXPLANATIONS = {
    "shape": (
        "An operation gets tensors whose sizes do not agree, or a value breaks its shape annotation.",
        "Compare the sizes in the message. Its notes point to the lines where they are set.",
    ),
    "shape-fit": (
        "A pooling window does not reach the last row of its input, so that part of the input is dropped.",
        "Give the input one of the sizes that the note names, or change the window, stride or padding.",
    ),
    "shape-dtype": (
        "An operation or an annotation gets a tensor of an element type that it does not take.",
        "Convert the tensor, or make it with the right dtype.",
    ),
    "shape-device": (
        "Tensors meet that are on different devices, at least on a machine with an accelerator.",
        "Move them to one device, or make a module's tensor a buffer, which moves with the module.",
    ),
    "shape-annotation": (
        "A shape annotation is malformed, so the code cannot be held to it.",
        "Correct the annotation as the message says.",
    ),
    "shape-suspect": (
        "The code runs, but almost surely computes something else than was meant, as when it mixes up axes.",
        "Check the axes that the message names against what the code should do.",
    ),
    "shape-config": (
        "The code fails under a flag, or with a class's defaults, that no known run uses.",
        "The finding's note names the setting. Mend the code for it, or remove the setting.",
    ),
    "shape-unknown": (
        "A result has a shape annotation that could be neither proved nor disproved.",
        "`typed-nn shapes FILE` shows where the shape is lost, and what would mend that.",
    ),
}


def write(outcome: Outcome, out: TextIO, err: TextIO) -> None:
    rules = [_rule(code) for code in CODES]
    notifications = [
        {"level": level, "message": _message(message), "locations": [_location(message.place)]}
        for level, messages in (("error", outcome.failures), ("note", outcome.notices))
        for message in messages
    ]
    run = {
        "tool": {"driver": {"name": "typed-nn", "version": product_version(), "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not outcome.failures,
                "exitCode": outcome.status,
                "toolExecutionNotifications": notifications,
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in outcome.findings],
        "properties": {"files": outcome.files, "operations": outcome.operations, "known": outcome.known},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    print(json.dumps(log, indent=2), file=out, flush=True)
    print(*explanation(outcome), *closing_lines(outcome), sep="\n", file=err)


def _rule(code: str) -> dict[str, object]:
    meaning, remedy = _EXPLANATIONS[code]
    advice = f"{meaning} {remedy} If the code is meant so, put `# type: ignore[{code}]` on its line."
    return {
        "id": code,
        "shortDescription": {"text": CODES[code]},
        "fullDescription": {"text": meaning},
        "help": {"text": advice, "markdown": advice},
    }


def _result(finding: Message) -> dict[str, object]:
    return {
        "ruleId": finding.code,
        "ruleIndex": list(CODES).index(finding.code),
        "level": "error",
        "message": _message(finding),
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, "message": _message(note), **_location(note.place)}
            for number, note in enumerate(finding.notes, 1)
        ],
    }


def _message(message: Message) -> dict[str, str]:
    place = message.place
    cell = "" if place.cell is None else f"cell {place.cell}, line {place.line}: "
    return {"text": f"{cell}{message.text}".translate(_IN_MESSAGE)}


def _location(place: Place) -> dict[str, object]:
    path = Path(repository_path(place))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    # Code scanning insists on a line, which neither a whole file nor a notebook's cell has.
    region = {"startLine": 1}
    if place.line and place.cell is None:
        region = {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
