from _checker import surely, unknown
from torch import nn

class _Activations:
    def __getitem__(self, name):
        return nn.PReLU() if surely(name == "prelu") else unknown() if surely(name == "xielu") else nn.GELU()

ACT2FN = _Activations()

def get_activation(activation_string):
    return ACT2FN[activation_string]

gelu = nn.functional.gelu
