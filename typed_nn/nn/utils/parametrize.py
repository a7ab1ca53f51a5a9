"""Another name for `torch.nn.utils.parametrize`. The star import is for type checkers."""

import sys

from torch.nn.utils.parametrize import *  # noqa: F403

sys.modules[__name__] = sys.modules["torch.nn.utils.parametrize"]
