from torch.nn.utils.rnn import *  # noqa: F403
