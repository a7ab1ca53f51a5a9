from torch.nn.init import *

def copy_(tensor, other):
    return tensor
