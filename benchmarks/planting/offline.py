"""Stand-ins that let a public training script run in seconds, without downloads and without a GPU.

MNIST, its relatives and CIFAR become one random image, with the real shape, length and range of labels.
torchvision's pretrained weights become random ones. A loader gives one batch, and training stops early.
"""

from __future__ import annotations

import importlib
import importlib.util
import itertools
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.data import DataLoader
from torch.utils.data.dataloader import _SingleProcessDataLoaderIter

OPTIMIZER_STEPS = 2
SLOW_IMPORTS = ("torch._dynamo", "torch.utils.tensorboard", "matplotlib.pyplot")


class TrainedEnough(BaseException):
    """Ends a script. It is no `Exception`, so that the script does not catch it."""


def install() -> None:
    """Changes this process for good. Each trial is forked from it, and so starts with torch loaded."""
    os.environ.update(MPLBACKEND="Agg", HYDRA_FULL_ERROR="1")
    torch.set_num_threads(1)
    if importlib.util.find_spec("torchvision"):
        replace_downloads()
    with suppress(ImportError):
        sys.modules["gym"] = importlib.import_module("gymnasium")
    for name in SLOW_IMPORTS:
        with suppress(ImportError):
            importlib.import_module(name)
    for kind in (torch.Tensor, torch.nn.Module):
        patch.object(kind, "cuda", lambda self, *_, **__: self).start()
    shorten_training()


def shorten_training() -> None:
    steps: Counter[int] = Counter()

    def count_step(optimizer: torch.optim.Optimizer, *_: object) -> None:
        steps[id(optimizer)] += 1
        if steps[id(optimizer)] >= OPTIMIZER_STEPS:
            raise TrainedEnough

    def one_batch(loader: DataLoader[Any]) -> Iterator[Any]:
        loader.num_workers = 0
        return itertools.islice(_SingleProcessDataLoaderIter(loader), 1)

    register_optimizer_step_post_hook(count_step)
    patch.object(DataLoader, "__iter__", one_batch).start()


def replace_downloads() -> None:
    # torchvision's compiled operators need not match this build of torch.
    sys.modules["torchvision._meta_registrations"] = ModuleType("torchvision._meta_registrations")
    torchvision = importlib.import_module("torchvision")
    datasets, models = torchvision.datasets, torchvision.models

    def random_images(
        self: Any,
        root: str,
        train: bool = True,
        transform: object = None,
        target_transform: object = None,
        download: bool = False,
    ) -> None:
        datasets.VisionDataset.__init__(self, root, transform=transform, target_transform=target_transform)
        self.train = train
        if isinstance(self, datasets.MNIST):
            count = 60_000 if train else 10_000
            self.targets = torch.arange(count) % 10
            self.data = torch.randint(256, (1, 28, 28), dtype=torch.uint8).expand(count, 28, 28)
        else:
            count = 50_000 if train else 10_000
            classes = 100 if isinstance(self, datasets.CIFAR100) else 10
            self.targets = [index % classes for index in range(count)]
            image = np.random.randint(256, size=(32, 32, 3), dtype=np.uint8)
            self.data = np.broadcast_to(image, (count, 32, 32, 3))

    def random_weights(weights: object, *_: object, **__: object) -> object:
        name = type(weights).__name__.removesuffix("_Weights").lower()
        return models.get_model(name, weights=None).state_dict()

    datasets.MNIST.__init__ = datasets.CIFAR10.__init__ = random_images
    models.WeightsEnum.get_state_dict = random_weights
