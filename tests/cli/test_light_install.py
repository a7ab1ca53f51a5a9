"""The gate job of docs/gate.md that installs neither torch nor mypy."""

import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import typed_nn
from tests.cli.workspace import CONFIGURED, WRONG, notebook

PAGE = Path(__file__).parents[2] / "docs" / "gate.md"
# Every command, with every format, in one process. Each must find the mistake.
SCRIPT = """
import sys
from importlib.util import find_spec
sys.path += sys.argv[1:]
assert not any(map(find_spec, ("torch", "mypy", "numpy", "jaxtyping")))
from typed_nn.cli import main
for argv in (
    *(["check", "--format", name] for name in ("text", "pretty", "json", "github", "sarif")),
    ["shapes", "train.py"],
    ["summary", "torch.nn:Linear(2, 3)", "--input", "5", "--svg", "model.svg"],
):
    assert main(argv) == 1, argv
assert main(["check", "--write-baseline"]) == 0
"""


def with_dependencies(requirements):
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield (distribution := metadata.distribution(requirement.name))
            yield from with_dependencies(distribution.requires or ())


def test_the_commands_need_only_what_the_page_installs(project, tmp_path):
    (line,) = re.findall(r'run: pip install ("pathspec.*)', PAGE.read_text(encoding="utf-8"))
    named = re.findall(r'"(.*?)"', line)
    declared = metadata.requires("typed-nn")
    assert set(map(Requirement, named)) <= set(map(Requirement, declared))

    packages = tmp_path / "site-packages"
    packages.mkdir()
    for distribution in with_dependencies(named):
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            (packages / top).symlink_to(distribution.locate_file(top))
    record = packages / "typed_nn-0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: typed-nn\nVersion: 0\n")

    project.configure('exclude = ["old/"]')
    project.write("train.py", CONFIGURED)
    project.write("model.yaml", "width: 40")
    project.write("n.ipynb", notebook("%cd ..", WRONG))
    home = Path(typed_nn.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", SCRIPT, home, packages], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "train.py:6: error: " in done.stdout
    assert "n.ipynb:cell 2:2: error: " in done.stdout
