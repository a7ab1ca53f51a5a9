"""Another name for `torch.nn.utils.stateless`. The star import is for type checkers."""

import sys

from torch.nn.utils.stateless import *  # noqa: F403

sys.modules[__name__] = sys.modules["torch.nn.utils.stateless"]
