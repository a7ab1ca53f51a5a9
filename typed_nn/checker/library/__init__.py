"""What the checker knows of libraries beyond their stubs. Each file registers itself with the evaluator."""

import importlib

_MODULES = (
    *("python.builtin_functions", "python.numbers", "python.containers", "python.iteration"),
    *("python.reflection", "python.record_functions", "python.typing_forms", "python.copying"),
    *("torch.subclasses", "torch.tensors", "torch.nn_module", "torch.nn_containers", "torch.suspects"),
    *("torch.buffers", "torch.effects", "torch.evidence", "typed_nn.trees", "typed_nn.tree_layers"),
    *("annotation_forms", "harmless", "intrinsics", "numpy_arrays", "testing"),
)


def load_all() -> None:
    """Fill the registry and the hooks."""
    for name in _MODULES:
        importlib.import_module(f"{__name__}.{name}")
