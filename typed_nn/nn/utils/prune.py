"""Another name for `torch.nn.utils.prune`. The star import is for type checkers."""

import sys

from torch.nn.utils.prune import *  # noqa: F403

sys.modules[__name__] = sys.modules["torch.nn.utils.prune"]
