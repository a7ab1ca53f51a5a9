"""Run one command, and turn whatever ends it into an exit status."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from typed_nn.cli.arguments import parse_arguments
from typed_nn.cli.errors import COULD_NOT_CHECK, CommandError
from typed_nn.cli.streams import OutputError, guarded_streams
from typed_nn.settings import SettingsError

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run `typed-nn`. Without `argv` the process is ours alone, and is tuned for it."""
    if argv is not None:
        return _run(argv)
    # Most of what the checker allocates lives on, so frequent collections would only rescan it.
    gc.freeze()
    gc.set_threshold(500_000, 100, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = _run(sys.argv[1:])
    gc.freeze()  # Spares the collection at exit.
    return status


def run_and_exit() -> NoReturn:
    """The installed command. All output is flushed by now, so Python need not take its modules apart."""
    os._exit(main())


def _run(argv: Sequence[str]) -> int:
    with guarded_streams():
        try:
            return _run_command(argv)
        except (CommandError, SettingsError, OutputError) as error:
            # A reader that leaves early, as `head` does, has what it wanted.
            if not (isinstance(error, OutputError) and error.reader_left):
                print(f"typed-nn: error: {error}", file=sys.stderr)
        except KeyboardInterrupt:
            return _INTERRUPTED
        except Exception:
            # Python's own status for a crash is 1, which here would mean "findings".
            import traceback

            traceback.print_exc()
            print("typed-nn: internal error; please report it with the traceback above", file=sys.stderr)
    return COULD_NOT_CHECK


def _run_command(argv: Sequence[str]) -> int:
    try:
        options = parse_arguments(argv)
        status: int = import_module(f"typed_nn.cli.commands.{options.command}").run(options)
    finally:  # `--help` and `--version` leave by SystemExit.
        sys.stdout.flush()
    return status
