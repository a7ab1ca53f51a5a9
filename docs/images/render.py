"""Draw the pictures in this folder from the commands' real output. torchvision must be on Python's path."""

import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

HERE = Path(__file__).resolve().parent
MODEL = """\
import torch
from torch import nn


class Denoiser(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.down = nn.Sequential(
            nn.Conv2d(3, width, 3, padding=1), nn.BatchNorm2d(width), nn.ReLU(), nn.MaxPool2d(2)
        )
        self.up = nn.ConvTranspose2d(width, width, 2, stride=2)
        self.out = nn.Conv2d(width + 3, 3, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.out(torch.cat([x, self.up(self.down(x))], dim=1))
"""
ATTENTION = """\
from jaxtyping import Float
from torch import Tensor


def attend(x: Float[Tensor, "b t d"]) -> Tensor:
    batch, length, _ = x.shape
    q = x.view(batch, length, 8, -1).transpose(1, 2)
    weights = (q @ q.mT).softmax(dim=-1)
    mixed = (weights @ q).transpose(1, 2).flatten(2)
    active = mixed.norm(dim=-1) > 1
    return mixed[active]
"""
SCREENS = {
    "check": "check lenet.py",
    "shapes": "shapes attention.py",
    "summary": "summary 'model.py:Denoiser(32)' --input b,3,h,w",
}
DIAGRAMS = {
    "denoiser": SCREENS["summary"],
    "resnet18": "summary 'torchvision.models:resnet18(num_classes=17)' --input b,3,224,224 --depth 2",
}

COLOURS = ("0d1117", "ff7b72", "7ee787", "e3b341", "79c0ff", "d2a8ff", "56d4dd", "e6edf3")
PALETTE = [tuple(bytes.fromhex(colour)) for colour in COLOURS]
THEME = TerminalTheme(PALETTE[0], PALETTE[-1], PALETTE)
# rich's own template loads a font from the web.
TEMPLATE = """\
<svg viewBox="0 0 {width} {height}" width="{width}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font-family: Menlo, "DejaVu Sans Mono", monospace; font-size: {char_height}px }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def output_of(arguments: list[str], folder: str) -> str:
    command = [sys.executable, "-m", "typed_nn", *arguments]
    environment = {**os.environ, "FORCE_COLOR": "1", "TERM": "xterm"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return done.stdout.rstrip("\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(HERE.parents[1] / "examples/demo/broken_lenet.py", Path(folder, "lenet.py"))
        Path(folder, "model.py").write_text(MODEL, encoding="utf-8")
        Path(folder, "attention.py").write_text(ATTENTION, encoding="utf-8")
        for name, line in SCREENS.items():
            arguments = shlex.split(line) + (["--format", "pretty"] if name == "check" else [])
            screen = Text.from_ansi(f"$ typed-nn {line}\n{output_of(arguments, folder)}")
            width = max(row.cell_len for row in screen.split()) + 1
            console = Console(file=io.StringIO(), width=width, record=True)
            console.print(screen)
            console.save_svg(
                str(HERE / f"{name}.svg"), title="", theme=THEME, code_format=TEMPLATE, unique_id="t"
            )
        for name, line in DIAGRAMS.items():
            output_of([*shlex.split(line), "--svg", str(HERE / f"{name}.svg")], folder)


if __name__ == "__main__":
    main()
