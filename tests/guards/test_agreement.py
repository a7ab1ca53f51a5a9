"""The checker and the guards judge random stacks of layers alike."""

import random

import pytest
import torch

from typed_nn import ShapeError, nn
from typed_nn.checker.project import Project


def nearly(rng, size):
    """Mostly the size that fits."""
    return size if rng.random() < 0.93 else max(1, size + rng.choice((-1, 1, 2)))


def window(rng, rank, low, high):
    sizes = tuple(rng.randint(low, high) for _ in range(rank))
    return sizes if rank > 1 and rng.random() < 0.4 else sizes[0]


def random_layer(rng, shape):
    """The source of a layer that is likely to take this shape."""
    rank = nearly(rng, len(shape) - 2) if len(shape) > 2 else 0
    channels, features = nearly(rng, shape[min(1, len(shape) - 1)]), nearly(rng, shape[-1])
    layers = [f"Linear({features}, {rng.randint(1, 9)})", f"LayerNorm({features})"]
    if len(shape) > 1:
        layers += [
            f"GroupNorm({rng.choice((1, channels))}, {channels})",
            f"Flatten({rng.randrange(len(shape))})",
        ]
    if 1 <= rank <= 3:
        kernel, stride, padding = window(rng, rank, 1, 4), window(rng, rank, 1, 3), window(rng, rank, 0, 1)
        groups = rng.choice((1, 1, channels))
        conv = f"{channels}, {groups * rng.randint(1, 3)}, {kernel}, {stride}, {padding}, groups={groups}"
        pool = f"{kernel}, {rng.choice((stride, None))}, {padding}"
        rounding = rng.choice(("", "", ", exact=False", ", ceil_mode=True"))
        layers += [
            f"Conv{rank}d({conv})",
            f"Conv{rank}d({conv}, dilation={window(rng, rank, 1, 3)})",
            f"ConvTranspose{rank}d({conv})",
            f"MaxPool{rank}d({pool}{rounding})",
            f"AvgPool{rank}d({pool}{rounding})",
            f"Adaptive{rng.choice(('Avg', 'Max'))}Pool{rank}d({window(rng, rank, 1, 5)})",
            f"BatchNorm{rank}d({channels})",
            f"InstanceNorm{rank}d({channels}, affine=True)",
            f"Upsample(scale_factor={window(rng, rank, 1, 2)})",
        ]
    return f"nn.{rng.choice(layers)}"


def random_run(rng):
    """A stack, its input's shape, and what the guarded layers give: a shape or a ShapeError."""
    start = (rng.randint(2, 3), rng.randint(1, 4), *(rng.randint(2, 12) for _ in range(rng.randint(0, 3))))
    x, layers = torch.zeros(start), []
    for _ in range(rng.randint(1, 5)):
        layers.append(random_layer(rng, x.shape))
        try:
            x = eval(layers[-1], {"nn": nn})(x)
        except ShapeError as error:
            return layers, start, error
        except Exception as error:
            pytest.fail(f"no guard stopped {layers[-1]} on {tuple(x.shape)}, but torch did: {error}")
    return layers, start, tuple(x.shape)


def compare(seeds, folder):
    project, accepted = Project(), 0
    for seed in seeds:
        with torch.no_grad():
            layers, start, outcome = random_run(random.Random(seed))
        source = (
            "import torch\nfrom typed_nn import nn\n"
            f"model = nn.Sequential({', '.join(layers)})\nreveal_type(model(torch.zeros{start}))\n"
        )
        path = str(folder / f"stack_{seed}.py")
        project.update(path, source)
        report = project.check(path)
        findings = [finding.text for finding in report.findings if finding.code != "shape-suspect"]
        assert not report.failures, source
        if isinstance(outcome, ShapeError):
            # The two name the layer differently, but word the fault alike.
            fault = str(outcome).splitlines()[0].partition(" ")[2]
            assert len(findings) == 1 and findings[0].endswith(fault), (source, findings, outcome)
        else:
            accepted += 1
            assert not findings, source
            assert [reveal.text for reveal in report.reveals] == [f"Tensor{list(outcome)}"], source
    assert 0.3 < accepted / len(seeds) < 0.8


def test_checker_and_guards_agree(tmp_path):
    compare(range(300), tmp_path)


@pytest.mark.sweep
def test_checker_and_guards_agree_on_many_stacks(tmp_path):
    compare(range(300, 6000), tmp_path)
