from torch.nn.parallel.distributed import *  # noqa: F403
