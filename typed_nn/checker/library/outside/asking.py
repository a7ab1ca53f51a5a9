"""The one way to the outside, and what a run says to the user about it."""

from __future__ import annotations

import ast
import os
from typing import NoReturn

from typed_nn.checker import limits
from typed_nn.checker.commands import Command
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.report import Failure, Note, Span
from typed_nn.checker.source.excerpts import span_of
from typed_nn.checker.state import raising
from typed_nn.checker.state.path import OPAQUE
from typed_nn.checker.state.process import ARGUMENTS, IMPORT_PATH, Refused
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import Collection, Module, Origin, Value
from typed_nn.checker.values.tuples import is_tuple, tuple_like
from typed_nn.shapes.sizes import origin_of, with_origin


class FirstPass:
    """Of the run through a file's top level while the outside is unknown."""

    is_under_way = False


def start(run: Run, command: Command) -> None:
    """Set `sys.argv` and `sys.path` as Python does. A notebook's command line is its kernel's."""
    process = run.importer.process
    if not command.script.lower().endswith(".ipynb"):
        run.heap.write(process, ARGUMENTS, run.new_list((command.script, *command.arguments)))
    first = command.folder if command.is_module else os.path.dirname(command.script)
    run.heap.write(process, IMPORT_PATH, run.new_list((first,)))


def home(run: Run) -> Module:
    """The module that is being checked or imported. It depends on whatever the run reads."""
    return run.stack[0].module


def command_if_any(run: Run) -> Command | None:
    """The command, if one is being followed. Installed modules are shared by all runs, so they get none."""
    run.side_effects += 1
    return None if home(run).installed else run.importer.process.command


def command_of(run: Run) -> Command | None:
    """The same, for code that would know more with a command. Asking makes a script worth a run."""
    command = command_if_any(run)
    home(run).needs_run = not home(run).installed
    if run.state(FirstPass).is_under_way:
        run.budget.cap(limits.BEFORE_RUN)
    return command


def _place(run: Run) -> Span:
    frame = next((one for one in reversed(run.stack) if not one.module.installed), run.frame)
    return span_of(frame.module.path, frame.node)


def tell(run: Run, text: str) -> None:
    """Leave a note for the user that fails no check."""
    run.importer.process.notices.append(Note(_place(run), text))


@native("_checker.refuse")
def refuse(run: Run, text: Value) -> NoReturn:
    """The program stops, since it does not take its arguments. Of a named run, that is an error."""
    command = command_of(run)
    if command and command.is_named and run.path.doubt != OPAQUE and not raising.handler_for(run, SystemExit):
        cause = text if isinstance(text, str) else "its arguments are wrong"
        raise Refused(Failure(_place(run), f"the run `{command.text}` is refused: {cause}"))
    raising.throw(run, SystemExit)


def line_node(line: int) -> ast.AST:
    """Stands for a line of a file that is not Python."""
    return ast.Pass(lineno=line, col_offset=0)


@native("_checker.here")
def _here(run: Run) -> Value:
    """A token for the place in the user's code that is under way."""
    frame = run.user_frame()
    return with_origin(0, Origin(frame.module.path, frame.node))


@native("_checker.set_as")
def set_as(run: Run, value: Value, label: Value, place: Value = None) -> Value:
    """The value, with each size in it noted as "set here, as the default of --width".

    A size that does not know its place gets the one that `here` gave, or else the present one.
    """
    if is_tuple(value):
        return tuple_like(value, [set_as(run, item, label, place) for item in value])
    if type(value) is Collection and value.kind == "list" and any(map(is_size, value.items)):
        return run.new_list(tuple([set_as(run, item, label, place) for item in value.items]))
    if not is_size(value) or not isinstance(label, str):
        return value
    origins = (origin_of(one) for one in (value, place, _here(run)) if is_size(one))
    origin = next((one for one in origins if isinstance(one, Origin) and one.node), None)
    return with_origin(value, origin._replace(label=label)) if origin else value
