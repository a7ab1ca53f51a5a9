import torch
from _checker import mark_of, marked, replaces, surely, unknown, unknown_size
from torchvision.transforms import transforms as v1
from torchvision.transforms._images import alike, sized
from torchvision.transforms.functional import InterpolationMode as InterpolationMode

from . import functional as functional
from ._transform import Transform as Transform
from ._transform import _mapped

__hides_source__ = True

class Compose(Transform):
    def __init__(self, transforms):
        self.transforms = transforms
    def forward(self, *inputs):
        is_several = len(inputs) > 1
        for transform in self.transforms:
            inputs = transform(*inputs) if is_several else (transform(*inputs),)
        return inputs if is_several else inputs[0]

class RandomApply(Compose):
    def __init__(self, transforms, p=0.5):
        self.transforms, self.p = transforms, p
    def forward(self, *inputs):
        if surely(self.p >= 1) or (not surely(self.p <= 0) and unknown("a random choice")):
            return super().forward(*inputs)
        return inputs if len(inputs) > 1 else inputs[0]

class RandomChoice(Compose):
    def __init__(self, transforms, p=None):
        self.transforms, self.p = transforms, p
    def forward(self, *inputs):
        return [transform(*inputs) for transform in self.transforms][unknown_size()]

class RandomOrder(Compose):
    def forward(self, *inputs):
        is_neutral = surely(all(isinstance(transform, _SameShape) for transform in self.transforms))
        return super().forward(*inputs) if is_neutral else unknown("transforms in a random order")

class Lambda(Transform):
    def __init__(self, lambd, *types):
        self.lambd, self.types = lambd, types
    def forward(self, *inputs):
        is_single = surely(len(inputs) == 1) and surely(not isinstance(inputs[0], (tuple, list, dict)))
        return self.lambd(inputs[0]) if is_single and not self.types else unknown("a function of several inputs")

class _Builtin(Transform):
    def __getattr__(self, name):
        return unknown(f"no rule for a transform's `{name}`")

class _AsBefore(_Builtin):
    """It does to each image what its other base, of the first version, does to one."""
    def transform(self, inpt, params):
        return super(Transform, self).forward(inpt)

class Resize(_AsBefore, v1.Resize): ...
class Pad(_AsBefore, v1.Pad): ...
class CenterCrop(_AsBefore, v1.CenterCrop): ...
class RandomCrop(_AsBefore, v1.RandomCrop): ...
class RandomResizedCrop(_AsBefore, v1.RandomResizedCrop): ...
class RandomRotation(_AsBefore, v1.RandomRotation): ...
class FiveCrop(_AsBefore, v1.FiveCrop): ...
class TenCrop(_AsBefore, v1.TenCrop): ...

class Grayscale(_Builtin, v1.Grayscale):
    _kinds = ("pil", "image")
    def transform(self, inpt, params):
        return functional.rgb_to_grayscale(inpt, self.num_output_channels)

class RGB(_Builtin):
    _kinds = ("pil", "image")
    def transform(self, inpt, params):
        return functional.grayscale_to_rgb(inpt)

class Normalize(_Builtin, v1.Normalize):
    _kinds = ("pil", "image")
    def transform(self, inpt, params):
        return functional.normalize(inpt, self.mean, self.std, self.inplace)

class ToDtype(_Builtin):
    def __init__(self, dtype=torch.float32, scale=False):
        self.dtype, self.scale = dtype, scale
        self._kinds = ("image",) if surely(not isinstance(dtype, dict)) else ("image", "mask")
    def transform(self, inpt, params):
        return inpt.to(dtype=self.dtype if len(self._kinds) == 1 else unknown())

class ConvertImageDtype(ToDtype): ...

class ToImage(_Builtin):
    _kinds = ("pil", "array", "image")
    def transform(self, inpt, params):
        return functional.to_image(inpt)

