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
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from typed_nn.cli.errors import CommandError
from typed_nn.cli.outcome import Message, Outcome
from typed_nn.cli.saving import replace_file

_VERSION = 1
_LIKENESSES = (("message", "source"), ("message",), ("source",))
# A line with one of these may well run, so its entry does not excuse a crash there.
_MILD_CODES = ("shape-fit", "shape-suspect", "shape-unknown")
_AT_CALL = re.compile(r"in (?:\S*\.)?(?P<name>\S+)(?: \((?P<cls>\w+)\))?, ")  # "in net.step (Decoder), ..."
_CONFLICT = re.compile(
    r"^<{7,}(?: .*)?\n(?P<ours>(?s:.*?))(?:^\|{7,}(?s:.*?))?^={7,}\n(?P<theirs>(?s:.*?))^>{7,}.*",
    re.MULTILINE,
)
_OBJECT_OF_TEXTS = re.compile(r'\{(?:\s*"\w+"\s*:\s*"(?:[^"\\\n]|\\.)*"\s*,?)+\s*\}')
_STATED_VERSION = re.compile(r'"version"\s*:\s*(\d+)')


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


def write_baseline(file: Path, outcome: Outcome, checked: Iterable[str], *, is_whole_project: bool) -> int:
    """Record the findings, keep those of files that this run did not check, and return their number.

    A merge by lines can garble the entries that would be kept, so only a run over all resolves conflicts.
    """
    paths = _fully_checked(file, outcome, checked)
    earlier = _read(file, joins_conflicts=is_whole_project) if file.exists() else []
    kept = [entry for entry in earlier if entry.path not in paths and (file.parent / entry.path).exists()]
    _, kept = _unpaired(list(outcome.findings), kept, file)
    entries = sorted([*kept, *(_entry(finding, file) for finding in outcome.findings)])
    content = {"version": _VERSION, "findings": [entry._asdict() for entry in entries]}
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, text.encode(errors="backslashreplace"))
    except OSError as error:
        raise CommandError(f"cannot write the baseline {file}: {error.strerror}") from error
    return len(entries)


def _unpaired(
    findings: list[Message], entries: list[_Entry], file: Path
) -> tuple[list[Message], list[_Entry]]:
    """The findings that no entry excuses, and the entries that excuse none."""
    for fields in _LIKENESSES:
        key = partial(_key, fields=("function", *fields))
        for excuses in (_has_same_code, _is_recoded):
            findings, entries = _pair_off(findings, entries, file, key, excuses)
    return _pair_off(findings, entries, file, _key, _was_at_call)


def _pair_off(
    findings: list[Message],
    entries: list[_Entry],
    file: Path,
    key: Callable[[_Entry], tuple[str, ...]],
    excuses: Callable[[_Entry, _Entry], bool],
) -> tuple[list[Message], list[_Entry]]:
    """What is left of both sides once each finding is paired with an entry of its key that excuses it."""
    by_key: dict[tuple[str, ...], list[_Entry]] = {}
    for entry in entries:
        by_key.setdefault(key(entry), []).append(entry)
    unpaired = []
    for finding in findings:
        found = _entry(finding, file)
        alike = by_key.get(key(found), [])
        if partner := next((entry for entry in alike if excuses(entry, found)), None):
            alike.remove(partner)
        else:
            unpaired.append(finding)
    return unpaired, [entry for alike in by_key.values() for entry in alike]


def _key(entry: _Entry, fields: tuple[str, ...] = ()) -> tuple[str, ...]:
    """macOS may spell the "é" of a file's name in two characters, where Linux has one."""
    return tuple(unicodedata.normalize("NFC", getattr(entry, name)) for name in ("path", *fields))


def _has_same_code(recorded: _Entry, found: _Entry) -> bool:
    return recorded.code == found.code


def _is_recoded(recorded: _Entry, found: _Entry) -> bool:
    """Whether a finding may have moved from a code to its sub-code, or back."""
    return found.code.startswith(f"{recorded.code}-") or (
        recorded.code.startswith(f"{found.code}-") and recorded.code not in _MILD_CODES
    )


def _was_at_call(recorded: _Entry, found: _Entry) -> bool:
    """A fault that was recorded at a call moves into the function once it is proved for all callers."""
    call = _AT_CALL.match(recorded.message)
    if not call or recorded.code != found.code:
        return False
    name, cls = call["name"], call["cls"]
    return found.function in ((f"{cls}.{name}", f"{cls}.forward") if cls else (name,))


def _entry(finding: Message, file: Path) -> _Entry:
    path = _relative(finding.place.path, file)
    return _Entry(path, finding.function, finding.code, finding.text, " ".join(finding.place.source.split()))


def _fully_checked(file: Path, outcome: Outcome, checked: Iterable[str]) -> set[str]:
    failed = {_relative(failure.place.path, file) for failure in outcome.failures}
    return {_relative(path, file) for path in checked} - failed


def _relative(path: str, file: Path) -> str:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(file.parent)).replace(os.sep, "/")


def _read(file: Path, *, joins_conflicts: bool = False) -> list[_Entry]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        if not _CONFLICT.search(text):
            content = json.loads(text)
        elif joins_conflicts:
            content = _both_sides(text)
        else:
            remedy = "--write-baseline over the whole project resolves them"
            raise CommandError(f"the baseline {file} has merge conflicts; {remedy}")
    except FileNotFoundError as error:
        raise CommandError(f"the baseline {file} does not exist; --write-baseline creates it") from error
    except OSError as error:
        raise CommandError(f"cannot read the baseline {file}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        remedy = "restore it, or delete it and write it again"
        raise CommandError(f"the baseline {file} must be JSON in UTF-8: {error}; {remedy}") from error
    match content:
        case {"version": version} if version != _VERSION:
            raise CommandError(f"the baseline {file} has version {version!r}; this typed-nn reads {_VERSION}")
        case {"version": _, "findings": list(findings)}:
            return [_entry_from(finding, number, file) for number, finding in enumerate(findings, 1)]
    raise CommandError(f'{file} is not a baseline: it lacks a "version", or a list of "findings"')


def _both_sides(text: str) -> dict[str, object]:
    """The content with the entries of either side of a merge. A side need not be JSON: git merges by line."""
    ours, theirs = (
        Counter(_OBJECT_OF_TEXTS.findall(_CONFLICT.sub(side, text))) for side in (r"\g<ours>", r"\g<theirs>")
    )
    version = max(map(int, _STATED_VERSION.findall(text)), default=_VERSION)
    return {"version": version, "findings": [json.loads(entry) for entry in (ours | theirs).elements()]}


def _entry_from(finding: object, number: int, file: Path) -> _Entry:
    fields = finding if isinstance(finding, dict) else {}
    for name in _Entry._fields:
        if not isinstance(fields.get(name), str):
            raise CommandError(f'finding {number} of the baseline {file} lacks a "{name}" of text')
    return _Entry(*(fields[name] for name in _Entry._fields))
