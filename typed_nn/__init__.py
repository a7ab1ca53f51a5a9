"""Statically shape-checked tensors for PyTorch.

Each name loads on first use, so that the checker starts without importing torch.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from typed_nn import installation as _installation

__all__ = [
    "ShapeError",
    "Tensor",
    "apply",
    "assert_shape",
    "checked",
    "forget_shape",
    "guards",
    "install_import_hook",
    "nn",
    "params",
    "sample",
]

if _installation.IS_CHECKOUT:
    __path__.append(_installation.HOME)  # So that `typed_nn.mypy_plugin` is found.

_PACKAGES = ("nn", "params")
_HOMES = {
    "ShapeError": "guards.errors",
    "Tensor": "guards.tensor",
    "apply": "params",
    "assert_shape": "guards.assertion",
    "checked": "guards.decorator",
    "forget_shape": "params",
    "guards": "guards.switch",
    "install_import_hook": "guards.import_hook",
    "sample": "params",
}

if TYPE_CHECKING:
    from typed_nn import nn, params
    from typed_nn.guards.assertion import assert_shape
    from typed_nn.guards.decorator import checked
    from typed_nn.guards.errors import ShapeError
    from typed_nn.guards.import_hook import install_import_hook
    from typed_nn.guards.switch import guards
    from typed_nn.guards.tensor import Tensor
    from typed_nn.params import apply, forget_shape, sample
else:

    def __getattr__(name):
        if name in _PACKAGES:
            return import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__():
        return sorted({*globals(), *__all__})

    class _Package(ModuleType):
        def __setattr__(self, name, value):
            # Importing the subpackage `guards` would put it in place of the public function of that name.
            if not (name == "guards" and isinstance(value, ModuleType)):
                super().__setattr__(name, value)

    sys.modules[__name__].__class__ = _Package
