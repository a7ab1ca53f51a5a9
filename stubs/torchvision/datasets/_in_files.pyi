"""The published datasets that read a file for each item."""

import torch
from _checker import each_below, is_constant, replaces, surely, sweeps, unknown, unknown_size
from PIL.Image import _made, _some_mode
from torchvision.datasets.folder import ImageFolder, default_loader
from torchvision.datasets.vision import _Described, _either, _for, _names, _transformed

__hides_source__ = True

# The real classes list their items under these names. A program that sets one has chosen other items.
_ITEMS = (
    *("_image_files", "_images", "_labels", "_samples", "_characters", "_flat_character_images", "samples"),
    *("imgs", "images", "index", "y", "filename", "ids", "length", "indices"),
)

class _InFiles(_Described):
    def _describe(self, root, transform, target_transform, count, classes, mode="RGB", width=None, height=None):
        _Described.__init__(self, root, transform=transform, target_transform=target_transform)
        self._published_count, self._other_count, self._class_count = count, unknown_size(), classes
        self._image_layout = mode, width, height
        if not replaces(self, ("classes",)):
            self.classes = _names(classes)
    def __len__(self):
        return self._other_count if replaces(self, _ITEMS) else self._published_count
    def _some_image(self):
        return _made(*self._image_layout)
    def _target_at(self, index):
        is_each = sweeps(index, self._published_count) and not replaces(self, _ITEMS)
        return each_below(self._class_count) if is_each else unknown_size()
    def __getitem__(self, index):
        return _transformed(self, self._some_image(), self._target_at(index))

class _WithLoader(_InFiles):
    def _some_image(self):
        return super()._some_image() if self.loader is None else self.loader(unknown("one of a dataset's files"))

class Food101(_WithLoader):
    def __init__(self, root, split="train", transform=None, target_transform=None, download=False, loader=None):
        self._describe(root, transform, target_transform, _for(split, {"train": 75750, "test": 25250}), 101)
        self.loader = loader

class Flowers102(_WithLoader):
    def __init__(self, root, split="train", transform=None, target_transform=None, download=False, loader=None):
        self._describe(root, transform, target_transform, _for(split, {"train": 1020, "val": 1020, "test": 6149}), 102)
        self.loader = loader

class StanfordCars(_WithLoader):
    def __init__(self, root, split="train", transform=None, target_transform=None, download=False, loader=None):
        self._describe(root, transform, target_transform, _for(split, {"train": 8144, "test": 8041}), 196)
        self.loader = loader

class DTD(_WithLoader):
    def __init__(self, root, split="train", partition=1, transform=None, target_transform=None, download=False, loader=None):
        self._describe(root, transform, target_transform, 1880, 47)
        self.loader = loader

class SUN397(_WithLoader):
    def __init__(self, root, transform=None, target_transform=None, download=False, loader=None):
        self._describe(root, transform, target_transform, 108754, 397)
        self.loader = loader

class Imagenette(_WithLoader):
    def __init__(self, root, split="train", size="full", download=False, transform=None, target_transform=None, loader=None):
        self._describe(root, transform, target_transform, _for(split, {"train": 9469, "val": 3925}), 10)
        self.loader = loader

class Places365(_WithLoader):
    def __init__(self, root, split="train-standard", small=False, download=False, transform=None, target_transform=None, loader=None):
        self._describe(root, transform, target_transform, unknown_size(), 365)
        self.loader = loader

class FGVCAircraft(_WithLoader):
    def __init__(self, root, split="trainval", annotation_level="variant", transform=None, target_transform=None, download=False, loader=None):
        self._describe(root, transform, target_transform, _for(split, {"train": 3334, "val": 3333, "trainval": 6667, "test": 3333}), _for(annotation_level, {"variant": 100, "family": 70, "manufacturer": 30}))
        self.loader = loader

class Omniglot(_WithLoader):
    def __init__(self, root, background=True, transform=None, target_transform=None, download=False, loader=None):
        self._describe(root, transform, target_transform, _either(background, 19280, 13180), _either(background, 964, 659), "L", 105, 105)
        self.loader = loader

class GTSRB(_InFiles):
    def __init__(self, root, split="train", transform=None, target_transform=None, download=False):
        self._describe(root, transform, target_transform, _for(split, {"train": 26640, "test": 12630}), 43)

class PCAM(_InFiles):
    def __init__(self, root, split="train", transform=None, target_transform=None, download=False):
        self._describe(root, transform, target_transform, _for(split, {"train": 262144, "val": 32768, "test": 32768}), 2, "RGB", 96, 96)

class Caltech101(_InFiles):
    """Some of its images are grey, and they are not converted."""
    def __init__(self, root, target_type="category", transform=None, target_transform=None, download=False):
        self._describe(root, transform, target_transform, 8677, 101, _some_mode())
        self.categories, self._is_labelled = _names(101), surely(target_type == "category")
    def _target_at(self, index):
        return super()._target_at(index) if self._is_labelled else unknown("an annotation")

