"""Another name for `torch.nn.utils.rnn`. The star import is for type checkers."""

import sys

from torch.nn.utils.rnn import *  # noqa: F403

sys.modules[__name__] = sys.modules["torch.nn.utils.rnn"]
