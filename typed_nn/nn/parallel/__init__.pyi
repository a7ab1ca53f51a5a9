from torch.nn.parallel import *  # noqa: F403
