from torch.nn.utils.parametrizations import *  # noqa: F403
