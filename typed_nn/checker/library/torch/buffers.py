"""A module's buffers: tensors that move with it, and are no parameters."""

from __future__ import annotations

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.torch import tensors
from typed_nn.checker.library.torch.module_tree import is_built_in, is_module
from typed_nn.checker.source import mutations
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Instance, Marker, Value
from typed_nn.rules.values import Tensor

mutations.ATTRIBUTE_SETTERS.update(("register_buffer", "register_parameter", "add_module", "register_module"))
mutations.MUTATING_METHODS.add("add_module")


_BUFFER = Marker("_BUFFER")  # With a name, the key of whether a registered buffer is persistent.
_RUNNING_STATISTICS = ("running_mean", "running_var", "num_batches_tracked")


@hooks.attribute_replaced.register
def _kept_as_buffer(run: Run, module: Instance, name: str, value: Value) -> Value:
    """A tensor that is assigned to a buffer's name moves with the module, as the buffer did."""
    if (_BUFFER, name) not in module.store and getattr(module.store[name], "role", None) != "buffer":
        return None
    return flow.map_choice(
        value,
        lambda one: (
            Tensor(one.shape, one.dtype, one.device, role="buffer")
            if type(one) is Tensor and one.role in (None, "unsure")
            else one
        ),
    )


@hooks.attribute_replaced.register
def _registered_late(run: Run, module: Instance, name: str, value: Value) -> None:
    """A layer or a parameter that takes the place of a plain attribute is listed last."""
    old = module.store[name]
    is_part = is_module(value) or getattr(value, "role", None) == "parameter"
    was_plain = not old.role if type(old) is Tensor else old is None and not is_built_in(module)
    if is_part and was_plain:
        run.heap.write(module, name, MISSING)


@native("_checker.note_buffer")
def _note_buffer(run: Run, module: Value, name: Value, persistent: Value) -> None:
    if isinstance(module, Instance) and isinstance(name, str):
        run.heap.write(module, (_BUFFER, name), persistent)


def is_persistent(module: Instance, name: str, tensor: Tensor) -> bool | None:
    """Whether a tensor that is no parameter goes into the state dict. None if that is not known."""
    is_standard = tensor.role == "buffer" and (bool(module.cls.module.stub) or name in _RUNNING_STATISTICS)
    persistent = module.store.get((_BUFFER, name), is_standard or None)
    return persistent if isinstance(persistent, bool) else None


@native("_checker.new_buffer")
def _new_buffer(run: Run, cls: Value, data: Value = None, persistent: Value = True) -> Value:
    return flow.map_choice(data, lambda one: tensors.with_role(run, one, "buffer"))
