from torch.nn.backends.thnn import *  # noqa: F403
