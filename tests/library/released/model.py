"""The model that `model.pt` holds. Release 0.1.0 wrote that file with `torch.save(stored(), path)`."""

import torch

from tests.library.layer_samples import ALL
from typed_nn import Tensor, checked, nn


@checked
class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d[1, 2, 3](1, 2, 3)
        self.head = nn.Sequential(nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3))

    def forward(self, x: Tensor[int, 1, 6, 6]) -> Tensor[int, 3]:
        return self.head(self.conv(x))


def stored():
    """Each module with its inputs and its output. Each has run, so its guards have what they remember."""
    cases = [(sample.build(), sample.inputs()) for sample in ALL] + [(Net(), (torch.randn(2, 1, 6, 6),))]
    with torch.no_grad():
        return [(module, inputs, module.eval()(*inputs)) for module, inputs in cases]
