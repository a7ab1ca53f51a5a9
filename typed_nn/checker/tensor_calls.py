"""Where the evaluator meets the rules: operators, and the attributes and methods of tensors."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from typed_nn.checker import (
    attributes,
    calls,
    display,
    expressions,
    findings,
    flow,
    imports,
    kinds,
    limits,
    mappings,
    registry,
    suspects,
)
from typed_nn.checker.heap import MISSING, OPEN, Value
from typed_nn.checker.joining import is_tuple, like
from typed_nn.checker.objects import (
    Bound,
    Choice,
    Class,
    Collection,
    Dict,
    External,
    Instance,
    ManyAxes,
    Native,
    OpenTuple,
    make_tuple,
)
from typed_nn.checker.operators import Operator
from typed_nn.checker.run import Run
from typed_nn.rules.basics import MOST_AXES
from typed_nn.rules.needs import Undecided, Violation
from typed_nn.rules.torch import inplace
from typed_nn.rules.values import Many, Tensor, Unknown, UnknownFloat, unknown_tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Expr, Traced

_NUMBERS = frozenset({int, Traced})
_AS_THEY_ARE = _NUMBERS | frozenset({bool, float, str, type(None), Unknown})
# No array of another library has these methods, so whatever they are called on is a tensor.
_ONLY_ON_TENSORS = frozenset(
    {"view", "permute", "unsqueeze", "contiguous", "expand", "new_zeros", "new_ones"}
)
_NESTING = 12
_LARGEST_SIZE = 2**63


def _plain(run: Run, value: Value, depth: int = _NESTING) -> Value:
    """A value as rules take it."""
    kind = type(value)
    if kind in _AS_THEY_ARE or isinstance(value, Expr):
        return value
    if kind is Tensor:
        return expressions.current(run, value) if run.replacements.store else value
    if not depth or kind is Cond:
        return Unknown("a condition on sizes")
    if kind is tuple or kind is OpenTuple or is_tuple(value):
        return tuple([_plain(run, item, depth - 1) for item in (value.items if kind is OpenTuple else value)])
    if kind is Collection:
        run.budget.spend(1 + (len(value.items) >> 3))
        return [_plain(run, item, depth - 1) for item in value.items]
    if kind is ManyAxes:
        return value.axes
    if kind is Many:
        return Many(_plain(run, value.item, depth - 1), value.count)
    if kind is slice:
        return slice(*(_plain(run, part, depth - 1) for part in (value.start, value.stop, value.step)))
    if kind is Choice:
        return _plain(run, flow.settle(run, value), depth - 1)
    if kind is Dict and OPEN not in value.holder.store:
        return {key: _plain(run, item, depth - 1) for key, item in mappings.entries(value).items()}
    if kind is Instance and value.cls.form == "enum" and value.cls.builtins:
        return value.store["value"]
    return value


def _could_exist(tensor: Tensor) -> bool:
    for size in tensor.shape:
        if isinstance(size, int) and size > _LARGEST_SIZE:
            return False
    return len(tensor.shape) <= MOST_AXES


def adopted(run: Run, result: Value) -> Value:
    """A rule's result as the evaluator holds it."""
    if type(result) is Tensor:
        return result if _could_exist(result) else Unknown("a tensor larger than torch allows")
    if isinstance(result, list):
        return run.new_list(tuple([adopted(run, item) for item in result]))
    if is_tuple(result):
        items = tuple([adopted(run, item) for item in result])
        return make_tuple(items) if type(result) is tuple else like(result, items)
    if isinstance(result, Axes):
        return ManyAxes(result)
    if isinstance(result, dict):
        return Dict(run.heap, {key: adopted(run, item) for key, item in result.items()})
    return UnknownFloat() if isinstance(result, float) and math.isnan(result) else result


def apply(
    run: Run, operator: Operator, args: list[Value], kwargs: dict[Any, Value], splits: int = 2
) -> Value:
    if splits and (Choice in map(type, args) or Choice in map(type, kwargs.values())):
        for key, value in (*enumerate(args), *kwargs.items()):
            if type(choice := flow.resolve(run, value)) is Choice:
                return flow.each(
                    run, choice, partial(_apply_with, run, operator, args, kwargs, splits - 1, key)
                )
    judge = run.judge
    try:
        if OPEN in kwargs:
            raise Undecided(f"the keywords of {operator.name} are not known")
        plain_args = [value if type(value) in _AS_THEY_ARE else _plain(run, value) for value in args]
        plain_kwargs = {name: _plain(run, value) for name, value in kwargs.items()}
        result = adopted(run, operator.call(judge, plain_args, plain_kwargs))
    except Violation as violation:
        return findings.fail(run, violation)
    except Undecided as undecided:
        if fault := suspects.misfit(operator, args):
            return findings.fail(run, Violation(fault))
        run.gaps += 1
        lost = next((value.reason for value in args if type(value) is Unknown), "")
        result = Unknown(lost or str(undecided))
    if judge.stance != "any" and type(result) is Tensor:
        judge.names.see(result.shape)
    run.earn(_steps_earned(result))
    if run.single_outputs:
        suspects.check_softmax(run, operator, args, kwargs, result)
    while judge.suspicions:
        findings.report(run, judge.suspicions.pop())
    if isinstance(out := kwargs.get("out"), Tensor):
        replace(run, out, result)
    return result