class ToTensor(_Builtin):
    _kinds = ("pil", "array")
    def transform(self, inpt, params):
        return functional.to_tensor(inpt)

class PILToTensor(_Builtin):
    _kinds = ("pil",)
    def transform(self, inpt, params):
        return functional.pil_to_tensor(inpt)

class ToPILImage(_Builtin):
    _kinds = ("image", "array")
    def __init__(self, mode=None):
        self.mode = mode
    def transform(self, inpt, params):
        return functional.to_pil_image(inpt, self.mode)

class ToPureTensor(Transform):
    def forward(self, *inputs):
        return _mapped(inputs if len(inputs) > 1 else inputs[0], alike)

class _AnySize(_Builtin):
    def transform(self, inpt, params):
        return sized(inpt, None, None)

class RandomIoUCrop(_AnySize): ...
class RandomResize(_AnySize): ...
class RandomShortestSize(_AnySize): ...
class RandomZoomOut(_AnySize): ...
class ScaleJitter(_AnySize): ...

class MixUp(_Builtin):
    def __init__(self, *, alpha=1.0, num_classes=None, labels_getter="default"):
        self.alpha, self.num_classes, self._finds_labels = alpha, num_classes, surely(labels_getter == "default")
    def forward(self, *inputs):
        batch = inputs if len(inputs) > 1 else inputs[0]
        is_pair = surely(type(batch) in (tuple, list)) and surely(len(batch) == 2)
        if not (self._finds_labels and is_pair and surely(isinstance(batch[1], torch.Tensor))):
            return unknown("a batch whose labels are not known")
        images, labels = batch
        assert not surely(labels.ndim not in (1, 2)), f"takes labels [batch] or [batch, classes], but gets {labels}"
        if surely(isinstance(images, torch.Tensor)):
            assert not surely(images.ndim < 4), f"takes a batch of images, but gets {images}"
            assert len(images) == len(labels), f"takes a label for each image, but gets {images} and {labels}"
        if surely(labels.ndim == 1) and self.num_classes is not None:
            labels = torch.nn.functional.one_hot(labels, self.num_classes).float()
        elif surely(labels.ndim == 2):
            assert self.num_classes is None or labels.shape[1] == self.num_classes, f"has {self.num_classes} classes, but gets {labels}"
            labels = torch.empty_like(labels) if surely(labels.is_floating_point()) else labels.to(dtype=unknown())
        else:
            labels = unknown("labels that are not known")
        return type(batch)([alike(images), labels])

class CutMix(MixUp): ...

class _SameShape(_Builtin):
    def forward(self, *inputs):
        if replaces(self, ("transform",)):
            return super().forward(*inputs)
        return _mapped(inputs if len(inputs) > 1 else inputs[0], lambda leaf: marked(alike(leaf), mark_of(leaf)))

class RandomHorizontalFlip(_SameShape): ...
class RandomVerticalFlip(_SameShape): ...
class RandomPerspective(_SameShape): ...
class RandomAffine(_SameShape): ...
class ColorJitter(_SameShape): ...
class RandomGrayscale(_SameShape): ...
class RandomErasing(_SameShape): ...
class GaussianBlur(_SameShape): ...
class GaussianNoise(_SameShape): ...
class JPEG(_SameShape): ...
class RandomInvert(_SameShape): ...
class RandomPosterize(_SameShape): ...
class RandomSolarize(_SameShape): ...
class RandomAdjustSharpness(_SameShape): ...
class RandomAutocontrast(_SameShape): ...
class RandomEqualize(_SameShape): ...
class RandomChannelPermutation(_SameShape): ...
class RandomPhotometricDistort(_SameShape): ...
class ElasticTransform(_SameShape): ...
class AutoAugment(_SameShape): ...
class RandAugment(_SameShape): ...
class TrivialAugmentWide(_SameShape): ...
class AugMix(_SameShape): ...
class LinearTransformation(_SameShape): ...
class Identity(_SameShape): ...
