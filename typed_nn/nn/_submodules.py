"""Makes `typed_nn.nn.X` another name for each submodule `torch.nn.X`. Type checkers read the `.pyi` files."""

import importlib
import importlib.util
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_OURS, _TORCHS = "typed_nn.nn.", "torch.nn."


class Aliases(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        name = fullname.removeprefix(_OURS)
        if name == fullname or name.startswith("_") or not importlib.util.find_spec(_TORCHS + name):
            return None
        return ModuleSpec(fullname, self)

    def exec_module(self, module: ModuleType) -> None:
        """Python hands out what stands in `sys.modules` afterwards."""
        original = _TORCHS + module.__name__.removeprefix(_OURS)
        importlib.import_module(original)
        # Its submodules too. Or importing `utils.weight_norm` would overwrite the function of that name.
        for name, loaded in list(sys.modules.items()):
            if f"{name}.".startswith(f"{original}."):
                sys.modules[_OURS + name.removeprefix(_TORCHS)] = loaded
