from torch.nn.utils.memory_format import *  # noqa: F403
