"""Paths as text: `os.path`, and the parts of a `pathlib.Path`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

from typed_nn.checker import limits
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking
from typed_nn.checker.state import flow
from typed_nn.checker.state.process import IMPORT_PATH, WORKING_FOLDER
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Instance, Keywords, Marker, Native, Value
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.reasons import Cause

_TEMPORARY_FOLDER = os.path.join(os.sep, "<temporary>")
MOVED_TO = Marker("MOVED_TO")  # In the process: the folder that `os.chdir` went to.

_ON_TEXT = ("join", "dirname", "basename", "split", "splitext", "normpath", "isabs")


def text_of(run: Run, path: Value) -> str | None:
    """What `os.fspath` gives, if that is known."""
    path = flow.collapse(run, path)
    if isinstance(path, Instance) and path.cls.extends_stub("PurePath"):
        path = path.store.get("_text")
    return path if isinstance(path, str) and len(path) <= limits.PATH_LENGTH and "\0" not in path else None


def _texts(run: Run, paths: Sequence[Value]) -> list[str] | None:
    texts = [text for path in paths if (text := text_of(run, path)) is not None]
    return texts if len(texts) == len(paths) else None


def _unknown_path(run: Run) -> Value:
    return run.unknown(Cause.RUN_TIME, "a path that is not known")


def _on_text(name: str, run: Run, args: list[Value], kwargs: Keywords) -> Value:
    texts = _texts(run, args)
    if not texts or kwargs or (len(texts) > 1 and name != "join"):
        return _unknown_path(run)
    result: Value = getattr(os.path, name)(*texts)
    return result


for _name in _ON_TEXT:
    registry.KNOWN[f"os.path.{_name}"] = Native(_name, partial(_on_text, _name), raw=True)
for _name in ("sep", "curdir", "pardir"):
    registry.KNOWN[f"os.{_name}"] = registry.KNOWN[f"os.path.{_name}"] = getattr(os, _name)


@native("os.fspath")
def _fspath(run: Run, path: Value) -> Value:
    text = text_of(run, path)
    return _unknown_path(run) if text is None else text


@native("os.path.expanduser", "os.path.expandvars")
def _expanded(run: Run, path: Value) -> Value:
    text = text_of(run, path)
    return _unknown_path(run) if text is None or "~" in text or "$" in text else text


@native("os.getcwd")
def working_folder(run: Run) -> Value:
    return flow.collapse(
        run, flow.present(run.importer.process.store.get(MOVED_TO, WORKING_FOLDER), WORKING_FOLDER)
    )


@native("os.path.abspath", "os.path.realpath")
def absolute(run: Run, path: Value) -> Value:
    text = text_of(run, path)
    folder = os.sep if text and os.path.isabs(text) else working_folder(run)
    if text is None or not isinstance(folder, str):
        return _unknown_path(run)
    return os.path.normpath(os.path.join(folder, text))


@registry.reading("sys.path")
def _import_path(run: Run) -> Value:
    found = run.importer.process.store.get(IMPORT_PATH) if asking.command_of(run) else None
    return found or run.unknown(Cause.RUN_TIME, "the folders that Python imports from")


@native("os.chdir")
def _change_folder(run: Run, path: Value) -> None:
    run.heap.write(run.importer.process, MOVED_TO, absolute(run, path))


@native("_checker.temporary_path")
def _temporary_path(run: Run) -> Value:
    """Each place in the code gets a name of its own."""
    frame = run.user_frame()
    line, column = getattr(frame.node, "lineno", 0), getattr(frame.node, "col_offset", 0)
    return os.path.join(_TEMPORARY_FOLDER, f"{frame.module.name}-{line}-{column}")


@native("_checker.of_path")
def _of_path(run: Run, name: Value, parts: Value, *args: Value) -> Value:
    """An attribute of `PurePath(*parts)`, or the result of one of its methods. Paths come back as text."""
    texts, arguments = _texts(run, parts) if is_tuple(parts) else None, _texts(run, args)
    if texts is None or arguments is None or not isinstance(name, str):
        return _unknown_path(run)
    try:
        found = getattr(PurePath(*texts), name)
        found = found(*arguments) if callable(found) else found
    except (ValueError, TypeError):
        return _unknown_path(run)
    if isinstance(found, str | bool):
        return found
    return str(found) if isinstance(found, PurePath) else tuple(map(str, found))
