"""Runtime checks of shape annotations. `with guards(False):` turns them off for this thread or task."""

import sys
from contextlib import AbstractContextManager
from types import ModuleType


class _CallablePackage(ModuleType):
    """The public function `guards` shares its name with this package, and Python binds the package."""

    def __call__(self, enabled: bool) -> AbstractContextManager[None]:
        from typed_nn.guards.switch import guards

        return guards(enabled)


sys.modules[__name__].__class__ = _CallablePackage
