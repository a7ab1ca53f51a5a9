"""`torch.nn.utils`. It is a package of its own, or importing a submodule would load torch's a second time."""

from torch.nn.utils import *  # noqa: F403
