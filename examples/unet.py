"""A U-Net with four levels, generic in its sizes.

No annotation says that height and width must be multiples of 16. The checker infers it from the skip
connections, `typed-nn shapes examples/unet.py` shows it, and a call with any other size is rejected.
"""

from typing import Generic, TypeVar

import torch

from typed_nn import Tensor, checked, nn

B = TypeVar("B", bound=int)
H = TypeVar("H", bound=int)
W = TypeVar("W", bound=int)
In = TypeVar("In", bound=int)
Out = TypeVar("Out", bound=int)
Classes = TypeVar("Classes", bound=int)

LEVELS = 4


class DoubleConv(nn.Module, Generic[In, Out]):
    def __init__(self, channels: In, filters: Out) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(channels, filters, 3, padding=1, bias=False),
            nn.BatchNorm2d(filters),
            nn.ReLU(),
            nn.Conv2d(filters, filters, 3, padding=1, bias=False),
            nn.BatchNorm2d(filters),
            nn.ReLU(),
        )

    @checked
    def forward(self, x: Tensor[B, In, H, W]) -> Tensor[B, Out, H, W]:
        return self.layers(x)


class Up(nn.Module, Generic[Out]):
    """Doubles height and width, halves the channels, and joins the skip connection."""

    def __init__(self, filters: Out) -> None:
        super().__init__()
        self.grow = nn.ConvTranspose2d(2 * filters, filters, 2, stride=2)
        self.mix = DoubleConv(2 * filters, filters)

    @checked
    def forward(
        self, x: Tensor[B, "2 * Out", H, W], skip: Tensor[B, Out, "2 * H", "2 * W"]
    ) -> Tensor[B, Out, "2 * H", "2 * W"]:
        return self.mix(torch.cat([self.grow(x), skip], dim=1))


class UNet(nn.Module, Generic[In, Classes]):
    def __init__(self, channels: In, classes: Classes, width: int = 16) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(LEVELS)]
        self.stem = DoubleConv(channels, width)
        self.pool = nn.MaxPool2d(2)
        self.downs = nn.ModuleList(DoubleConv(filters, 2 * filters) for filters in widths)
        self.ups = nn.ModuleList(Up(filters) for filters in reversed(widths))
        self.head = nn.Conv2d(width, classes, 1)

    @checked
    def forward(self, images: Tensor[B, In, H, W]) -> Tensor[B, Classes, H, W]:
        x = self.stem(images)
        skips = []
        for down in self.downs:
            skips.append(x)
            x = down(self.pool(x))
        for up in self.ups:
            x = up(x, skips.pop())
        return self.head(x)


if __name__ == "__main__":
    model = UNet(3, 5)
    logits = model(torch.randn(2, 3, 96, 64))
    print(f"logits: {tuple(logits.shape)}")
