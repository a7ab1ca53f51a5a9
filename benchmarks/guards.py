"""What the runtime guards cost, beside jaxtyping with beartype and beside plain torch.

    python benchmarks/guards.py [--quick]

The sides take turns within one run and are timed in process CPU time, so a busy machine slows them alike.
It exits with 1 if a ratio misses its target.
"""

import argparse
import platform
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from types import ModuleType
from typing import NamedTuple

import torch
from beartype import beartype
from jaxtyping import Float, jaxtyped

import typed_nn
from typed_nn import checked

Pair = tuple[torch.Tensor, torch.Tensor]


class Comparison(NamedTuple):
    title: str
    ours: float
    theirs: float
    ratio: float
    target: float


def first(x: Float[torch.Tensor, "b n"], weight: Float[torch.Tensor, "n m"]) -> Float[torch.Tensor, "b n"]:
    return x


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def take_turns(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int
) -> tuple[float, float, float]:
    """Each side's median, and the median of the rounds' ratios. They go first in turn, after a warm-up."""
    pairs = []
    for number in range(rounds + 1):
        order = (ours, theirs) if number % 2 else (theirs, ours)
        times = {side: side() for side in order}
        pairs.append((times[ours], times[theirs]))
    mine, other = zip(*pairs[1:], strict=True)
    ratios = [a / b for a, b in pairs[1:]]
    return statistics.median(mine), statistics.median(other), statistics.median(ratios)


def repeated_shapes() -> Iterator[Pair]:
    pair = torch.zeros(8, 16), torch.zeros(16, 4)
    while True:
        yield pair


def new_shapes() -> Iterator[Pair]:
    row, weight = torch.zeros(1, 16), torch.zeros(16, 4)
    return ((row.expand(rows, 16), weight) for rows in count(1))


def compare_calls(title: str, inputs: Callable[[], Iterator[Pair]], target: float, rounds: int) -> Comparison:
    def timer(function: Callable[..., object]) -> Callable[[], float]:
        source = inputs()

        def per_call() -> float:
            pairs = list(islice(source, 2000))
            return seconds(lambda: [function(x, weight) for x, weight in pairs]) / len(pairs)

        return per_call

    sides = timer(checked(first)), timer(jaxtyped(typechecker=beartype)(first))
    return Comparison(title, *take_turns(*sides, rounds), target)


class Block(torch.nn.Module):
    def __init__(self, nn: ModuleType, channels: int, filters: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *convolution(nn, channels, filters, 3, stride),
            nn.ReLU(),
            *convolution(nn, filters, filters, 3, 1),
        )
        self.shortcut = nn.Sequential(*(convolution(nn, channels, filters, 1, stride) if stride > 1 else ()))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.body(x) + self.shortcut(x))


def convolution(nn: ModuleType, channels: int, filters: int, size: int, stride: int) -> list[torch.nn.Module]:
    return [nn.Conv2d(channels, filters, size, stride, size // 2, bias=False), nn.BatchNorm2d(filters)]


def resnet18(nn: ModuleType) -> torch.nn.Module:
    layers = [*convolution(nn, 3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    for channels, filters, stride in ((64, 64, 1), (64, 128, 2), (128, 256, 2), (256, 512, 2)):
        layers += [Block(nn, channels, filters, stride), Block(nn, filters, filters, 1)]
    model: torch.nn.Module = nn.Sequential(
        *layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)
    )
    return model


def compare_training(rounds: int) -> Comparison:
    """The batch and the images are small, which gives the guards their largest share of a step."""
    images, labels = torch.randn(4, 3, 64, 64), torch.arange(4)
    plain, guarded = resnet18(torch.nn), resnet18(typed_nn.nn)
    # On the same tensors, so that where the weights lie in memory favours neither.
    guarded.load_state_dict(plain.state_dict(keep_vars=True), assign=True)
    optimizer = torch.optim.SGD(plain.parameters(), lr=1e-4)

    def step(model: torch.nn.Module) -> None:
        optimizer.zero_grad()
        torch.autograd.backward(torch.nn.functional.cross_entropy(model(images), labels))
        optimizer.step()

    sides = (lambda: seconds(lambda: step(guarded))), (lambda: seconds(lambda: step(plain)))
    return Comparison(
        "ResNet-18 step on 4 x 3 x 64 x 64, against torch.nn", *take_turns(*sides, rounds), 1.02
    )


def live_blocks(shapes: int) -> list[int]:
    """The most memory blocks that Python gains, in each tenth of a run over distinct shapes."""
    function, layer = checked(first), typed_nn.nn.LayerNorm(1)
    source, start = new_shapes(), sys.getallocatedblocks()
    peaks = []
    with torch.no_grad():
        for _ in range(10):
            peak = 0
            for number, (x, weight) in enumerate(islice(source, shapes // 10)):
                # With an empty axis the kernel has no work, however many rows there are.
                layer(function(x, weight)[:, :0, None])
                if number % 97 == 0:
                    peak = max(peak, sys.getallocatedblocks() - start)
            peaks.append(peak)
    return peaks


def show_time(time_in_seconds: float) -> str:
    return f"{time_in_seconds * 1e3:.1f} ms" if time_in_seconds > 1e-3 else f"{time_in_seconds * 1e6:.1f} µs"


def comparisons(rounds: int) -> Iterator[Comparison]:
    yield compare_calls("repeated call, against jaxtyping + beartype", repeated_shapes, 0.15, rounds)
    yield compare_calls("call with new shapes, against jaxtyping + beartype", new_shapes, 2, rounds)
    # Telling 1.00 from 1.02 takes more rounds than the others need.
    yield compare_training(3 * rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure what the runtime guards cost.")
    parser.add_argument("--quick", action="store_true", help="fewer rounds, and 50,000 shapes for a million")
    rounds, shapes = (7, 50_000) if parser.parse_args().quick else (41, 1_000_000)
    torch.set_num_threads(1)
    print(f"Python {platform.python_version()}, torch {torch.__version__}, {platform.machine()}, one thread")
    met = []
    for title, ours, theirs, ratio, target in comparisons(rounds):
        met.append(ratio <= target)
        print(
            f"{title}: {show_time(ours)} / {show_time(theirs)} = {ratio:.3f}x (at most {target}x)", flush=True
        )
    peaks = live_blocks(shapes)
    met.append(peaks[-1] <= 1.1 * peaks[0])
    print(f"memory blocks over {shapes:,} shapes: {peaks[0]:,} in the first tenth, {peaks[-1]:,} in the last")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
