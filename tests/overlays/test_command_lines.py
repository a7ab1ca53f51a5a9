"""click, typer and tyro, held to real runs."""

import subprocess
import sys

import pytest

from tests.overlays.real_runs import agree, claims

CLICK = """
import functools, click, numpy as np

class Sides(click.ParamType):
    name = "sides"
    def convert(self, value, param, ctx):
        return tuple(map(int, value.split("x")))

def shared(function):
    @click.option("--depth", type=click.IntRange(1, 9), default="2")
    @functools.wraps(function)
    def wrapper(**options):
        return function(**options)
    return wrapper

@click.group()
@click.option("-v", "--verbose", count=True)
@click.pass_context
def cli(ctx, verbose):
    ctx.ensure_object(dict)
    ctx.obj["level"] = verbose + 1

@cli.command()
@click.argument("steps", type=int, default=8)
@click.argument("rest", nargs=-1)
@shared
@click.option("-c", "--num-channels", default=3)
@click.option("--side", "size", type=int, default=4, callback=lambda ctx, param, value: 2 * value)
@click.option("--width", multiple=True, default=[5, 6])
@click.option("--pair", nargs=2, type=int, default=(1, 2))
@click.option("--named", type=(str, int), default=("a", 3))
@click.option("--kernel", type=Sides(), default="1x2")
@click.option("--bias/--no-bias", default=True)
@click.option("--wide", is_flag=True)
@click.option("--small", "scale", flag_value="s")
@click.option("--large", "scale", flag_value="large", default=True)
@click.option("--mode", type=click.Choice(["ab", "abc"]), default="ab")
@click.option("--rate", default=0.5)
@click.option("--extra", type=int)
@click.pass_obj
def fit_model(obj, steps, rest, depth, num_channels, size, width, pair, named, kernel, **others):
    a = np.empty((obj["level"], steps, len(rest), depth, num_channels, size))
    b = np.empty((*width, *pair, named[1], *kernel))
    c = np.empty((1 + others["bias"], 1 + others["wide"], len(others["scale"]), len(others["mode"])))
    d = np.empty((1 if others["rate"] > 0 else 2, others["extra"] or 1))

cli()
"""

TYPER = """
import enum, typer, numpy as np
from pathlib import Path
from typing import Annotated, Optional

class Mode(str, enum.Enum):
    short = "ab"
    long = "abcd"

def doubled(value: int):
    return 2 * value

Depth = Annotated[int, typer.Option("--layers", "-l")]
app = typer.Typer()

@app.callback()
def common(ctx: typer.Context, level: int = 1):
    ctx.obj = level

@app.command()
def fit_model(
    ctx: typer.Context,
    steps: Annotated[int, typer.Argument()] = 8,
    num_channels: int = 3,
    side: int = typer.Option(4, "--size", callback=doubled),
    depth: Depth = 2,
    width: list[int] = typer.Option([5, 6]),
    more: Optional[list[int]] = None,
    pair: tuple[int, int] = (1, 2),
    extra: int | None = None,
    bias: bool = True,
    wide: Annotated[bool, typer.Option("--wide")] = False,
    mode: Mode = Mode.short,
    folder: Path = Path("abc"),
):
    a = np.empty((ctx.obj, steps, num_channels, side, depth, *width, *pair))
    b = np.empty((*(more or [1]), extra or 1, 1 + bias, 1 + wide, len(mode.value), len(folder.name)))

app()
"""

TYRO = """
import enum, tyro, numpy as np
from dataclasses import dataclass, field
from typing import Literal

class Mode(enum.Enum):
    SHORT = 2
    LONG = 4

@dataclass
class Model:
    hidden_size: int = 2
    bias: bool = True
    def __post_init__(self):
        self.hidden_size *= 2

@dataclass
class Data:
    side: int = 5

@dataclass
class Args:
    data: Data
    model: Model = field(default_factory=Model)
    widths: list[int] = field(default_factory=lambda: [5, 6])
    pair: tuple[int, int] = (1, 2)
    kernel: tuple[int, ...] = (3,)
    extra: int | None = 3
    limit: int = None
    rate: float = 0.5
    heads: Literal[1, 2] = 1
    mode: Mode = Mode.SHORT

def main(args: Args, num_steps: int = 8):
    a = np.empty((num_steps, args.data.side, args.model.hidden_size, 1 + args.model.bias, *args.widths))
    b = np.empty((*args.pair, *args.kernel, args.extra or 1, args.limit or 1, args.heads, args.mode.value))
    c = np.empty(1 if args.rate > 0 else 2)

tyro.cli(main)
"""

PROGRAMS = {"click": CLICK, "typer": TYPER, "tyro": TYRO}


def swept(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


@pytest.mark.parametrize(
    ("library", "words"),
    [
        (
            "click",
            "-vv fit-model 4 x -c1 --side=3 y --width 2 --width 3 --pair 3 4 --named b 2 --kernel 3x4"
            " --no-bias --wide --small --mode abc --rate -1e-3 --extra 2 --depth 3",
        ),
        swept("click", "fit-model"),
        swept(
            "typer",
            "--level 2 fit-model 4 --num-channels 1 --size 3 -l 3 --width 2 --more 2 --more 3 --pair 3 4"
            " --extra 2 --no-bias --wide --mode abcd --folder a/b",
        ),
        swept("typer", "fit-model"),
        swept(
            "tyro",
            "--num_steps=2 --args.data.side 3 --args.model.hidden-size 3 --args.model.no-bias --args.widths"
            " --args.pair 3 4 --args.kernel 1 2 --args.extra None --args.limit 2 --args.rate -0.5"
            " --args.heads 2 --args.mode LONG",
        ),
        swept("tyro", ""),
    ],
)
def test_options_have_the_values_that_the_library_gives(library, words, tmp_path):
    pytest.importorskip(library)
    agree(PROGRAMS[library], tmp_path, *words.split())


@pytest.mark.parametrize(
    ("library", "words"),
    [
        ("click", "fit-model --num 2"),
        swept("click", "fit-model --extra two"),
        swept("click", "fit-model --mode a"),
        swept("click", "fit-model --pair 1"),
        swept("click", "test"),
        swept("typer", "fit-model --side 2"),
        swept("typer", "fit-model 1 2"),
        swept("tyro", "--args.sides 2"),
        swept("tyro", "--num-steps 1.5"),
    ],
)
def test_what_the_library_refuses_is_refused(library, words, tmp_path):
    pytest.importorskip(library)
    (tmp_path / "main.py").write_text(PROGRAMS[library], encoding="utf-8")
    real = subprocess.run([sys.executable, "main.py", *words.split()], cwd=tmp_path, capture_output=True)
    assert real.returncode == 2
    assert "is refused" in claims(tmp_path, "main.py", *words.split())["failures"][0]["message"]
