from torch.nn.cpp import *  # noqa: F403
