"""The command line's grammar."""

from __future__ import annotations

from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence

from typed_nn.checker.commands import parse_input
from typed_nn.installation import product_version
from typed_nn.settings import known_code

_FORMATS = ("text", "pretty", "json", "github", "sarif")


def parse_arguments(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="typed-nn",
        description="Check the tensor shapes of PyTorch code without running it.",
        epilog="Exit status: 0 clean, 1 findings, 2 could not check.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, title="commands", metavar="COMMAND")
    for name, purpose, add_arguments in (
        ("check", "Report shape mistakes in files, notebooks and folders.", _add_check),
        ("shapes", "Print a file with each line's shape in the margin.", _add_shapes),
        ("summary", "Print a model's layers, output shapes and parameter counts.", _add_summary),
        ("lsp", "Serve findings, hover and inlay hints to an editor.", _add_lsp),
    ):
        add_arguments(commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False))
    return parser.parse_args(argv)


def _add_check(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="default: the current folder")
    add("--format", choices=_FORMATS, help="default: pretty on a terminal, text in a pipe")
    _add_run(parser)
    add("--strict", action=BooleanOptionalAction, help="report annotated results that could not be proved")
    add("--disable", action="append", default=[], type=_code, metavar="CODE", help="drop this error code")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="skip these, as in a .gitignore")
    add("--min-coverage", type=_percentage, metavar="N", help="fail if under N%% of operations are checked")
    add("--explain", action="store_true", help="rank the causes of what is not checked, with their remedies")
    baseline = parser.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", help="pass over the findings recorded in FILE")
    baseline.add_argument("--no-baseline", action="store_true", help="report recorded findings too")
    add("--write-baseline", action="store_true", help="record today's findings, so that only new ones fail")
    add("--no-cache", action="store_true", help="neither read nor write .typed_nn_cache")
    add("-j", "--jobs", type=_positive, metavar="N", help="processes; default: every core for many files")


def _add_shapes(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a Python file or a notebook")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    _add_run(parser)


def _add_run(parser: ArgumentParser) -> None:
    purpose = "also follow this run, as in 'train.py --config big.yaml' or '-m package.module'; repeatable"
    parser.add_argument("--run", action="append", default=[], dest="runs", metavar="COMMAND", help=purpose)


def _add_summary(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="'model.py:Net(10)' or 'torchvision.models:resnet18()'")
    add(
        "--input",
        action="append",
        required=True,
        type=parse_input,
        dest="inputs",
        metavar="SHAPE[:DTYPE]",
        help="2,3,224,224 or b,3,h,w or b,t:int64; once for each argument",
    )
    add("--depth", type=_positive, metavar="N", help="levels of layers; default: as many as fit a page")
    add("--format", choices=("text", "json"), default="text", help="default: text")
    add("--svg", metavar="FILE", help="also draw the model into FILE")


def _add_lsp(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only transport; some editors pass this")


class _ShowVersion(Action):
    """argparse's own action wants the version up front, and looking it up is slow."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        print(f"typed-nn {product_version()}")
        parser.exit()


def _code(text: str) -> str:
    try:
        return known_code(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error


def _percentage(text: str) -> float:
    number = text.removesuffix("%")
    if not number.replace(".", "", 1).isdecimal() or float(number) > 100:
        raise ArgumentTypeError(f"must be a number from 0 to 100, not {text!r}")
    return float(number)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)
