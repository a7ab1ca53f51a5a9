"""What torch's functions and managers may do where they are not followed."""

from __future__ import annotations

import ast

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.registry import Effect, native
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Instance, Keywords, Value
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.values import ANY_DEVICE, Device

registry.declare_effect(
    Effect.NONE,
    *("torch.optim.", "torch.nn.init.", "torch._C.", "torch.onnx.", "torch.jit.", "torch.nn.utils.clip_"),
    *("torch.utils.tensorboard.", "torch.utils.data.", "torch.autograd.", "torch.save", "torch.cuda."),
    *("torch.amp.", "torch.testing.", "torch.profiler.", "torch.fx.wrap", "torch.export."),
)
# The collectives fill the tensors that they are given, and those for objects the lists.
registry.declare_effect(Effect.ELEMENTS, "torch.distributed.")
registry.declare_effect(
    Effect.ANY,
    *("torch.distributed.tensor", "torch.distributed.fsdp"),
    *(
        f"torch.distributed.{module}{collective}_object"
        for module in ("", "distributed_c10d.")
        for collective in ("all_gather", "gather", "broadcast", "scatter", "send", "recv")
    ),
)

_INERT = ("builtins.", "tempfile.", "warnings.", "pathlib.", "torch.profiler.", "torch.autograd.profiler.")


@hooks.manager_entered.register
def _switch_modes(run: Run, manager: Value) -> None:
    """Any manager that is not followed may turn on autocast or choose a device."""
    judge = run.judge
    if isinstance(manager, Instance):
        judge.autocast = judge.autocast or manager.cls.open
    elif isinstance(manager, Device):
        judge.device_in_use = manager
    elif not (isinstance(manager, External) and manager.path.startswith(_INERT)):
        judge.autocast, judge.device_in_use = True, ANY_DEVICE


@native("torch._C._log_api_usage_once", "torch._C._get_tracing_state", raw=True)
def _nothing(run: Run, args: list[Value], kwargs: Keywords) -> None:
    return None


@native("_checker.is_given_false")
def _is_given_false(run: Run) -> bool:
    """Whether the user's call reads `check(False, ...)`, which is a way to raise."""
    match run.user_frame().node:
        case ast.Call(args=[ast.Constant(False), *_]):
            return True
    return False
