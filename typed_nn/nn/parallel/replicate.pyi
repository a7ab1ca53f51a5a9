from torch.nn.parallel.replicate import *  # noqa: F403
