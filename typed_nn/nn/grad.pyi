from torch.nn.grad import *  # noqa: F403
