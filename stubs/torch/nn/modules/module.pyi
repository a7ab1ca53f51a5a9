from torch.nn._module import *
