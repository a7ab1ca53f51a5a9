"""ResNet-18, generic in its sizes. `typed-nn shapes examples/resnet.py` shows every shape.

Attribute names are the usual ones, so published checkpoints load as they are.
"""

from typing import Generic, TypeVar

import torch

from typed_nn import Tensor, checked, nn

B = TypeVar("B", bound=int)
C = TypeVar("C", bound=int)
H = TypeVar("H", bound=int)
W = TypeVar("W", bound=int)
In = TypeVar("In", bound=int)
Out = TypeVar("Out", bound=int)
Classes = TypeVar("Classes", bound=int)


class Block(nn.Module, Generic[C]):
    """A residual block that keeps its input's shape."""

    def __init__(self, channels: C) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(channels)
        self.conv2 = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(channels)

    @checked
    def forward(self, x: Tensor[B, C, H, W]) -> Tensor[B, C, H, W]:
        y = torch.relu(self.bn1(self.conv1(x)))
        return torch.relu(self.bn2(self.conv2(y)) + x)


class DownBlock(nn.Module, Generic[In, Out]):
    """A residual block that halves height and width, rounding up."""

    def __init__(self, channels: In, filters: Out) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(channels, filters, 3, stride=2, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(filters)
        self.conv2 = nn.Conv2d(filters, filters, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(filters)
        self.downsample = nn.Sequential(
            nn.Conv2d(channels, filters, 1, stride=2, bias=False), nn.BatchNorm2d(filters)
        )

    @checked
    def forward(self, x: Tensor[B, In, H, W]) -> Tensor[B, Out, "(H + 1) // 2", "(W + 1) // 2"]:
        y = torch.relu(self.bn1(self.conv1(x)))
        return torch.relu(self.bn2(self.conv2(y)) + self.downsample(x))


class ResNet18(nn.Module, Generic[In, Classes]):
    def __init__(self, channels: In, classes: Classes) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(channels, 64, 7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.maxpool = nn.MaxPool2d(3, stride=2, padding=1)
        self.layer1 = nn.Sequential(Block(64), Block(64))
        self.layer2 = nn.Sequential(DownBlock(64, 128), Block(128))
        self.layer3 = nn.Sequential(DownBlock(128, 256), Block(256))
        self.layer4 = nn.Sequential(DownBlock(256, 512), Block(512))
        self.avgpool = nn.AdaptiveAvgPool2d(1)
        self.fc = nn.Linear(512, classes)

    @checked
    def features(self, images: Tensor[B, In, H, W]) -> Tensor[B, 512, "(H + 31) // 32", "(W + 31) // 32"]:
        x = self.maxpool(torch.relu(self.bn1(self.conv1(images))))
        x = self.layer1(x)
        x = self.layer2(x)
        x = self.layer3(x)
        return self.layer4(x)

    @checked
    def forward(self, images: Tensor[B, In, H, W]) -> Tensor[B, Classes]:
        return self.fc(self.avgpool(self.features(images)).flatten(1))


if __name__ == "__main__":
    model = ResNet18(3, 10)
    logits = model(torch.randn(2, 3, 96, 130))
    print(f"logits: {tuple(logits.shape)}")
