from torch.nn.utils.weight_norm import *  # noqa: F403
