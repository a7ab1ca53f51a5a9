"""A record of today's findings, so that only new ones fail. It holds no line numbers.

An entry excuses one finding in its file and function. An edit changes a finding's source line, and an upgrade
its message or code, so either the line or the message must be as recorded. Pairing goes from the closest
likeness to the loosest, so that the finding left over is the one that was added.
"""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import product
from operator import eq
from pathlib import Path
from typing import NamedTuple

from typed_nn.cli.errors import CommandError
from typed_nn.cli.outcome import Message, Outcome

_VERSION = 1
_LIKENESSES = (("message", "source"), ("message",), ("source",))
# A line with one of these may well run, so its entry does not excuse a crash there.
_MILD_CODES = ("shape-fit", "shape-suspect", "shape-unknown")
_AT_CALL = re.compile(r"in (?:\S*\.)?(?P<name>\S+)(?: \((?P<cls>\w+)\))?, ")  # "in net.step (Decoder), ..."


class _Entry(NamedTuple):
    """`path` is relative to the baseline's folder. `source` is the text of the finding's first line."""

    path: str
    function: str
    code: str
    message: str
    source: str


def apply_baseline(file: Path, outcome: Outcome, checked: Iterable[str]) -> Outcome:
    """Take the recorded findings out. One entry excuses one finding."""
    paths = _fully_checked(file, outcome, checked)
    new, unused = _unpaired(list(outcome.findings), _read(file), file)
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
    _, kept = _unpaired(list(outcome.findings), kept, file)
    entries = sorted([*kept, *(_entry(finding, file) for finding in outcome.findings)])
    content = {"version": _VERSION, "findings": [entry._asdict() for entry in entries]}
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    except OSError as error:
        raise CommandError(f"cannot write the baseline {file}: {error.strerror}") from error
    return len(entries)


def _unpaired(
    findings: list[Message], entries: list[_Entry], file: Path
) -> tuple[list[Message], list[_Entry]]:
    """The findings that no entry excuses, and the entries that excuse none."""
    for fields, codes_agree in product(_LIKENESSES, (eq, _is_recoded)):
        findings, entries = _pair_off(findings, entries, file, fields, codes_agree)
    return _pair_moved(findings, entries, file)


def _pair_moved(
    findings: list[Message], entries: list[_Entry], file: Path
) -> tuple[list[Message], list[_Entry]]:
    """A fault that was recorded at a call moves into the function once it is proved for all callers."""
    unpaired, unused = [], list(entries)
    for finding in findings:
        found = _entry(finding, file)
        if partner := next((entry for entry in unused if _was_at_call(entry, found)), None):
            unused.remove(partner)
        else:
            unpaired.append(finding)
    return unpaired, unused


def _was_at_call(recorded: _Entry, found: _Entry) -> bool:
    call = _AT_CALL.match(recorded.message)
    if not call or recorded.code != found.code or _key(recorded, ())[0] != _key(found, ())[0]:
        return False
    name, cls = call["name"], call["cls"]
    return found.function in ((f"{cls}.{name}", f"{cls}.forward") if cls else (name,))


def _pair_off(
    findings: list[Message],
    entries: list[_Entry],
    file: Path,
    fields: tuple[str, ...],
    codes_agree: Callable[[str, str], bool],
) -> tuple[list[Message], list[_Entry]]:
    """What is left of both sides once those that are alike in `fields` are paired."""
    by_key: dict[tuple[str, ...], list[_Entry]] = {}
    for entry in entries:
        by_key.setdefault(_key(entry, fields), []).append(entry)
    unpaired = []
    for finding in findings:
        alike = by_key.get(_key(_entry(finding, file), fields), [])
        if partner := next((entry for entry in alike if codes_agree(entry.code, finding.code)), None):
            alike.remove(partner)
        else:
            unpaired.append(finding)
    return unpaired, [entry for alike in by_key.values() for entry in alike]


def _key(entry: _Entry, fields: tuple[str, ...]) -> tuple[str, ...]:
    """macOS may spell the "é" of a file's name in two characters, where Linux has one."""
    return tuple(unicodedata.normalize("NFC", getattr(entry, name)) for name in ("path", "function", *fields))


def _is_recoded(recorded: str, found: str) -> bool:
    """Whether a finding may have moved from a code to its sub-code, or back."""
    return found.startswith(f"{recorded}-") or (
        recorded.startswith(f"{found}-") and recorded not in _MILD_CODES
    )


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
