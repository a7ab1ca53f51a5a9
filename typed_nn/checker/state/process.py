"""What a program sees of the world outside it: its command line, its environment and its files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from typed_nn.checker.commands import Command
from typed_nn.checker.report import Failure, Note
from typed_nn.checker.source.sources import project_above
from typed_nn.checker.values.objects import Collection, Marker, Obj

ARGUMENTS = Marker("ARGUMENTS")  # The key of `sys.argv`.
IMPORT_PATH = Marker("IMPORT_PATH")  # The key of `sys.path`.
# Stands for the folder where a script is started. It lies outside every project, so no file is found in it.
WORKING_FOLDER = os.path.join(os.sep, "<working folder>")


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
        """Where the root is no project, or does not hold the script, the script's own project counts."""
        folder = os.path.dirname(command.script)
        root = root if root and command.script.startswith(os.path.join(root, "")) else None
        self.root = root if root and project_above(root) else project_above(folder) or root or folder
        self.command, self.reads_arguments, self.notices = command, False, []
        try:
            yield
        finally:
            self.command, self.root, self.text_paths = None, "", {}

    def start_folders(self) -> list[str]:
        """Where the script may have been started, and so where relative paths are tried."""
        folders = (
            (self.command.folder, os.path.dirname(self.command.script), self.root) if self.command else ()
        )
        return list(dict.fromkeys(filter(None, folders)))

    def import_folders(self) -> list[str]:
        """The project's folders that are known to be on `sys.path`, in their order."""
        entries = self.store.get(IMPORT_PATH)
        names = (one for one in entries.items if isinstance(one, str)) if type(entries) is Collection else ()
        found = (
            os.path.normpath(os.path.join(start, name.replace(WORKING_FOLDER, os.curdir, 1)))
            for name in names
            for start in self.start_folders()
        )
        return [one for one in dict.fromkeys(found) if (one + os.sep).startswith(os.path.join(self.root, ""))]


class Refused(Exception):
    """The program does not take the command that the user named, so nothing more of it runs."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.text)
        self.failure = failure
