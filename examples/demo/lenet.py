"""LeNet-5. Mypy follows the sizes through it."""

from typing import TypeVar

from typed_nn import Tensor, nn

B = TypeVar("B", bound=int)


class LeNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 6, 5, padding=2)
        self.conv2 = nn.Conv2d(6, 16, 5)
        self.pool = nn.MaxPool2d(2)
        self.head = nn.Sequential(
            nn.Flatten(),
            nn.Linear(16 * 5 * 5, 120),
            nn.ReLU(),
            nn.Linear(120, 10),
        )

    def features(self, x: Tensor[B, 1, 28, 28]) -> Tensor[B, 16, 5, 5]:
        x = self.pool(self.conv1(x).relu())
        return self.pool(self.conv2(x).relu())

    def forward(self, x: Tensor[B, 1, 28, 28]) -> Tensor[B, 10]:
        return self.head(self.features(x))