def _apply_with(
    run: Run,
    operator: Operator,
    args: list[Value],
    kwargs: dict[Any, Value],
    splits: int,
    key: Any,
    value: Value,
) -> Value:
    """Apply an operator with the argument at a position or keyword replaced."""
    if isinstance(key, str):
        return apply(run, operator, args, {**kwargs, key: value}, splits)
    return apply(run, operator, [*args[:key], value, *args[key + 1 :]], kwargs, splits)


def _steps_earned(result: Value) -> int:
    for item in result if type(result) is tuple else (result,):
        if type(item) is Tensor and item.shape:
            if _NUMBERS.issuperset(map(type, item.shape)):
                return limits.STEPS_EARNED
            if display.is_whole(item):
                return limits.STEPS_EARNED // 4
    return 0


def replace(run: Run, tensor: Tensor, new: Value) -> None:
    """Record what an in-place operation made of a tensor, unless nothing that is tracked changed."""
    old = expressions.current(run, tensor)
    if not isinstance(old, Tensor):
        return
    new = new if isinstance(new, Tensor) else unknown_tensor(old.library)
    holds_elements = old.content is not None or old.peak is not None
    if holds_elements or (old.shape, old.dtype, old.device) != (new.shape, new.dtype, new.device):
        state = Tensor(new.shape, new.dtype, new.device, old.library, role=old.role)
        run.heap.write(run.replacements, run.originals.get(old, old), state)


def attribute(run: Run, tensor: Tensor, name: str) -> Value:
    own = registry.KNOWN.get(f"{tensor.library}:{name}")
    if own is not None:
        return Bound(own, tensor) if type(own) is Native else own.function.action(run, tensor)
    cls = kinds.tensor_class(run, tensor)
    found = cls.find(name) if isinstance(cls, Class) else MISSING
    in_place = tensor.library == "torch" and name.endswith("_") and not name.endswith("__")
    if found is not MISSING:
        if in_place or (tensor.library == "numpy" and name in ("sort", "fill", "resize")):
            return Bound(Bound(_CHANGING, found), tensor)
        return attributes.bind(run, found, tensor, cls)
    function = imports.named(run, tensor.library, name)
    if isinstance(function, External) and in_place:
        return Bound(Bound(_IN_PLACE, attribute(run, tensor, name[:-1])), tensor)
    if isinstance(function, External | DType):
        return External(f"{tensor.library}.{cls.name if isinstance(cls, Class) else ''}.{name}")
    return Bound(function, tensor)


def _changing(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    """Call a method whose result is what its tensor becomes."""
    method, tensor, *rest = args
    failures = run.failures
    result = calls.call(run, method, [tensor, *rest], kwargs)
    replace(run, tensor, tensor if result is None or run.failures > failures else result)
    return expressions.current(run, tensor)


def _in_place(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    """Call the plain form of an in-place method. Its result must fit the tensor."""
    method, tensor, *rest = args
    result = calls.call(run, method, rest, kwargs)
    if isinstance(result, Tensor):
        try:
            inplace.fits(run.judge, tensor, result)
        except Violation as violation:
            findings.fail(run, violation)
        except Undecided:
            run.gaps += 1
    replace(run, tensor, tensor)
    return expressions.current(run, tensor)


_CHANGING = Native("in place", _changing, raw=True)
_IN_PLACE = Native("in place", _in_place, raw=True)


def call_method(run: Run, tensor: Tensor, name: str, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    result = calls.call(run, attribute(run, tensor, name), args, kwargs)
    if name == "__setitem__":
        replace(run, tensor, tensor)
    return result


def binary(run: Run, name: str, left: Value, right: Value, in_place: bool) -> Value:
    if type(left) is not Tensor:
        return call_method(run, right, f"__r{name}__", [left], {})
    in_place = in_place and not (left.library == "numpy" and left.rank == 0)
    if not in_place or name == "matmul":
        return call_method(run, left, f"__{name}__", [right], {})
    cls = kinds.tensor_class(run, left)
    if isinstance(cls, Class) and cls.find(f"__i{name}__") is not MISSING:
        call_method(run, left, f"__i{name}__", [right], {})
        replace(run, left, left)
        return expressions.current(run, left)
    return _in_place(run, [attribute(run, left, f"__{name}__"), left, right], {})


def _on_unknown(run: Run, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    name, owner, *rest = args
    if name == "view" and len(rest) < 2:
        return Unknown(owner.reason)
    result = call_method(run, unknown_tensor(), name, rest, kwargs)
    return Unknown(owner.reason) if isinstance(result, Unknown) else result


_ON_UNKNOWN = Native("method", _on_unknown, raw=True)


def method_of_unknown(owner: Unknown, name: str) -> Value:
    return Bound(Bound(_ON_UNKNOWN, name), owner) if name in _ONLY_ON_TENSORS else None


def cast(run: Run, value: Value, dtype: DType) -> Value:
    """`np.float32(value)`."""
    return calls.call(run, imports.named(run, "numpy", "_cast"), [value, dtype], {})
