from torch.nn.modules import *  # noqa: F403
