"""Calls an operator through its stub, and compares what it gives with what real torch gives."""

import ast
import operator
from functools import cache

import torch

from typed_nn.checker.source.stub_index import StubIndex
from typed_nn.checker.values.operators import Operator, names_rule
from typed_nn.rules.needs import Needs, Undecided, Violation
from typed_nn.rules.promotion import named
from typed_nn.rules.torch import inplace
from typed_nn.rules.values import Device, Drawn, Fields, Many, Tensor, Unknown, UnknownFloat, unknown_tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Expr

STUBS = StubIndex()
EXACT, UNKNOWN, WRONG, REJECTED = "exact", "unknown", "wrong", "rejected"


@cache
def definitions(dotted):
    """The statements behind a name such as "torch.linalg.norm", through aliases and imports."""
    owner, _, name = dotted.rpartition(".")
    if owner == "torch.Tensor":
        (tensor_class,) = definitions(owner)
        own = [node for node in tensor_class.body if getattr(node, "name", None) == name]
        return own or definitions(f"torch.{name}")
    module = STUBS.module(owner)
    found = module and module.lookup(name)
    if not found:
        return []
    home, nodes = found
    match nodes[0]:
        case ast.Assign(value=ast.Name(id=other)):
            return definitions(f"{home.name}.{other}")
        case ast.Assign(value=ast.Attribute() as other):
            return definitions(ast.unparse(other))
        case ast.ImportFrom(module=source, level=level, names=aliases):
            package = (
                home.name.split(".")[: home.name.count(".") + 1 - level + home.is_package] if level else []
            )
            original = next(alias.name for alias in aliases if (alias.asname or alias.name) == name)
            return definitions(".".join([*package, *filter(None, [source]), original]))
    return nodes


@cache
def operator_named(dotted):
    nodes = definitions(dotted)
    if nodes and all(isinstance(node, ast.FunctionDef) and names_rule(node) for node in nodes):
        return Operator(dotted, nodes)
    return None


def applied(operator, needs, args, kwargs):
    return operator.apply(needs, *operator.choose(args, kwargs), kwargs.get("out"))


def call(dotted, *args, needs=None, **kwargs):
    """The checker's result for abstract arguments."""
    needs = needs or Needs()
    if operator := operator_named(dotted):
        return applied(operator, needs, args, kwargs)
    if dotted.endswith("_") and not dotted.endswith("__") and (operator := operator_named(dotted[:-1])):
        target = args[0] if isinstance(args[0], Tensor) else unknown_tensor()
        return inplace.fits(needs, target, applied(operator, needs, args, kwargs))
    raise Undecided("its stub names no rule" if definitions(dotted) else "it has no stub")


def abstract(value):
    """What the checker would know of a real value: of a tensor, never the elements."""
    if isinstance(value, torch.Tensor):
        return Tensor(tuple(value.shape), abstract(value.dtype), Device(value.device.type))
    if isinstance(value, torch.dtype):
        return named(str(value).removeprefix("torch."))
    if isinstance(value, torch.device):
        return Device(value.type)
    if isinstance(value, tuple | list):
        return (list if isinstance(value, list) else tuple)(map(abstract, value))
    if isinstance(value, slice):
        return slice(abstract(value.start), abstract(value.stop), abstract(value.step))
    if isinstance(value, dict):
        return {key: abstract(item) for key, item in value.items()}
    return value


def _worst(verdicts):
    verdicts = set(verdicts)
    return WRONG if WRONG in verdicts else UNKNOWN if UNKNOWN in verdicts else EXACT


def _compare_rows(told, real, is_run):
    runs = [position for position, item in enumerate(told) if is_run(item)]
    if not runs:
        return _worst(map(compare, told, real)) if len(told) == len(real) else WRONG
    front, back = told[: runs[0]], told[runs[-1] + 1 :]
    if len(front) + len(back) > len(real):
        return WRONG
    return _worst([UNKNOWN, *map(compare, front, real), *map(compare, back[::-1], real[::-1])])


def compare(told, real):
    """EXACT, UNKNOWN where `told` is right but leaves something open, or WRONG."""
    if isinstance(told, Unknown):
        return WRONG if isinstance(told, UnknownFloat) and not isinstance(real, float) else UNKNOWN
    if isinstance(told, Expr):
        return UNKNOWN if isinstance(real, int) else WRONG
    if isinstance(told, DType):
        real = abstract(real)
        return EXACT if told == real else UNKNOWN if told.may_be(real) else WRONG
    if isinstance(told, Tensor):
        return _compare_tensors(told, real) if isinstance(real, torch.Tensor) else WRONG
    if isinstance(told, tuple | list):
        if not isinstance(real, tuple | list):
            return WRONG
        if (
            isinstance(told, Fields)
            and type(real) is not tuple
            and not all(hasattr(real, name) for name in told.names)
        ):
            return WRONG
        return _compare_rows(told, tuple(real), lambda item: isinstance(item, Many | Axes))
    return EXACT if not isinstance(real, torch.Tensor) and told == real else WRONG


def _compare_tensors(told, real):
    if told.device.kind not in (None, real.device.type):
        return WRONG
    if told.content is not None and compare(told.content, real.flatten().tolist()) == WRONG:
        return WRONG
    holds = operator.ge if isinstance(told.peak, Drawn) else operator.eq
    if isinstance(told.peak, int) and real.numel() and not holds(told.peak, real.max()):
        return WRONG
    return _worst([compare(told.shape, tuple(real.shape)), compare(told.dtype, real.dtype)])


class Sight:
    """How much of a call's arguments the checker gets to see: here, every size, dtype and device."""

    needs = Needs()

    def conceal(self, value):
        return abstract(value)

    def reveal(self, told):
        return told


def judge(dotted, args, kwargs, real, sight=None):
    """The verdict on a call that torch accepts, and what the checker made of it."""
    sight = sight or Sight()
    args, kwargs = sight.conceal(tuple(args)), sight.conceal(kwargs)
    seen = "" if type(sight) is Sight else f", seeing {show(args)} {show(kwargs)}"
    try:
        told = call(dotted, *args, needs=sight.needs, **kwargs)
    except Violation as violation:
        return REJECTED, f"{violation}{seen}"
    except Undecided as reason:
        return UNKNOWN, f"{reason}{seen}"
    except Exception as crash:
        return WRONG, f"{crash!r}{seen}"
    return compare(sight.reveal(told), real), f"{show(told)}{seen}"


def is_rejected(dotted, args, kwargs):
    try:
        call(dotted, *abstract(tuple(args)), **abstract(kwargs))
    except Violation:
        return True
    except Undecided:
        pass
    return False


def show(value):
    if isinstance(value, torch.Tensor):
        value = abstract(value)
    if isinstance(value, Tensor):
        return f"{value.dtype} {value}"
    if isinstance(value, tuple | list) and not isinstance(value, DType | Device):
        return f"({', '.join(map(show, value))})"
    if isinstance(value, dict):
        return ", ".join(f"{key}={show(item)}" for key, item in value.items())
    return repr(value)
