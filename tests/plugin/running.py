"""Run the real mypy, with the plugin, on files in a temporary folder."""

import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

_MESSAGE = re.compile(r"^(.+?):(\d+): (error|note): (.*?)(?:  \[([\w-]+)\])?$", re.MULTILINE)


class Message(NamedTuple):
    file: str
    line: int
    severity: str
    text: str
    code: str


class Run(NamedTuple):
    status: int
    output: str

    @property
    def messages(self):
        return [Message(file, int(line), *rest) for file, line, *rest in _MESSAGE.findall(self.output)]

    @property
    def errors(self):
        return sorted((each.file, each.line, each.code) for each in self.messages if each.severity == "error")


class Workspace:
    def __init__(self, folder: Path, cache: Path, options: str):
        self.folder, self.cache, self._options = folder, cache, options
        self.configure()

    def configure(self, more=""):
        self.write(
            "pyproject.toml", f'[tool.mypy]\nplugins = ["typed_nn.mypy"]\n{self._options}\n{dedent(more)}'
        )

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        before = path.stat().st_mtime if path.exists() else 0
        path.write_text(dedent(text), encoding="utf-8")
        # Mypy overlooks an edit that keeps the size and falls in the same second as the last one.
        written = max(path.stat().st_mtime, before + 1)
        os.utime(path, (written, written))

    def run(self, module, *arguments):
        done = subprocess.run(
            [sys.executable, "-m", module, *arguments],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        return Run(done.returncode, done.stdout + done.stderr)

    def mypy(self, *arguments):
        return self.run("mypy", "--cache-dir", str(self.cache), *arguments)
