"""What a use of torch's names says about a value that is otherwise unknown."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from types import EllipsisType

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.calls import tensor_calls
from typed_nn.checker.evaluator.operations import free_values
from typed_nn.checker.library.torch.likely_operations import GIVE_NO_TENSOR, TENSOR_LIBRARIES
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Bound, Class, Function, Instance, Keywords, Native, Value
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.values import Tensor, Unknown, unknown_tensor
from typed_nn.shapes.sizes import Role

_TAKE_TWO_INTEGERS = frozenset({"Linear", "Embedding", "Conv1d", "Conv2d", "Conv3d", "LSTM", "GRU"})
# Alone, an argument of these may be a whole shape.
_FACTORIES = frozenset({"zeros", "ones", "empty", "rand", "randn"})
_RESHAPES = frozenset({"view", "reshape", "expand"})


# No array of another library has these methods, so whatever they are called on is a tensor.
_ONLY_ON_TENSORS = frozenset(
    {"view", "permute", "unsqueeze", "contiguous", "expand", "new_zeros", "new_ones"}
)


# Arrays of numpy have these attributes too, and many of these methods.
_OF_ARRAYS = frozenset({"shape", "ndim", "T", "mT"})
_ON_ARRAYS = frozenset(
    {"size", "dim", "t", "reshape", "transpose", "flatten", "squeeze", "repeat", "unfold", "unflatten"}
    | {"mean", "sum", "std", "var", "max", "min", "argmax", "softmax", "sigmoid", "norm", "pow", "abs", "exp"}
    | {"float", "long", "half", "bool", "clone", "detach", "clamp", "chunk", "unbind", "flip", "roll"}
    | {"masked_fill", "type_as", "view_as", "expand_as", "repeat_interleave", "matmul"}
)
_MOVES = frozenset({"to", "type", "cuda", "cpu"})

_SIGNS_OF_TORCH = _ONLY_ON_TENSORS | {"torch", "nn", "F", "Tensor", "dim", "masked_fill", "mT"}
_SIGNS_OF_NUMPY = frozenset(
    {"np", "numpy", "ndarray", "from_numpy", "as_tensor", "astype", "axis", "cv2", "Image", "pd", "iloc"}
)


def _is_about_torch(run: Run) -> bool:
    """Whether the function under check is a layer's `forward`, or its words are torch's and not numpy's."""
    entry = next((frame.function for frame in run.stack if frame.function), None)
    if entry is None or not run.judge.scenario:
        return False
    words = entry.code.words
    if run.judge.scenario.is_forward or not words.isdisjoint(_SIGNS_OF_NUMPY):
        return run.judge.scenario.is_forward
    if not words.isdisjoint(_SIGNS_OF_TORCH):
        return True
    run.judge.scenario.lessons.may_get_arrays = True
    return entry.module.store.keys().isdisjoint(("np", "numpy"))


@hooks.unknown_indexed.register
def _indexed(run: Run, owner: Unknown, index: Value) -> None:
    parts = index if type(index) is tuple else ()
    if any(one is None or isinstance(one, (slice, EllipsisType)) for one in parts) and _is_about_torch(run):
        free_values.ask_for_tensor(run, owner)


def _on_unknown(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    name, owner, *rest = args
    assert isinstance(name, str) and isinstance(owner, Unknown)
    if name == "view" and len(rest) < 2:
        return Unknown(owner.reason)
    result = tensor_calls.call_method(run, unknown_tensor(why=owner.reason), name, rest, kwargs)
    return Unknown(owner.reason) if isinstance(result, Unknown) else result


def _moved(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """Models and batches are moved too, so only a later use tells that this is a tensor."""
    owner = args[0]
    assert isinstance(owner, Unknown) and owner.free
    label = owner.free.label
    return Unknown(
        owner.reason, free=owner.free._replace(label=f"{label}.to()", root=owner.free.root or label)
    )


_MOVED = Native("to", _moved, raw=True)
_ON_UNKNOWN = Native("method", _on_unknown, raw=True)


@hooks.attribute_of_unknown.register
def _read(run: Run, owner: Unknown, name: str) -> None:
    if name in _OF_ARRAYS and _is_about_torch(run):
        free_values.ask_for_tensor(run, owner)


@hooks.method_of_unknown.register
def _tensor_method(run: Run, owner: Unknown, name: str) -> Value:
    if name in _ONLY_ON_TENSORS or (name in _ON_ARRAYS and _is_about_torch(run)):
        free_values.ask_for_tensor(run, owner)
    if name in _MOVES and owner.free and owner.free.role is Role.ARGUMENT:
        return Bound(_MOVED, owner)
    return Bound(Bound(_ON_UNKNOWN, name), owner) if name in _ONLY_ON_TENSORS else None


_TENSOR_LIBRARIES = (*TENSOR_LIBRARIES, "torch.Tensor.", "torch.ops.")


@hooks.acts_on_tensors.register
def _acts_on_tensors(run: Run, node: ast.Call, callee: Value, operands: Sequence[Value]) -> bool:
    if isinstance(callee, Operator):
        return callee.name not in GIVE_NO_TENSOR
    if isinstance(callee, Instance):
        return callee.cls.is_layer
    if isinstance(callee, External) and callee.path.startswith(_TENSOR_LIBRARIES):
        return True
    if not isinstance(callee, Unknown) or (run.recorder and run.recorder.discarded is node):
        return False
    return any(isinstance(operand, Tensor) for operand in operands)


@hooks.integer_arguments.register
def _sizes_given(call: ast.Call, callee: Value) -> list[ast.expr] | None:
    if isinstance(callee, Class):
        initialise = callee.find("__init__")
        is_torchs = isinstance(initialise, Function) and initialise.module.stub
        return call.args[:2] if is_torchs and any(map(callee.extends_stub, _TAKE_TWO_INTEGERS)) else None
    is_factory = isinstance(callee, Operator) and callee.name in _FACTORIES
    is_method = callee is None and isinstance(call.func, ast.Attribute) and call.func.attr in _RESHAPES
    if is_factory or is_method:
        return call.args if len(call.args) > 1 else getattr(call.args[0], "elts", [])
    return None
