"""What is known of numpy beyond its stubs."""

from __future__ import annotations

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.registry import ArrayLibrary, native
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Class, Value

registry.ARRAYS["numpy"] = ArrayLibrary(
    "ndarray", frozenset({"sort", "fill", "resize"}), scalars_are_values=True, holds_objects=True
)
registry.SETTERS["numpy:shape"] = lambda run, array, shape: calls.call_method(run, array, "reshape", shape)
registry.SETTERS["numpy:dtype"] = lambda run, array, dtype: calls.call_method(run, array, "view", dtype)


@hooks.class_created.register
def _note_array_class(run: Run, cls: Class) -> None:
    if cls.module.stub and cls.name == "ndarray":
        cls.array = "numpy"


@native("number.astype")
def _cast(run: Run, value: Value, dtype: Value) -> Value:
    return calls.call(run, imports.named(run, "numpy", "_cast"), [value, dtype], {})


@native("dtype.__call__")
def _scalar_of(run: Run, dtype: Value, value: Value) -> Value:
    """`np.float32(value)`."""
    return _cast(run, value, dtype)
