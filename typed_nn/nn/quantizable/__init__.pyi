from typing import Any

from torch.nn.quantizable import *  # noqa: F403

# Torch has moved these to `torch.ao`, so the submodules are left untyped.
def __getattr__(name: str) -> Any: ...
