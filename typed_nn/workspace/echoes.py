"""A mistake that shows in two files is reported in one."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from typed_nn.checker.report import Finding, Report, without_echoes
from typed_nn.settings import Settings
from typed_nn.workspace.documents import Documents
from typed_nn.workspace.ignores import Ignores


def is_echo(
    finding: Finding,
    reports: Mapping[str, Report],
    documents: Documents,
    settings: Settings,
    check_other: Callable[[str], Report],
) -> bool:
    """Whether the finding only repeats one in another file, which this run shows or a comment hides."""
    if (cause := finding.cause) is None:
        return False
    if is_deliberate(finding, documents, settings):
        return True
    if cause.path in reports:
        return not without_echoes([finding], lambda path: reports[path].findings)
    hidden = Ignores(documents[cause.path].text, settings).cover(cause, finding.code)
    return hidden and not without_echoes([finding], lambda path: check_other(path).findings)


def is_deliberate(finding: Finding, documents: Documents, settings: Settings) -> bool:
    """A comment on suspect code holds for its callers in other files, which may alone see it."""
    if (cause := finding.cause) is None or finding.code != "shape-suspect":
        return False
    return Ignores(documents[cause.path].text, settings).cover(cause, finding.code)
