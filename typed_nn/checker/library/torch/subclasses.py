"""torch's classes: which are layers and tensors, and what `isinstance` says of them."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import classes
from typed_nn.checker.state.flow import Test
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Class, Descriptor, OpenTuple, Value
from typed_nn.checker.values.tuples import Size
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.values import Device, Tensor, Unknown
from typed_nn.shapes.dtypes import DType

_VALUES_OF = {"Size": Size, "device": Device, "dtype": DType}


@hooks.implied_base.register
def _module_behind(run: Run, cls: Class, bases: Sequence[Class]) -> Class | None:
    """A class with a `forward` is a module, unless that is static, as an autograd function's is."""
    forward = cls.store.get("forward", MISSING)
    if forward is MISSING or isinstance(forward, Descriptor) or any(base.is_layer for base in bases):
        return None
    module = imports.named(run, "torch.nn", "Module")
    return module if isinstance(module, Class) else None


@hooks.class_created.register
def _note_kind(run: Run, cls: Class) -> None:
    cls.is_layer = cls.extends_stub("Module")
    if cls.module.stub and cls.name in ("Tensor", "Parameter"):
        cls.array = "torch"
    elif cls.extends_stub("Tensor") and not cls.module.stub:
        cls.form, cls.open = "opaque", True


@hooks.class_of_tensor.register
def _parameter_class(run: Run, tensor: Tensor) -> Value:
    if tensor.role == "unsure":
        return classes.undecided(run)
    return imports.named(run, "torch.nn", "Parameter") if tensor.role == "parameter" else None


@hooks.is_instance.register
def _is_instance(run: Run, value: Value, wanted: Class) -> Test | None:
    if not wanted.module.stub:
        return None
    if kind := _VALUES_OF.get(wanted.name):
        return isinstance(value, kind) or (kind is Size and type(value) is OpenTuple and Unknown())
    if wanted.name == "Parameter" and isinstance(value, Tensor):
        may_be = value.rank is None or value.role == "unsure"
        return value.role == "parameter" or (may_be and classes.undecided(run))
    return None


@hooks.is_subclass.register
def _is_subclass(run: Run, cls: Class | type, wanted: Value) -> Test | None:
    extends_stub = isinstance(cls, Class) and any(base.module.stub for base in cls.mro)
    # The stubs leave out some of torch's own bases, and its classes for each dtype.
    unsure = ("torch.",) if extends_stub else ("torch.Float", "torch.Long")
    if isinstance(wanted, External) and wanted.path.startswith(unsure):
        return classes.undecided(run)
    # A typed layer's class counts torch's layer of that name as its own.
    if isinstance(wanted, Class) and wanted.module.name == "typed_nn.nn" and isinstance(cls, Class):
        return cls.extends_stub(wanted.name) or None
    return None
