from torch.nn.parallel.data_parallel import *  # noqa: F403
