from torch.nn.attention.experimental import *  # noqa: F403