class Caltech256(_InFiles):
    def __init__(self, root, transform=None, target_transform=None, download=False):
        self._describe(root, transform, target_transform, 30607, 257, _some_mode())
        self.categories = _names(257)

class LSUN(_InFiles):
    def __init__(self, root, classes="train", transform=None, target_transform=None):
        self._describe(root, transform, target_transform, unknown_size(), len(classes) if surely(isinstance(classes, list)) else unknown_size())

class FakeData(_InFiles):
    def __init__(self, size=1000, image_size=(3, 224, 224), num_classes=10, transform=None, target_transform=None, random_offset=0):
        self.size, self.image_size, self.num_classes = size, image_size, num_classes
        channels = 1 if surely(len(image_size) == 2) else image_size[0]
        mode = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}.get(channels, _some_mode()) if is_constant(channels) else _some_mode()
        self._describe(None, transform, target_transform, size, num_classes, mode, image_size[-1], image_size[-2])
    def __len__(self):
        return self.size

def _targets(kinds, table):
    targets = [table[kind] if is_constant(kind) else unknown("a kind of target") for kind in kinds]
    return None if not targets else targets[0] if len(targets) == 1 else tuple(targets)

class CelebA(_InFiles):
    def __init__(self, root, split="train", target_type="attr", transform=None, target_transform=None, download=False):
        count = _for(split, {"train": 162770, "valid": 19867, "test": 19962, "all": 202599})
        self._describe(root, transform, target_transform, count, unknown_size(), "RGB", 178, 218)
        self.target_type = target_type if isinstance(target_type, list) else [target_type]
        self.attr, self.identity, self.bbox, self.landmarks_align = (
            torch.empty((count, width), dtype=torch.int64, device="cpu") for width in (40, 1, 4, 10)
        )
    def __len__(self):
        return len(self.attr)
    def _target_at(self, index):
        rows = {"attr": self.attr[index], "identity": self.identity[index, 0], "bbox": self.bbox[index], "landmarks": self.landmarks_align[index]}
        return _targets(self.target_type, rows)

class _Paired(_InFiles):
    """One whose `transforms` gets the image and the target together."""
    def _pair(self, transforms):
        self.transforms = self.transforms if transforms is None else transforms
    def _target_at(self, index):
        return unknown("an annotation")
    def __getitem__(self, index):
        image, target = self._some_image(), self._target_at(index)
        if self.transforms is not None:
            image, target = self.transforms(image, target)
        return image, target

class OxfordIIITPet(_Paired):
    def __init__(self, root, split="trainval", target_types="category", transforms=None, transform=None, target_transform=None, download=False):
        self._describe(root, transform, target_transform, _for(split, {"trainval": 3680, "test": 3669}), 37)
        self._pair(transforms)
        self._target_types = [target_types] if isinstance(target_types, str) else target_types
    def _target_at(self, index):
        kinds = {"category": _InFiles._target_at(self, index), "binary-category": unknown_size(), "segmentation": _made("L")}
        return _targets(self._target_types, kinds)

class VOCDetection(_Paired):
    def __init__(self, root, year="2012", image_set="train", download=False, transform=None, target_transform=None, transforms=None):
        self._describe(root, transform, target_transform, unknown_size(), unknown_size())
        self._pair(transforms)

class VOCSegmentation(VOCDetection):
    def _target_at(self, index):
        return _made("P")

class CocoDetection(_Paired):
    def __init__(self, root, annFile, transform=None, target_transform=None, transforms=None):
        self._describe(root, transform, target_transform, unknown_size(), unknown_size())
        self._pair(transforms)
    def _some_image(self):
        return self._load_image(unknown_size())
    def _load_image(self, id):
        return _made("RGB")

class CocoCaptions(CocoDetection): ...

class ImageNet(ImageFolder):
    def __init__(self, root, split="train", transform=None, target_transform=None, loader=default_loader, **kwargs):
        _Described.__init__(self, root, transform=transform, target_transform=target_transform)
        is_whole = not kwargs and not replaces(self, ("find_classes", "make_dataset"))
        self.split, self.loader, self.classes = split, loader, _names(1000 if is_whole else unknown_size())
        self._list_samples(_for(split, {"train": 1281167, "val": 50000}) if is_whole else unknown_size(), len(self.classes))

class EuroSAT(ImageFolder):
    def __init__(self, root, transform=None, target_transform=None, download=False, loader=lambda path: _made("RGB", 64, 64)):
        _Described.__init__(self, root, transform=transform, target_transform=target_transform)
        self.loader, self.classes = loader, _names(10)
        self._list_samples(27000, 10)
