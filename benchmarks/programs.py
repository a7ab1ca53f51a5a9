"""The programs that the checker is timed on."""

from __future__ import annotations

import itertools
from pathlib import Path

IMPORTS = "import torch\nfrom torch import nn\n"
BLOCK = """

class Block{n}(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, 2 * channels, 3, padding=1)
        self.norm = nn.BatchNorm2d(2 * channels)
        self.gate = nn.Linear(2 * channels, channels)
        self.mix = nn.Conv2d(2 * channels, channels, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = torch.relu(self.norm(self.conv(x)))
        weights = self.gate(y.mean(dim=(2, 3))).sigmoid()
        y = self.mix(y) * weights.view(x.shape[0], -1, 1, 1)
        return x + y
"""
NET = """

class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 16, 5, stride=2)
        self.blocks = nn.Sequential({blocks})
        self.head = nn.Linear(16 * 7 * 7, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.blocks(self.stem(x))
        return self.head(nn.functional.max_pool2d(x, 2).flatten(1))


logits = Net()(torch.zeros(8, 3, 32, 32))
"""
CLASSIFIERS = (
    "alexnet convnext_tiny densenet121 efficientnet_b0 googlenet mnasnet1_0 mobilenet_v2 mobilenet_v3_large "
    "regnet_y_400mf resnet50 shufflenet_v2_x1_0 squeezenet1_1 swin_t vgg16_bn vit_b_16 wide_resnet101_2"
)


def model(lines: int) -> str:
    numbers = range(round((lines - (IMPORTS + NET).count("\n")) / BLOCK.count("\n")))
    blocks = "".join(BLOCK.format(n=n) for n in numbers)
    return IMPORTS + blocks + NET.format(blocks=", ".join(f"Block{n}(16)" for n in numbers))


def models(count: int) -> dict[str, str]:
    return {f"model_{n}.py": model(100) for n in range(count)}


def layers(count: int) -> dict[str, str]:
    """Each layer has sizes of its own, so no result can be reused."""
    listed = "".join(f"    nn.Linear({n}, {n + 1}),\n" for n in range(1, count + 1))
    return {"model.py": f"{IMPORTS}net = nn.Sequential(\n{listed})\ny = net(torch.zeros(8, 1))\n"}


def nested(depth: int) -> dict[str, str]:
    body = "    x = torch.cat([x, x[:, :1]], dim=1).relu()\n" * 10
    calls = "".join(f"def f{n + 1}(x):\n{body}    return f{n}(x)\n" for n in range(depth))
    return {"model.py": f"{IMPORTS}def f0(x):\n    return x\n{calls}y = f{depth}(torch.zeros(8, 1))\n"}


def table_rows(file: Path | None) -> list[tuple[str, str]]:
    if file:
        fields = (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())
        return [(imports, expression) for imports, expression, *_ in fields]
    inputs = ("2, 3, 224, 224", "2, 4, 224, 224", "2, 3, 20, 28")
    return [
        (
            f"import torch; from torchvision.models import {name}",
            f"{name}(num_classes={n})(torch.zeros({sizes}))",
        )
        for name, n, sizes in itertools.product(CLASSIFIERS.split(), range(10, 15), inputs)
    ]
