"""The datasets that hold their images in `.data`. Items come from there, so a program may rewrite it."""

import numpy as np
import torch
from _checker import (
    as_label,
    each_below,
    reaching,
    replaces,
    set_as,
    summarised,
    surely,
    unknown_size,
)
from PIL.Image import _made, fromarray
from torchvision.datasets.vision import _Described, _either, _for, _names, _transformed

__hides_source__ = True

# A subclass with one of these reads other files than the published ones.
_SOURCES = (
    *("resources", "mirrors", "urls", "url", "download", "raw_folder", "processed_folder", "_load_data"),
    *("base_folder", "filename", "train_list", "test_list", "split_list", "meta"),
)

class _InMemory(_Described):
    _mixed_within = None
    def _facts(self, count, side, classes):
        if replaces(self, _SOURCES):
            return unknown_size(), unknown_size(), unknown_size(), unknown_size()
        side = set_as(side, f"the side of {type(self).__name__}'s images")
        return count, side, side, classes
    def __len__(self):
        return len(self.data)
    def __getitem__(self, index):
        return _transformed(self, self._image_of(self.data[index]), self._target_at(index))
    def _image_of(self, pixels):
        return fromarray(pixels)
    def _target_at(self, index):
        return self.targets[index]

class MNIST(_InMemory):
    classes, _mixed_within = _names(10), 100
    def __init__(self, root, train=True, transform=None, target_transform=None, download=False):
        super().__init__(root, transform=transform, target_transform=target_transform)
        self.train = train
        count, classes = self._extent()
        count, height, width, classes = self._facts(count, 28, classes)
        self.data = torch.empty((count, height, width), dtype=torch.uint8, device="cpu")
        self.targets = reaching(torch.empty(count, dtype=torch.int64, device="cpu"), classes - 1)
    def _extent(self):
        return _either(self.train, 60000, 10000), 10
    def _image_of(self, pixels):
        return _made("L", pixels.shape[1], pixels.shape[0]) if surely(pixels.ndim == 2) else _made("L")
    def _target_at(self, index):
        return as_label(self.targets[index])
    @property
    def train_data(self):
        return self.data
    test_data = train_data
    @property
    def train_labels(self):
        return self.targets
    test_labels = train_labels

class FashionMNIST(MNIST): ...
class KMNIST(MNIST): ...

class EMNIST(MNIST):
    _mixed_within = None
    def __init__(self, root, split, **kwargs):
        self.split = split
        super().__init__(root, **kwargs)
        self.classes = _names(self._extent()[1])
    def _extent(self):
        train = {"byclass": 697932, "bymerge": 697932, "balanced": 112800, "letters": 124800, "digits": 240000, "mnist": 60000}
        test = {"byclass": 116323, "bymerge": 116323, "balanced": 18800, "letters": 20800, "digits": 40000, "mnist": 10000}
        classes = {"byclass": 62, "bymerge": 47, "balanced": 47, "letters": 27, "digits": 10, "mnist": 10}
        return _either(self.train, _for(self.split, train), _for(self.split, test)), _for(self.split, classes)

class QMNIST(MNIST):
    def __init__(self, root, what=None, compat=True, train=True, **kwargs):
        self.what, self.compat = ("train" if train else "test") if what is None else what, compat
        super().__init__(root, train, **kwargs)
        self.targets = torch.empty((len(self.data), 8), dtype=torch.int64, device="cpu")
    def _extent(self):
        return _for(self.what, {"train": 60000, "test": 60000, "test10k": 10000, "test50k": 50000, "nist": 402953}), 10
    def _target_at(self, index):
        return unknown_size() if self.compat else self.targets[index]

class USPS(_InMemory):
    def __init__(self, root, train=True, transform=None, target_transform=None, download=False):
        super().__init__(root, transform=transform, target_transform=target_transform)
        count, height, width, classes = self._facts(_either(train, 7291, 2007), 16, 10)
        self.data, self.targets = np.empty((count, height, width), "uint8"), summarised(each_below(classes), count)
    def _target_at(self, index):
        return as_label(self.targets[index])

class CIFAR10(_InMemory):
    _class_count, _mixed_within = 10, 100
    def __init__(self, root, train=True, transform=None, target_transform=None, download=False):
        super().__init__(root, transform=transform, target_transform=target_transform)
        count, _, _, classes = self._facts(_either(train, 50000, 10000), 32, self._class_count)
        side = set_as(32, "the side of CIFAR's images")
        self.train, self.classes = train, _names(classes)
        self.data, self.targets = np.empty((count, side, side, 3), "uint8"), summarised(each_below(classes), count)

class CIFAR100(CIFAR10):
    _class_count, _mixed_within = 100, 1000

class _ChannelsFirst(_InMemory):
    def _make_arrays(self, count, side):
        count, height, width, classes = self._facts(count, side, 10)
        self.data, self.labels = np.empty((count, 3, height, width), "uint8"), reaching(np.empty(count, "int64"), classes - 1)
    def _image_of(self, pixels):
        return fromarray(np.transpose(pixels, (1, 2, 0)))
    def _target_at(self, index):
        return as_label(self.labels[index])

class SVHN(_ChannelsFirst):
    def __init__(self, root, split="train", transform=None, target_transform=None, download=False):
        super().__init__(root, transform=transform, target_transform=target_transform)
        self.split = split
        self._make_arrays(_for(split, {"train": 73257, "test": 26032, "extra": 531131}), 32)

class STL10(_ChannelsFirst):
    def __init__(self, root, split="train", folds=None, transform=None, target_transform=None, download=False):
        super().__init__(root, transform=transform, target_transform=target_transform)
        self.split, self.classes = split, _names(10)
        labelled = _either(folds is None, 5000, 1000)
        self._make_arrays(_for(split, {"train": labelled, "test": 8000, "unlabeled": 100000, "train+unlabeled": labelled + 100000}), 96)
        if surely(split in ("train", "test")):
            self.labels = reaching(self.labels.astype("uint8"), 9)
        else:
            self.labels = np.empty(len(self.data), "int64")
