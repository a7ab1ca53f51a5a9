"""`Module.to` and its kin. A parameter is changed in place, and a buffer's name is bound to a new tensor."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from operator import is_
from typing import NamedTuple

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.intrinsics import passes_over
from typed_nn.checker.library.torch import buffers, module_tree
from typed_nn.checker.library.torch.devices import as_device
from typed_nn.checker.library.torch.module_tree import is_module
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_of_values
from typed_nn.checker.values.objects import Choice, Instance, Keywords, Value, leaves
from typed_nn.rules.promotion import INEXACT
from typed_nn.rules.reasons import Reason
from typed_nn.rules.values import ANY_DEVICE, Device, Tensor
from typed_nn.shapes.dtypes import ANY_DTYPE, FLOATING, DType


class Goal(NamedTuple):
    """Where a module's tensors go. Only those whose dtype is `among` these get the new one."""

    device: Device | None = None
    dtype: DType | None = None
    among: DType = FLOATING

    def applied(self, tensor: Tensor) -> Tensor:
        dtype = tensor.dtype
        if self.dtype and dtype.may_be(self.among):
            dtype = DType(dtype.names - self.among.names | self.dtype.names)
        return Tensor(tensor.shape, dtype, self.device or tensor.device, role=tensor.role)


ANYWHERE = Goal(ANY_DEVICE, FLOATING)


def convert(run: Run, root: Instance, goal: Goal) -> None:
    """What may not be part of the module, such as one of two layers, may also stay as it is."""
    below = list(module_tree.walk(run, root))
    overriding = [one for _, one, _ in below if passes_over(run, one, "_apply", "children", "named_children")]
    for _, value, is_part in below:
        certain = is_part and not overriding
        if is_module(value):
            _convert_buffers(run, value, goal, certain)
        elif isinstance(value, Tensor) and value.role in ("parameter", "unsure"):
            (run.versions.replace if certain else run.versions.replace_perhaps)(value, goal.applied(value))


def _convert_buffers(run: Run, module: Instance, goal: Goal, certain: bool) -> None:
    for name, value in list(module.store.items()):
        if type(value) in (Tensor, Choice):
            moved = flow.map_choice(value, partial(_moved_buffer, run, module, str(name), goal, certain))
            if not all(map(is_, leaves(moved), leaves(value))):
                run.heap.write(module, name, moved)


def _moved_buffer(run: Run, module: Instance, name: str, goal: Goal, certain: bool, value: Value) -> Value:
    if type(value) is not Tensor or value.role != "buffer":
        return value
    now = run.versions.current(value)
    moved = goal.applied(now)
    if (moved.dtype, moved.device) == (now.dtype, now.device):
        return value
    # A plain attribute may hold another name's buffer, and then stays behind.
    is_registered = buffers.is_persistent(module, name, value) is not None
    return moved if certain and is_registered else any_of_values([now, moved])


@native("_checker.convert", raw=True)
def _to(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """`Module.to`."""
    module, device, dtype, among = args[0], None, None, INEXACT
    for keyword, value in [*((None, value) for value in args[1:]), *kwargs.items()]:
        value = flow.collapse(run, value)
        if keyword in ("non_blocking", "memory_format", "recurse") or value is None or type(value) is bool:
            continue
        if isinstance(value, Tensor):
            device, dtype = value.device, value.dtype if value.dtype.must_be(INEXACT) else INEXACT
        elif isinstance(value, DType):
            dtype = value
        elif keyword == "dtype":
            dtype, among = FLOATING, FLOATING
        elif keyword == "device" or as_device(value) != ANY_DEVICE or isinstance(value, Device):
            device = as_device(value)
        else:
            device, dtype, among = ANYWHERE
    if isinstance(module, Instance):
        convert(run, module, Goal(device, dtype, among))
    return module


@native("_checker.cast_floating")
def _cast_floating(run: Run, module: Value, dtype: Value) -> Value:
    """`float()` and its kin, which leave complex tensors alone."""
    if isinstance(module, Instance) and isinstance(dtype, DType):
        convert(run, module, Goal(dtype=dtype))
    return module


@native("_checker.cast_all")
def _cast_all(run: Run, module: Value, example: Value) -> Value:
    """`Module.type`, which makes each tensor like the example, even one of integers."""
    if isinstance(module, Instance):
        like = example if isinstance(example, Tensor) else Tensor(())
        convert(run, module, Goal(None if like.device.kind == "meta" else like.device, like.dtype, ANY_DTYPE))
    return module


@hooks.unfollowed_call.register
def _moved_unseen(run: Run, args: Sequence[Value], reason: Reason) -> None:
    """The module itself becomes unknown, but its parameters may have other names."""
    for module in filter(is_module, args):
        convert(run, module, ANYWHERE)
