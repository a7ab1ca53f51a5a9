from torch.nn.utils.clip_grad import *  # noqa: F403
