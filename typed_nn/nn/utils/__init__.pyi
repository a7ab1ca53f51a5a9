from torch.nn.utils import *  # noqa: F403
