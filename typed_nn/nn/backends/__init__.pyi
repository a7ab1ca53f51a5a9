from torch.nn.backends import *  # noqa: F403
