"""`--run`, which `check` and `shapes` share."""

from __future__ import annotations

import os
from collections.abc import Sequence

from typed_nn.checker.commands import Command, default_command, parse_command
from typed_nn.cli.errors import CommandError
from typed_nn.settings import Settings


def read_runs(texts: Sequence[str]) -> list[Command]:
    try:
        return [parse_command(text, os.getcwd()) for text in texts]
    except ValueError as error:
        raise CommandError(str(error)) from error


def with_runs(settings: Settings, added: Sequence[Command]) -> Settings:
    """A script keeps the runs that it has: those of the settings, or else the one without arguments."""
    unlisted = dict.fromkeys(
        run.script for run in added if all(run.script != one.script for one in settings.runs)
    )
    return settings._replace(runs=(*settings.runs, *map(default_command, unlisted), *added))
