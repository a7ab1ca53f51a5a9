"""A GPT, generic in its sizes. `typed-nn shapes examples/gpt.py` shows every shape.

The checker infers that the heads must divide the width, and that a sequence must fit the context.
"""

from typing import Generic, TypeVar

import torch

from typed_nn import Tensor, checked, nn
from typed_nn.nn import functional

B = TypeVar("B", bound=int)
D = TypeVar("D", bound=int)
T = TypeVar("T", bound=int)
Heads = TypeVar("Heads", bound=int)
Vocabulary = TypeVar("Vocabulary", bound=int)


class CausalAttention(nn.Module, Generic[D, Heads]):
    def __init__(self, width: D, heads: Heads) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    @checked
    def split_heads(self, x: Tensor[B, T, D]) -> Tensor[B, Heads, T, "D // Heads"]:
        return x.view(x.size(0), x.size(1), self.heads, -1).transpose(1, 2)

    @checked
    def forward(self, x: Tensor[B, T, D]) -> Tensor[B, T, D]:
        query, key, value = (self.split_heads(part) for part in self.qkv(x).chunk(3, dim=-1))
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        return self.out(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module, Generic[D]):
    def __init__(self, width: D, heads: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.attention = CausalAttention(width, heads)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    @checked
    def forward(self, x: Tensor[B, T, D]) -> Tensor[B, T, D]:
        x = x + self.attention(self.attention_norm(x))
        return x + self.mlp(self.mlp_norm(x))


class GPT(nn.Module, Generic[Vocabulary]):
    def __init__(self, vocabulary: Vocabulary, *, context: int, width: int, heads: int, depth: int) -> None:
        super().__init__()
        self.context = context
        self.embed = nn.Embedding(vocabulary, width)
        self.positions = nn.Parameter(0.02 * torch.randn(context, width))
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, vocabulary, bias=False)
        self.head.weight = self.embed.weight

    @checked
    def forward(self, tokens: Tensor[B, T]) -> Tensor[B, T, Vocabulary]:
        x = self.embed(tokens) + self.positions[: tokens.size(1)]
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x))

    @checked
    def loss(self, tokens: Tensor[B, T]) -> Tensor[()]:
        """How badly each token is predicted from those before it."""
        logits = self(tokens[:, :-1])
        return functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())

    @checked
    def extend(self, tokens: Tensor[B, T]) -> Tensor[B, "T + 1"]:
        """Sample one more token, from as many of the last ones as fit the context."""
        logits = self(tokens[:, -self.context :])[:, -1]
        return torch.cat([tokens, torch.multinomial(logits.softmax(dim=-1), 1)], dim=1)


if __name__ == "__main__":
    model = GPT(50, context=16, width=48, heads=4, depth=2)
    text = torch.randint(50, (2, 15))
    print(f"loss: {model.loss(text):.1f}")
    for _ in range(5):
        text = model.extend(text)
    print(f"text: {tuple(text.shape)}")
