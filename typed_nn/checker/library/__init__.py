"""What the checker knows of Python objects from libraries, one file a library."""

import importlib

_MODULES = (
    *("builtin_functions", "numbers", "containers", "iteration", "reflection", "records", "typing_forms"),
    *("copying", "tensors", "nn_module", "nn_containers", "intrinsics", "trees", "tree_layers"),
)


def load_all() -> None:
    """Fill the registry."""
    for name in _MODULES:
        importlib.import_module(f"{__name__}.{name}")
