from torch.nn.attention.bias import *  # noqa: F403
