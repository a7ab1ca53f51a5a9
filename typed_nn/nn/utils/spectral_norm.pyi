from torch.nn.utils.spectral_norm import *  # noqa: F403
