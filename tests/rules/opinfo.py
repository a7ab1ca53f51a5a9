"""Holds the rules to torch's own OpInfo samples.

    python -m tests.rules.opinfo [REGEX] [--dtypes float32,int64] [--show wrong,rejected,unknown,missed]

A valid sample is exact (shape and dtype), unknown (right as far as it goes), wrong or rejected. An error
sample is caught or missed; many are about values, strides or memory, which no shape checker sees.
"""

import argparse
import random
import re
import warnings
from collections import Counter, defaultdict
from functools import reduce
from typing import NamedTuple

import torch
from torch.overrides import TorchFunctionMode, resolve_name
from torch.testing._internal.common_methods_invocations import op_db

from tests.rules.calling import EXACT, REJECTED, UNKNOWN, WRONG, definitions, is_rejected, judge, show
from tests.rules.sights import Blurred, Symbolic

CAUGHT, MISSED = "caught", "missed"


class Outcome(NamedTuple):
    operator: str
    form: str
    verdict: str
    detail: str


class _Calls(TorchFunctionMode):
    """Sees through the wrappers with which some OpInfos reorder arguments or fix the seed."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name = (resolve_name(func) or "").removesuffix(".__get__").replace("torch.functional.", "torch.")
        name = re.sub(r"^aten\.(\w+).*", r"torch.ops.aten.\1", name)
        result = _attempt(func, args, kwargs or {})
        self.seen.append((name, args, kwargs or {}, result))
        if isinstance(result, Exception):
            raise result
        return result


def _attempt(function, args, kwargs):
    try:
        return function(*args, **kwargs)
    except Exception as error:
        return error


def _run(op, args, kwargs):
    """The call that the OpInfo makes of torch, and its result or exception."""
    name = f"torch.{op.name}"
    if op.op is reduce(lambda owner, part: getattr(owner, part, None), op.name.split("."), torch):
        return name, args, kwargs, _attempt(op.op, args, kwargs)
    with _Calls() as calls:
        result = _attempt(op.op, args, kwargs)
    whole = (call for call in reversed(calls.seen) if call[-1] is result)
    return next(whole, (f"{op.name}, a composite", args, kwargs, result))


def _outcome(op, form, name, args, kwargs, real, sight=None):
    verdict, told = judge(name, args, kwargs, real, sight)
    detail = "" if verdict == EXACT else f"{name}{show(args)} {show(kwargs)} is {show(real)}; told: {told}"
    return Outcome(op.full_name, form, verdict, detail)


def _variants(op, args, kwargs):
    """The same sample through the method and the in-place method, where torch accepts that."""
    for form, variant in (("method", op.method_variant), ("in place", op.inplace_variant)):
        name = getattr(variant, "__name__", "")
        if getattr(torch.Tensor, name, None) is not variant or not variant or not torch.is_tensor(args[0]):
            continue
        real = _attempt(variant, (args[0].clone(), *args[1:]), kwargs)
        if not isinstance(real, Exception):
            yield _outcome(op, form, f"torch.Tensor.{name}", args, kwargs, real)


def valid_outcomes(op, dtype, limit=None, partly=0):
    if dtype not in op.supported_dtypes("cpu"):
        return
    samples = list(op.sample_inputs("cpu", dtype))
    chance = random.Random(op.full_name)
    if limit is not None and len(samples) > limit:
        samples = chance.sample(samples, limit)
    for sample in samples:
        args = (sample.input, *sample.args)
        name, seen_args, kwargs, real = _run(op, args, sample.kwargs)
        if not isinstance(real, Exception):
            yield _outcome(op, "function", name, seen_args, kwargs, real)
            yield from _variants(op, args, sample.kwargs)
            for _ in range(partly):
                yield _outcome(op, "blurred", name, seen_args, kwargs, real, Blurred(chance))
                yield _outcome(op, "symbolic", name, seen_args, kwargs, real, Symbolic(chance))


def error_outcomes(op):
    for error in op.error_inputs("cpu") if op.error_inputs_func else ():
        sample = error.sample_input
        name, args, kwargs, real = _run(op, (sample.input, *sample.args), sample.kwargs)
        if isinstance(real, Exception) and definitions(name):
            verdict = CAUGHT if is_rejected(name, args, kwargs) else MISSED
            yield Outcome(op.full_name, "error", verdict, f"{name}{show(args)} {show(kwargs)}: {real!s:.100}")


def outcomes(pattern="", dtypes=(torch.float32,), limit=None, errors=True, partly=0):
    """`limit` takes a seeded subset of each operator's samples. Each is also seen `partly` times in part."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for op in op_db:
            if re.search(pattern, op.full_name):
                for dtype in dtypes:
                    yield from valid_outcomes(op, dtype, limit, partly)
                if errors:
                    yield from error_outcomes(op)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for operators' names")
    parser.add_argument("--dtypes", default="float32")
    parser.add_argument("--show", default=f"{WRONG},{REJECTED},{UNKNOWN}", help="verdicts to print")
    parser.add_argument("--most", type=int, default=3, help="lines for each operator and verdict")
    parser.add_argument("--limit", type=int, help="samples for each operator")
    parser.add_argument("--partly", type=int, default=0, help="tries with sizes hidden or made symbols")
    options = parser.parse_args()
    dtypes = [getattr(torch, name) for name in options.dtypes.split(",")]
    totals, counts = defaultdict(Counter), Counter()
    for operator, form, verdict, detail in outcomes(
        options.pattern, dtypes, options.limit, partly=options.partly
    ):
        totals[form][verdict] += 1
        counts[operator, verdict] += 1
        if verdict in options.show.split(",") and counts[operator, verdict] <= options.most:
            print(f"{verdict}: {detail}")
    for kind in options.show.split(","):
        print(
            f"{kind}:", *(f"{name} {count}," for (name, verdict), count in counts.items() if verdict == kind)
        )
    for form, verdicts in totals.items():
        shares = (
            f"{count} {verdict} ({count / verdicts.total():.1%})" for verdict, count in verdicts.most_common()
        )
        print(f"{form}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
