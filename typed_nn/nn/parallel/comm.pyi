from torch.nn.parallel.comm import *  # noqa: F403
