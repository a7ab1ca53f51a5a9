"""Reading text and listing folders: what `open`, `pathlib`, `os` and `glob` need of the disk."""

from __future__ import annotations

import fnmatch
import io
import os
from collections.abc import Iterator
from pathlib import PurePath

from typed_nn.checker import limits
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking, disk, paths
from typed_nn.checker.state import raising
from typed_nn.checker.state.process import WORKING_FOLDER
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Keywords, Marker, Value
from typed_nn.checker.values.tuples import unknown_items
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Unknown

_CONFIG_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".py")
ANY_TEXT = Marker("ANY_TEXT")  # In the process: a file of unknown name was opened for writing.

registry.declare_effect(
    registry.Effect.ANY, "os.rename", "os.replace", "os.remove", "os.unlink", "numpy.save"
)


@native("builtins.open", "io.open", raw=True)
def _open(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    run.diagnostics.risks += 1
    return calls.call(run, imports.named(run, "_files", "File"), args, kwargs)


@native("_checker.write_file")
def _write_file(run: Run, name: Value) -> None:
    disk.write(run, name)
    process = run.importer.process
    if asking.command_if_any(run) and paths.text_of(run, name) is None and ANY_TEXT not in process.store:
        run.heap.write(process, ANY_TEXT, True)


@native("_checker.read_file")
def read_file(run: Run, name: Value, encoding: Value = None, is_config: Value = False) -> Value:
    """A file's text, or with the encoding "bytes", its bytes."""
    run.diagnostics.gaps += 1
    text = paths.text_of(run, name)
    path = disk.locate(run, name)
    if text is None or path is None or ANY_TEXT in run.importer.process.store:
        _refuse_if_missing(run, name)
        return run.unknown(Cause.RUN_TIME, f"what {f'`{text}`' if text else 'a file'} holds is not known")
    limit = (
        limits.CONFIG_BYTES
        if is_config is True or path.lower().endswith(_CONFIG_SUFFIXES)
        else limits.TEXT_BYTES
    )
    content: str | bytes | None = disk.read(run, path, limit)
    if content is None:
        lost = run.unknown(
            Cause.LIMIT, f"{os.path.basename(text)} is unreadable, or larger than {limit:,} bytes"
        )
        if path.lower().endswith(_CONFIG_SUFFIXES) and not path.endswith(
            ".json"
        ):  # Large JSON files are data.
            asking.tell(run, f"{lost.reason.text}; its values are unknown")
        return lost
    if isinstance(content, bytes) and encoding != "bytes":
        codec = "utf-8-sig" if encoding in (None, "utf-8", "utf8", "UTF-8") else str(encoding)
        try:
            content = io.TextIOWrapper(io.BytesIO(content), codec, errors="replace").read()
        except (LookupError, UnicodeError):
            return run.unknown(Cause.RUN_TIME, f"the encoding of `{text}` is not known")
    run.diagnostics.gaps -= 1
    run.importer.process.text_paths[content] = path
    return content


def _refuse_if_missing(run: Run, name: Value) -> None:
    """A config that a run names must be there. Its data need not be."""
    command, text = run.importer.process.command, paths.text_of(run, name)
    if not command or not text or not text.lower().endswith(_CONFIG_SUFFIXES):
        return
    named = {os.path.normpath(word.rpartition("=")[2]) for word in command.arguments}
    is_named = any(f"{os.sep}{os.path.normpath(text)}".endswith(f"{os.sep}{one}") for one in named)
    if is_named and disk.is_absent(run, name) and not raising.handler_for(run, FileNotFoundError):
        asking.refuse(run, f"there is no file {text.removeprefix(WORKING_FOLDER + os.sep)}")


def _unseen(run: Run) -> Unknown:
    """Data is often kept elsewhere, so what is not there now may be when the program runs."""
    return run.unknown(Cause.RUN_TIME, "a file or folder that is not in the project")


@native("os.path.exists")
def _exists(run: Run, path: Value) -> Value:
    saved = disk.written(run, path)
    return (
        (saved is not MISSING and not isinstance(saved, Unknown))
        or bool(disk.locate(run, path))
        or _unseen(run)
    )


@native("os.path.isfile")
def _is_file(run: Run, path: Value) -> Value:
    found = disk.locate(run, path)
    return os.path.isfile(found) if found else _exists(run, path)


@native("os.path.isdir")
def _is_folder(run: Run, s: Value) -> Value:
    found = disk.locate(run, s)
    return os.path.isdir(found) if found else _unseen(run)


def _as_list(run: Run, names: list[str] | None) -> Value:
    """Real listings come in any order, so the sorted one is a possible one."""
    if not names:
        return run.new_list(unknown_items(_unseen(run).reason))
    if len(names) > limits.NAMES_SPELLED_OUT:
        return run.new_list((Many(run.unknown(Cause.LIMIT, "one of many files"), len(names)),))
    return run.new_list(tuple(names))


@native("os.listdir")
def _list_folder(run: Run, path: Value = ".") -> Value:
    folder = disk.locate(run, path)
    entries = disk.listing(run, folder) if folder else None
    return _as_list(run, [entry.name for entry in entries or ()])


class _Unlisted(Exception):
    """A folder on the way could not be listed."""


def _matches(run: Run, folder: str, parts: tuple[str, ...], hidden: bool, depth: int) -> Iterator[str]:
    """The paths below a folder that fit a pattern's parts, relative to it."""
    entries = disk.listing(run, folder) if depth < limits.FOLDER_DEPTH else None
    if entries is None:
        raise _Unlisted
    first, rest = parts[0], parts[1:]
    if first == "**":
        yield from _matches(run, folder, rest, hidden, depth)
    for entry in entries:
        if entry.name.startswith(".") and not (hidden or first.startswith(".")):
            continue
        if first == "**" and entry.is_dir(follow_symlinks=False):
            inner = _matches(run, entry.path, parts, hidden, depth + 1)
        elif first != "**" and fnmatch.fnmatchcase(entry.name, first) and (not rest or entry.is_dir()):
            inner = _matches(run, entry.path, rest, hidden, depth + 1) if rest else iter([""])
        else:
            continue
        yield from (os.path.join(entry.name, name) if name else entry.name for name in inner)


@native("_checker.glob")
def _glob(run: Run, pathname: Value, recursive: Value, include_hidden: Value) -> Value:
    text = paths.text_of(run, pathname)
    if text is None or text.endswith(("**", os.sep)) or not isinstance(recursive, bool):
        return _as_list(run, None)
    parts = PurePath(text if recursive else text.replace("**", "*")).parts
    fixed = next((at for at, part in enumerate(parts) if not set("*?[").isdisjoint(part)), len(parts) - 1)
    start = os.path.join("." if text.startswith(f".{os.sep}") else "", *parts[:fixed])
    folder = disk.locate(run, start or ".") if parts else None
    try:
        found = list(_matches(run, folder, parts[fixed:], include_hidden is True, 0)) if folder else []
    except _Unlisted:
        found = []
    return _as_list(run, [os.path.join(start, name) for name in found])


@native("glob.glob", "glob.iglob")
def _glob_text(run: Run, pathname: Value, *, recursive: Value = False) -> Value:
    return _glob(run, pathname, recursive, False)
