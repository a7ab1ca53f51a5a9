from torch.nn.utils.init import *  # noqa: F403
