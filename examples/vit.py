"""A vision transformer, generic in its sizes. `typed-nn shapes examples/vit.py` shows every shape."""

from typing import Generic, TypeVar

import torch

from typed_nn import Tensor, checked, nn

B = TypeVar("B", bound=int)
C = TypeVar("C", bound=int)
D = TypeVar("D", bound=int)
N = TypeVar("N", bound=int)
Side = TypeVar("Side", bound=int)
Patch = TypeVar("Patch", bound=int)
Classes = TypeVar("Classes", bound=int)


class PatchEmbedding(nn.Module, Generic[C, Side, Patch, D]):
    """Cuts an image into patches, and gives one token for each after a class token."""

    def __init__(self, channels: C, side: Side, patch: Patch, width: D) -> None:
        super().__init__()
        assert side % patch == 0, "the patches must cover the image"
        self.project = nn.Conv2d(channels, width, patch, stride=patch)
        self.class_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(0.02 * torch.randn((side // patch) ** 2 + 1, width))

    @checked
    def forward(self, images: Tensor[B, C, Side, Side]) -> Tensor[B, "(Side // Patch) ** 2 + 1", D]:
        patches = self.project(images).flatten(2).transpose(1, 2)
        first = self.class_token.expand(len(images), -1, -1)
        return torch.cat([first, patches], dim=1) + self.positions


class Attention(nn.Module, Generic[D]):
    def __init__(self, width: D, heads: int) -> None:
        super().__init__()
        assert width % heads == 0, "the heads must share the width evenly"
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    @checked
    def forward(self, x: Tensor[B, N, D]) -> Tensor[B, N, D]:
        batch, tokens, width = x.shape
        qkv = self.qkv(x).view(batch, tokens, 3, self.heads, width // self.heads)
        query, key, value = qkv.permute(2, 0, 3, 1, 4).unbind()
        weights = torch.softmax(query @ key.mT * query.size(-1) ** -0.5, dim=-1)
        return self.out((weights @ value).transpose(1, 2).flatten(2))


class Block(nn.Module, Generic[D]):
    def __init__(self, width: D, heads: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.attention = Attention(width, heads)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    @checked
    def forward(self, x: Tensor[B, N, D]) -> Tensor[B, N, D]:
        x = x + self.attention(self.attention_norm(x))
        return x + self.mlp(self.mlp_norm(x))


class ViT(nn.Module, Generic[C, Side, Classes]):
    def __init__(
        self, channels: C, side: Side, classes: Classes, *, patch: int, width: int, heads: int, depth: int
    ) -> None:
        super().__init__()
        self.embed = PatchEmbedding(channels, side, patch, width)
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, classes)

    @checked
    def forward(self, images: Tensor[B, C, Side, Side]) -> Tensor[B, Classes]:
        x = self.embed(images)
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x[:, 0]))


if __name__ == "__main__":
    model = ViT(3, 32, 10, patch=4, width=48, heads=4, depth=2)
    logits = model(torch.randn(2, 3, 32, 32))
    print(f"logits: {tuple(logits.shape)}")
