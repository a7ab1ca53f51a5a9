"""What the checker knows of libraries beyond their stubs. Each file registers itself with the evaluator."""

import importlib

from typed_nn.checker.evaluator import registry

_MODULES = (
    *("python.builtin_functions", "python.numbers", "python.containers", "python.iteration"),
    *("python.reflection", "python.record_functions", "python.typing_forms", "python.copying"),
    *("torch.subclasses", "torch.tensors", "torch.nn_module", "torch.nn_containers", "torch.suspects"),
    *("torch.buffers", "torch.effects", "torch.evidence"),
    *("annotation_forms", "harmless", "intrinsics", "numpy_arrays", "testing"),
)
# These wait until a program imports their package, so that others do not pay for them at the start.
_ON_IMPORT = {"typed_nn": ("typed_nn.trees", "typed_nn.tree_layers")}


def load_all() -> None:
    """Fill the registry and the hooks."""
    for name in _MODULES:
        importlib.import_module(f"{__name__}.{name}")
    for package, names in _ON_IMPORT.items():
        registry.ON_IMPORT[package] = tuple(f"{__name__}.{name}" for name in names)
