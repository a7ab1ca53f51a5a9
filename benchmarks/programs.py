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
TRANSFORMER = """

class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.drop = nn.Dropout(0.1)

    def forward(self, x, mask):
        batch, length, width = x.shape
        q, k, v = self.qkv(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        scores = q @ k.transpose(-2, -1) / k.shape[-1] ** 0.5
        weights = self.drop(scores.masked_fill(mask[:length, :length], -torch.inf).softmax(dim=-1))
        return self.out((weights @ v).transpose(1, 2).reshape(batch, length, width))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = Attention(width, heads)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, x, mask):
        x = x + self.attention(self.norm1(x), mask)
        return x + self.mlp(self.norm2(x))


class LanguageModel(nn.Module):
    def __init__(self, words=1000, context=128, width=256, heads=8, blocks={blocks}):
        super().__init__()
        self.words, self.positions = nn.Embedding(words, width), nn.Embedding(context, width)
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, words, bias=False)
        self.register_buffer("mask", torch.ones(context, context, dtype=torch.bool).triu(1))

    def forward(self, tokens):
        x = self.words(tokens) + self.positions(torch.arange(tokens.shape[1]))
        for block in self.blocks:
            x = block(x, self.mask)
        return self.head(self.norm(x))


model = LanguageModel()
tokens = torch.randint(1000, (2, 16))
loss = nn.functional.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten())
loss.backward()
model.eval()
for _ in range(10):
    tokens = torch.cat([tokens, model(tokens)[:, -1].argmax(dim=-1, keepdim=True)], dim=1)
"""
FINE_TUNING = """import argparse

import torch
from torch.utils.data import Dataset
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments


class Sentences(Dataset):
    def __init__(self, count, length, config):
        self.tokens = torch.randint(config.vocab_size, (count, length))
        self.labels = torch.randint(config.num_labels, (count,))

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, index):
        tokens = self.tokens[index]
        return {"input_ids": tokens, "attention_mask": (tokens != 0).long(), "labels": self.labels[index]}


def accuracy(result):
    return {"accuracy": (result.predictions.argmax(-1) == result.label_ids).mean()}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--labels", type=int, default=3)
    parser.add_argument("--length", type=int, default=32)
    parser.add_argument("--batch", type=int, default=8)
    args = parser.parse_args()

    config = BertConfig(num_labels=args.labels)
    model = BertForSequenceClassification(config)
    for parameter in model.bert.embeddings.parameters():
        parameter.requires_grad = False
    training, held_out = Sentences(16, args.length, config), Sentences(8, args.length, config)
    trainer = Trainer(
        model=model,
        args=TrainingArguments("out", per_device_train_batch_size=args.batch, num_train_epochs=1),
        train_dataset=training,
        eval_dataset=held_out,
        compute_metrics=accuracy,
    )
    trainer.train()
    print(trainer.evaluate())

    model.eval()
    with torch.no_grad():
        logits = model(input_ids=held_out.tokens).logits
    print((logits.argmax(dim=-1) == held_out.labels).float().mean())


if __name__ == "__main__":
    main()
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


def transformer(blocks: int) -> dict[str, str]:
    return {"model.py": IMPORTS + TRANSFORMER.format(blocks=blocks)}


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
