"""Another name for `torch.nn.init`. The star import is for type checkers."""

import sys

from torch.nn.init import *  # noqa: F403

sys.modules[__name__] = sys.modules["torch.nn.init"]
