"""Put a report into mypy's messages."""

from __future__ import annotations

from mypy.errorcodes import MISC, ErrorCode
from mypy.errors import ErrorInfo

from typed_nn.checker.report import CODES, Finding, Report, Span
from typed_nn.settings import Settings
from typed_nn.workspace.documents import display_path

from .internals import Log

_REVEAL_NOTES = ("Revealed type is", "'reveal_type' always outputs 'Any'")


def _error_codes(*, strict: bool = False, disable: tuple[str, ...] = ()) -> dict[str, ErrorCode]:
    """The settings choose the codes that are on by default, and mypy's own options overrule them."""
    codes: dict[str, ErrorCode] = {}
    for name, description in CODES.items():
        asked_for = strict if name == "shape-unknown" else "shape" not in disable
        enabled = asked_for and name not in disable
        codes[name] = ErrorCode(name, description, "Shapes", enabled, sub_code_of=codes.get("shape"))
    return codes


# Making a code registers it, which must be done before mypy reads `--disable-error-code`.
_error_codes()


class Writer:
    def __init__(self, log: Log, settings: Settings) -> None:
        self._log = log
        self._codes = _error_codes(strict=settings.strict, disable=settings.disable)
        self.is_writing = False

    def write(self, report: Report) -> ErrorInfo | None:
        """Return one message that was not ignored, by which to tell later whether the report still stands."""
        self.is_writing = True
        first_line = Span(report.path, 1, 0, 1, 0)
        said = [self._write_finding(finding) for finding in report.findings]
        for span, text in report.reveals:
            said.append(self._log.say("note", span, f'Revealed type is "{text}"', MISC))
        for span, text in report.notices:
            said.append(self._log.say("note", *_within(first_line, span, text), MISC))
        for span, text, internal in report.failures:
            lead = "Internal error in typed-nn" if internal else "Shapes were not checked"
            here, text = _within(first_line, span, text)
            said.append(self._log.say("error", here, f"{lead}: {text}", MISC))
        self.is_writing = False
        return next(filter(None, said), None)

    def _write_finding(self, finding: Finding) -> ErrorInfo | None:
        error = self._log.say("error", finding.span, finding.text, self._codes[finding.code])
        if error:
            for note in finding.notes:
                self._log.add_note(error, *_within(finding.span, note.span, note.text))
        return error


def is_reveal_note(info: ErrorInfo) -> bool:
    return info.severity == "note" and info.message.startswith(_REVEAL_NOTES)


def reveals_at(report: Report, info: ErrorInfo) -> bool:
    """Mypy's columns fall short after non-ASCII text, so for a type of torch's the line is enough."""
    spans = [span for span, _ in report.reveals if span.line <= info.line <= span.end_line]
    if spans and '"torch.' in info.message:
        return True
    return any(span[1:3] <= (info.line, info.column) < span[3:5] for span in spans)


def _within(home: Span, span: Span, text: str) -> tuple[Span, str]:
    """Mypy files each message under the module being checked, so another file is named in the text."""
    if span.path == home.path:
        return span, text
    return home, f"{display_path(span.path)}:{span.line}: {text}"
