from torch.nn.utils.prune import *  # noqa: F403
