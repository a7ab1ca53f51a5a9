from torch.nn.attention.varlen import *  # noqa: F403
