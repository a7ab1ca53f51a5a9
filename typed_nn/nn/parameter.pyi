from torch.nn.parameter import *  # noqa: F403
