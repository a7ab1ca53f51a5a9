from torch.nn.utils.stateless import *  # noqa: F403
