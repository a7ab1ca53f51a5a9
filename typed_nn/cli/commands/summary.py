"""`typed-nn summary`: a model's layers, shapes and parameters, without running it."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from typed_nn.checker.report import LayerRow, ModelSummary
from typed_nn.cli.errors import CLEAN, FINDINGS, CommandError
from typed_nn.cli.formats.json import finding_object
from typed_nn.cli.outcome import Message, describe
from typed_nn.cli.outline import Outline, outline
from typed_nn.workspace.checking import Checker, settings_for
from typed_nn.workspace.documents import Documents, Place
from typed_nn.workspace.echoes import is_deliberate
from typed_nn.workspace.ignores import Ignores

_JSON_VERSION = 1


def run(options: Namespace) -> int:
    settings = settings_for([options.target.partition(":")[0] or "."])
    try:
        summary = Checker(settings).project.summarize(options.target, options.inputs)
    except ValueError as error:
        raise CommandError(str(error)) from error
    documents = Documents()
    findings = [
        _placed(describe(finding, documents), options.target)
        for finding in summary.findings
        if not Ignores(documents[finding.span.path].text, settings).cover(finding.span, finding.code)
        and not is_deliberate(finding, documents, settings)
    ]
    page = outline(summary, options.target, options.inputs, options.depth)
    if options.svg:
        _save_diagram(page, Path(options.svg))
    if options.format == "json":
        print(json.dumps(_summary_object(summary, findings), indent=2))
    else:
        from typed_nn.cli.layer_table import write_layer_table

        write_layer_table(page, findings, sys.stdout)
    return FINDINGS if findings else CLEAN


def _placed(message: Message, target: str) -> Message:
    """The call that the command line describes stands in no file."""
    place = message.place if message.place.source else Place(target)
    return message._replace(place=place, notes=tuple(_placed(note, target) for note in message.notes))


def _summary_object(summary: ModelSummary, findings: Sequence[Message]) -> dict[str, object]:
    return {
        "version": _JSON_VERSION,
        "output": summary.output,
        "parameters": summary.parameters,
        "requirements": summary.requirements,
        "findings": [finding_object(finding) for finding in findings],
        "model": _layer_object(summary.root),
    }


def _layer_object(row: LayerRow) -> dict[str, object]:
    return {**row._asdict(), "children": [_layer_object(child) for child in row.children]}


def _save_diagram(page: Outline, file: Path) -> None:
    from typed_nn.cli.diagram import draw

    try:
        file.write_text(draw(page), encoding="utf-8")
    except OSError as error:
        raise CommandError(f"cannot write {file}: {error.strerror}") from error
