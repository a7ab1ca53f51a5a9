import torch
from jaxtyping import Float
from torch import Tensor, nn


class Mlp(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        self.up = nn.Linear(cfg.d, 4 * cfg.d)
        self.down = nn.Linear(2 * cfg.d, cfg.d)

    def forward(self, x):
        return self.down(self.up(x))


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(256, 10)

    def forward(self, x: Float[Tensor, "b 400"]):
        return self.fc(x)


def scores(q: Float[Tensor, "n d"], k: Float[Tensor, "m d"]) -> Float[Tensor, "n m"]:
    return k @ q.T


table = torch.zeros(2, 3) @ torch.zeros(4, 5)
mixed = torch.zeros(2, 3) @ torch.zeros(3, 5).double()
