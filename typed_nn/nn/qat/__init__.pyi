from typing import Any

from torch.nn.qat import *  # noqa: F403

# Torch has moved these to `torch.ao`, so the submodules are left untyped.
def __getattr__(name: str) -> Any: ...
