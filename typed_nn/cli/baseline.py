"""A record of today's findings, so that only new ones fail. It holds no line numbers."""

from __future__ import annotations

import json
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from typed_nn.cli.errors import CommandError
from typed_nn.cli.outcome import Message, Outcome

_VERSION = 1


class _Entry(NamedTuple):
    """`path` is relative to the baseline's folder. `source` only tells like findings apart."""

    path: str
    function: str
    code: str
    message: str
    source: str


def apply_baseline(file: Path, outcome: Outcome, checked: Iterable[str]) -> Outcome:
    """Take the recorded findings out. One entry excuses one finding."""
    paths = _fully_checked(file, outcome, checked)
    unused = _read(file)
    new = list(outcome.findings)
    for key in (_composed, lambda entry: _composed(entry._replace(source=""))):
        new, unused = _pair_off(new, unused, file, key)
    return outcome._replace(
        findings=tuple(new),
        baselined=len(outcome.findings) - len(new),
        mended=sum(entry.path in paths for entry in unused),
    )


def write_baseline(file: Path, outcome: Outcome, checked: Iterable[str]) -> int:
    """Record the findings, keep those of files that this run did not check, and return their number."""
    paths = _fully_checked(file, outcome, checked)
    earlier = _read(file) if file.exists() else []
    kept = [entry for entry in earlier if entry.path not in paths and (file.parent / entry.path).exists()]
    entries = Counter(kept) | Counter(_entry(finding, file) for finding in outcome.findings)
    content = {"version": _VERSION, "findings": [entry._asdict() for entry in sorted(entries.elements())]}
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    except OSError as error:
        raise CommandError(f"cannot write the baseline {file}: {error.strerror}") from error
    return entries.total()


def _composed(entry: _Entry) -> tuple[str, ...]:
    """macOS may spell the "é" of a file's name in two characters, where Linux has one."""
    return tuple(unicodedata.normalize("NFC", field) for field in entry)


def _pair_off(
    findings: list[Message], entries: list[_Entry], file: Path, key: Callable[[_Entry], Hashable]
) -> tuple[list[Message], list[_Entry]]:
    """What is left of both sides once those with equal keys are paired."""
    by_key: dict[Hashable, list[_Entry]] = {}
    for entry in entries:
        by_key.setdefault(key(entry), []).append(entry)
    unpaired = []
    for finding in findings:
        if partners := by_key.get(key(_entry(finding, file))):
            partners.pop()
        else:
            unpaired.append(finding)
    return unpaired, [entry for partners in by_key.values() for entry in partners]


def _entry(finding: Message, file: Path) -> _Entry:
    path = _relative(finding.place.path, file)
    return _Entry(path, finding.function, finding.code, finding.text, " ".join(finding.place.source.split()))


def _fully_checked(file: Path, outcome: Outcome, checked: Iterable[str]) -> set[str]:
    failed = {_relative(failure.place.path, file) for failure in outcome.failures}
    return {_relative(path, file) for path in checked} - failed


def _relative(path: str, file: Path) -> str:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(file.parent)).replace(os.sep, "/")


def _read(file: Path) -> list[_Entry]:
    try:
        content = json.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError as error:
        raise CommandError(f"the baseline {file} does not exist; --write-baseline creates it") from error
    except OSError as error:
        raise CommandError(f"cannot read the baseline {file}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise CommandError(f"the baseline {file} must be JSON in UTF-8: {error}") from error
    match content:
        case {"version": version} if version != _VERSION:
            raise CommandError(f"the baseline {file} has version {version!r}; this typed-nn reads {_VERSION}")
        case {"version": _, "findings": list(findings)}:
            return [_entry_from(finding, number, file) for number, finding in enumerate(findings, 1)]
    raise CommandError(f'{file} is not a baseline: it lacks a "version", or a list of "findings"')


def _entry_from(finding: object, number: int, file: Path) -> _Entry:
    fields = finding if isinstance(finding, dict) else {}
    for name in _Entry._fields:
        if not isinstance(fields.get(name), str):
            raise CommandError(f'finding {number} of the baseline {file} lacks a "{name}" of text')
    return _Entry(*(fields[name] for name in _Entry._fields))
