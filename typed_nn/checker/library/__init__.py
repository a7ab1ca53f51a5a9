"""What the checker knows of libraries beyond their stubs. Each file registers itself with the evaluator."""

import importlib
import os

from typed_nn.checker.evaluator import registry

_MODULES = (
    *("python.builtin_functions", "python.numbers", "python.containers", "python.iteration"),
    *("python.reflection", "python.record_functions", "python.typing_forms", "python.copying"),
    *("torch.subclasses", "torch.tensors", "torch.nn_module", "torch.nn_containers", "torch.slips"),
    *("torch.buffers", "torch.conversion", "torch.devices", "torch.effects", "torch.same_object"),
    *("torch.evidence", "torch.state_dicts", "outside.saving", "outside.skipped_code"),
    *("outside.command_line", "outside.environment", "outside.files", "outside.configs", "outside.execution"),
    *("annotation_forms", "harmless", "intrinsics", "numpy_arrays", "suspicions.table", "testing"),
)


def load_all() -> None:
    """Fill the registry and the hooks."""
    for name in _MODULES:
        importlib.import_module(f"{__name__}.{name}")
    for file in os.listdir(os.path.join(__path__[0], "packages")):
        if not file.startswith(("_", ".")):
            package = file.removesuffix(".py")
            registry.ON_IMPORT[package] = f"{__name__}.packages.{package}"
