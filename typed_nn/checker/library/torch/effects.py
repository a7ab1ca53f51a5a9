"""What torch's functions may do where they are not followed."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.calls import tensor_calls
from typed_nn.checker.evaluator.registry import Effect, native
from typed_nn.checker.source import mutations
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Keywords, Value

registry.declare_effect(
    Effect.NONE,
    *("torch.optim.", "torch.nn.init.", "torch._C.", "torch.onnx.", "torch.jit.", "torch.nn.utils.clip_"),
    *("torch.utils.tensorboard.", "torch.utils.data.", "torch.autograd.", "torch.save", "torch.cuda."),
    *("torch.amp.", "torch.testing.", "torch.profiler.", "torch.fx.wrap", "torch.export."),
)
registry.PURE_METHODS.update(("forward", "parameters", "named_parameters", "state_dict", "zero_grad"))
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


@hooks.external_call.register
def _resize_unseen(run: Run, path: str, args: Sequence[Value], kwargs: Keywords) -> None:
    """An operator without a rule may resize its `out`, and one that works in place its first argument."""
    if path.startswith("torch."):
        tensor_calls.hold_result(run, kwargs.get("out"), None)
        if args and path.rpartition(".")[2] in mutations.RESETTING_METHODS:
            tensor_calls.hold_result(run, args[0], None)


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
