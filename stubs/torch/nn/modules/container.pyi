from torch.nn._containers import *
