"""The files that a run reads and writes.

Only files under the project's root or in the model cache are looked at, and the caches note each look.
A relative path is tried from the script's folder and from the root. Nothing is ever written: the process's
store holds, for each path that the program wrote, the saved value or an unknown, and that hides the disk.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from typed_nn.checker import limits
from typed_nn.checker.commands import model_cache
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking, paths
from typed_nn.checker.state import flow
from typed_nn.checker.state.process import WORKING_FOLDER
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Instance, Keywords, Marker, Value
from typed_nn.checker.values.tuples import as_items
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Unknown

_WRITTEN = Marker("WRITTEN")  # With a path, the key of what was written at or below it.


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def _spellings(run: Run, name: Value) -> list[str]:
    """The absolute paths that a name may stand for."""
    path = paths.absolute(run, name)
    if not isinstance(path, str):
        return []
    text = paths.text_of(run, name) or ""
    if _is_within(path, WORKING_FOLDER):
        text = os.path.relpath(path, WORKING_FOLDER)
    elif os.path.isabs(text) or paths.working_folder(run) != WORKING_FOLDER:
        return [path]
    folders = run.importer.process.start_folders()
    return list(dict.fromkeys(os.path.normpath(os.path.join(folder, text)) for folder in folders))


def _may_read(run: Run, path: str) -> bool:
    """Links are followed, but not out of the project."""
    tops = [top for top in (run.importer.process.root, model_cache()) if top]
    if not any(_is_within(path, top) for top in tops):
        return False
    return any(_is_within(os.path.realpath(path), os.path.realpath(top)) for top in tops)


def _entry(run: Run, spellings: Sequence[str]) -> Value:
    store = run.importer.process.store
    for path in spellings:
        found = store.get((_WRITTEN, path), MISSING)
        while found is MISSING and path != os.path.dirname(path):
            path = os.path.dirname(path)
            found = Unknown() if (_WRITTEN, path) in store else MISSING
        if found is not MISSING:
            lost = run.unknown(Cause.RUN_TIME, "a file that may have been written earlier in the run")
            found = flow.collapse(run, flow.present(found, lost))
            return lost if isinstance(found, Unknown) else found
    return MISSING


def written(run: Run, name: Value) -> Value:
    """What the run saved under this name, an unknown if it may have written there, or else MISSING."""
    command = asking.command_of(run)
    return _entry(run, _spellings(run, name)) if command else MISSING


def write(run: Run, name: Value, content: Value = MISSING) -> None:
    """Note that a file or a folder is written. Saving under an unknown name may replace any saved value."""
    process = run.importer.process
    command = asking.command_if_any(run)
    if command is None:
        return
    spellings = _spellings(run, name)
    folders = tuple(os.path.join(one, "") for one in spellings) or ""
    for key, old in list(process.store.items()):
        is_saved = type(key) is tuple and key[0] is _WRITTEN and not isinstance(old, Unknown)
        if is_saved and (str(as_items(key)[1]) + os.sep).startswith(folders):
            run.heap.write(process, key, Unknown())
    for path in spellings:
        if content is not MISSING or not isinstance(process.store.get((_WRITTEN, path)), Unknown):
            run.heap.write(process, (_WRITTEN, path), Unknown() if content is MISSING else content)


def locate(run: Run, name: Value) -> str | None:
    """The one file or folder on disk that a name stands for, unless the run may have changed it."""
    command = asking.command_of(run)
    spellings = _spellings(run, name) if command else []
    if not command or _entry(run, spellings) is not MISSING:
        return None
    found = [path for path in spellings if is_there(run, path)]
    if found and command.is_named and found[0] == spellings[0]:
        return found[0]
    return found[0] if len(found) == 1 else None


def is_absent(run: Run, name: Value) -> bool:
    """Whether a name stands for a place in the project where nothing is, nor was written."""
    command = asking.command_of(run)
    spellings = _spellings(run, name) if command else []
    if not spellings or _entry(run, spellings) is not MISSING:
        return False
    return all(_may_read(run, path) and not is_there(run, path) for path in spellings)


def is_there(run: Run, path: str) -> bool:
    if not _may_read(run, path):
        return False
    asking.home(run).absent.add(path)
    return os.path.isfile(path) or os.path.isdir(path)


def head(run: Run, path: str, count: int) -> bytes | None:
    """Up to so many of a file's first bytes. The path comes from `locate`, or lies in the model cache."""
    if is_there(run, path):
        asking.home(run).reads.add(path)
        with suppress(OSError), open(path, "rb") as file:
            content = file.read(count)
            run.budget.spend(len(content) // limits.BYTES_PER_STEP)
            return content
    return None


def opened(run: Run, path: str) -> IO[bytes]:
    """A file from `locate`, for a reader that must seek. It bounds its own work. Raises OSError."""
    if not is_there(run, path):
        raise FileNotFoundError(path)
    asking.home(run).reads.add(path)
    return open(path, "rb")


def read(run: Run, path: str, limit: int) -> bytes | None:
    """A whole file, unless it has more bytes than the limit."""
    content = head(run, path, limit + 1)
    return content if content is not None and len(content) <= limit else None


def listing(run: Run, path: str) -> list[os.DirEntry[str]] | None:
    """A folder's entries by name. One that only keeps the place for data that is elsewhere gives None."""
    if not is_there(run, path):
        return None
    asking.home(run).reads.add(path)
    entries = []
    with suppress(OSError), os.scandir(path) as found:
        entries = [entry for entry, _ in zip(found, range(limits.FOLDER_ENTRIES + 1), strict=False)]
    run.budget.spend(1 + (len(entries) >> 5))
    holds_data = any(not one.name.startswith(".") and not one.name.endswith(".md") for one in entries)
    is_whole = len(entries) <= limits.FOLDER_ENTRIES
    return sorted(entries, key=lambda entry: entry.name) if holds_data and is_whole else None


@hooks.unfollowed_call.register
def _may_write(run: Run, args: Sequence[Value], reason: Reason) -> None:
    """Code that is not followed may write to the paths that it is given."""
    given = [value for value in args if isinstance(value, (str, Instance))]
    for value in given if given and asking.command_if_any(run) else ():
        text = paths.text_of(run, value)
        if not text or not any(map(str.isalnum, text)):
            continue
        if isinstance(value, Instance) or "." in text or os.sep in text:
            spellings = _spellings(run, value)
            is_there = any(_may_read(run, path) and os.path.exists(path) for path in spellings)
            if is_there or _entry(run, spellings) is not MISSING:
                write(run, value)


@native(
    *("os.system", "os.popen", "subprocess.run", "subprocess.call", "subprocess.check_call"),
    *("subprocess.check_output", "subprocess.Popen"),
    raw=True,
)
def _other_program(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    run.diagnostics.gaps += 1
    write(run, os.sep)
    return run.unknown(Cause.RUN_TIME, "what another program gives")
