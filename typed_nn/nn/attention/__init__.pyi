from torch.nn.attention import *  # noqa: F403
