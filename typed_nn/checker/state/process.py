"""What a program sees of the world outside it: its command line, its environment and its files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from typed_nn.checker.commands import Command
from typed_nn.checker.report import Failure, Note
from typed_nn.checker.source.sources import project_above
from typed_nn.checker.values.objects import Marker, Obj

ARGUMENTS = Marker("ARGUMENTS")  # The key of `sys.argv`.


class Process(Obj):
    """Without a `command`, all of the outside is unknown. Data is read only under `root`.

    The store holds what the program has changed out there, so that branches undo and join it.
    """

    __slots__ = ("command", "notices", "reads_arguments", "root", "text_paths")

    def __init__(self) -> None:
        super().__init__(None, {})
        self.command: Command | None = None
        self.root = ""
        self.reads_arguments = False
        self.notices: list[Note] = []
        self.text_paths: dict[str | bytes, str] = {}  # The file that each text was read from.

    @contextmanager
    def of(self, command: Command, root: str | None) -> Iterator[None]:
        """A script that lies outside the root is taken with the project that it belongs to."""
        folder = os.path.dirname(command.script)
        is_inside = root is not None and command.script.startswith(os.path.join(root, ""))
        self.root = root if root and is_inside else project_above(folder) or folder
        self.command, self.reads_arguments, self.notices = command, False, []
        try:
            yield
        finally:
            self.command, self.root, self.text_paths = None, "", {}


class Refused(Exception):
    """The program does not take the command that the user named, so nothing more of it runs."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.text)
        self.failure = failure
