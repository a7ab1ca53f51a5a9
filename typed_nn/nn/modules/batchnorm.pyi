from typing import Any

from torch.nn.modules.batchnorm import *  # noqa: F403

# For the names that the star leaves out.
def __getattr__(name: str) -> Any: ...
