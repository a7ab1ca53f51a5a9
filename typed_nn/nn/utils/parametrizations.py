"""Another name for `torch.nn.utils.parametrizations`. The star import is for type checkers."""

import sys

from torch.nn.utils.parametrizations import *  # noqa: F403

sys.modules[__name__] = sys.modules["torch.nn.utils.parametrizations"]
