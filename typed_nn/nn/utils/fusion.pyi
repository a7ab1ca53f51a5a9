from torch.nn.utils.fusion import *  # noqa: F403
