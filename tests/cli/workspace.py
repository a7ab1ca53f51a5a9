"""A throwaway project to run commands in."""

import json
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from typed_nn.cli import main

SCRIPTS = sysconfig.get_path("scripts")
COMMAND = [sys.executable, "-m", "typed_nn"]

CORRECT = "import torch\ny = torch.zeros(2, 3) @ torch.zeros(3, 5)\n"
MISTAKE = "torch.zeros(2, 3) @ torch.zeros(4, 5)"
WRONG = f"import torch\ny = {MISTAKE}\n"
CONFIGURED = """import argparse, torch, yaml
parser = argparse.ArgumentParser()
parser.add_argument("--config", default="model.yaml")
with open(parser.parse_args().config) as file:
    config = yaml.safe_load(file)
y = torch.nn.Linear(config["width"], 2)(torch.ones(5, 3))
"""


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def places(self):
        """Where the text format puts its errors."""
        return [line.partition(": error: ")[0] for line in self.out.splitlines() if ": error: " in line]

    @property
    def json(self):
        return json.loads(self.out)


class Workspace:
    def __init__(self, root, capsys):
        self.root = root
        self._capsys = capsys

    def write(self, name, content=""):
        file = Path(self.root, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def configure(self, *lines):
        self.write("pyproject.toml", "\n".join(["[tool.typed-nn]", *lines, ""]))

    def run(self, *argv):
        try:
            status = main(argv)
        except SystemExit as refusal:
            status = refusal.code
        return Ran(status, *self._capsys.readouterr())

    def check(self, *argv):
        return self.run("check", *argv)


def notebook(*cells, language="python"):
    """A cell is its source, or a pair of its type and its source."""
    typed = [cell if isinstance(cell, tuple) else ("code", cell) for cell in cells]
    listed = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in typed]
    metadata = {"kernelspec": {"language": language}}
    content = {"cells": listed, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1, ensure_ascii=False)
