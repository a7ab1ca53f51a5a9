"""Another name for `torch.nn.functional`. The star import is for type checkers."""

import sys

from torch.nn.functional import *  # noqa: F403

sys.modules[__name__] = sys.modules["torch.nn.functional"]
