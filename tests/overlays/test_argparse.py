import pytest

from tests.overlays.real_runs import agree

PROGRAM = """
import argparse, torch

class Doubled(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        namespace.side = 2 * values

common = argparse.ArgumentParser(add_help=False)
common.add_argument("-v", action="count", default=1)
parser = argparse.ArgumentParser(parents=[common])
parser.add_argument("-c", "--num-channels", type=int, default="3")
parser.add_argument("--side", type=int, default=4, action=Doubled)
parser.add_argument("--widths", type=int, nargs="*", default=[5])
parser.add_argument("--kernel", type=lambda text: tuple(map(int, text.split("x"))), default="1x2")
parser.add_argument("--more", type=int, action="append", default=[1])
parser.add_argument("--pad", type=int, nargs="?", const=7, default=2)
parser.add_argument("--hidden", type=int, default=argparse.SUPPRESS)
group = parser.add_argument_group("switches")
group.add_argument("--bias", action=argparse.BooleanOptionalAction, default=True)
group.add_argument("--flat", dest="rank", action="store_const", const=1, default=2)
parser.set_defaults(extra=6)
commands = parser.add_subparsers(dest="command")
fit = commands.add_parser("fit", aliases=["f"])
fit.add_argument("steps", type=int, nargs="?", default=8)
fit.set_defaults(extra=9)
args, rest = parser.parse_known_args()

a = torch.ones(args.v, args.num_channels, args.side, *args.widths)
b = torch.ones(*args.kernel, *args.more, args.pad, getattr(args, "hidden", 1))
c = torch.ones(1 + args.bias, args.rank, args.extra, args.steps, len(rest), len(args.command))
"""


@pytest.mark.parametrize(
    "words",
    [
        "-vv -c1 --si=3 --widths 2 3 --kernel 3x4 --more 2 --more 3 --no-bias --flat --pad"
        " --hidden 2 f 4 --other",
        pytest.param("fit", marks=pytest.mark.sweep),
        pytest.param("--widths --num-ch 2 --pad 5 --unknown fit --also 1", marks=pytest.mark.sweep),
    ],
)
def test_options_have_the_values_that_argparse_gives(words, tmp_path):
    agree(PROGRAM, tmp_path, *words.split())
