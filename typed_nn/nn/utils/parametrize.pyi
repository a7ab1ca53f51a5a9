from torch.nn.utils.parametrize import *  # noqa: F403
