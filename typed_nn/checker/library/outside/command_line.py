"""`sys.argv`, and which option each of its words belongs to."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.operations import strings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking
from typed_nn.checker.state import flow
from typed_nn.checker.state.process import ARGUMENTS
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Value
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import UnknownFloat


@registry.reading("sys.argv")
def _arguments(run: Run) -> Value:
    process = run.importer.process
    found = flow.collapse(run, process.store.get(ARGUMENTS, MISSING)) if asking.command_of(run) else MISSING
    if found is MISSING:
        return run.unknown(Cause.OPTION, "the command line")
    process.reads_arguments = True
    return found


def _set_arguments(run: Run, value: Value) -> None:
    run.heap.write(run.importer.process, ARGUMENTS, value)


registry.SETTERS["sys.argv"] = _set_arguments


@native("_checker.not_given")
def _not_given(run: Run, name: Value, kind: Value = None) -> Value:
    """The value of an option that a run has to give."""
    command = asking.command_if_any(run)
    if command and run.recorder and isinstance(name, str):
        run.recorder.tally.options.setdefault(command.script, {})[name] = None
    lost = run.unknown(Cause.OPTION, f"the option {name if isinstance(name, str) else '?'} is not known")
    return lost.size if kind is int else UnknownFloat(lost.reason) if kind is float else lost


class _Matcher(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, message)


class _Noted(argparse.Action):
    """Notes each use of an option, and leaves its meaning to the stub."""

    position = 0

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: str | Sequence[Any] | None,
        option_string: str | None = None,
    ) -> None:
        words = [values] if isinstance(values, str) else list(values or ())
        if words or option_string:
            namespace.uses.append((self.position, option_string, tuple(words)))


@native("_checker.match_options")
def _match_options(
    run: Run, options: Value, words: Value, abbreviations: Value = False, prefixes: Value = "-"
) -> Value:
    """Split a command line as argparse does, given options as (flags, nargs). A positional has no flags.

    The result is the uses, each as (position among the options, flag, words), and the words that are left.
    """
    specs, given = strings.constant(options), strings.constant(words)
    lost = run.unknown(Cause.RUN_TIME, "the command line")
    if not isinstance(specs, list | tuple) or not isinstance(given, list | tuple):
        return lost
    if not all(isinstance(word, str) for word in given) or not isinstance(prefixes, str):
        return lost
    run.budget.spend(len(specs) + len(given))
    try:
        matcher = _Matcher(
            add_help=False,
            allow_abbrev=abbreviations is True,
            prefix_chars=prefixes,
            conflict_handler="resolve",
        )
        for position, (flags, count) in enumerate(specs):
            action = matcher.add_argument(*flags or [f"argument {position + 1}"], nargs=count, action=_Noted)
            assert isinstance(action, _Noted)
            action.required, action.position = False, position
    except (ValueError, TypeError, LookupError):
        return lost
    try:
        found, rest = matcher.parse_known_args(given, argparse.Namespace(uses=[]))
    except argparse.ArgumentError as error:
        asking.refuse(run, str(error))
    return tuple(found.uses), tuple(rest)
