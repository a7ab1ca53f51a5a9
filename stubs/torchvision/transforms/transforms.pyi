import torch
from _checker import surely, unknown, unknown_size
from torchvision.transforms import functional as _functional
from torchvision.transforms._images import alike, pair, randomly_cut, sized
from torchvision.transforms.functional import InterpolationMode as InterpolationMode

__hides_source__ = True

class Compose:
    def __init__(self, transforms):
        self.transforms = transforms
    def __call__(self, img):
        for transform in self.transforms:
            img = transform(img)
        return img

class Lambda:
    def __init__(self, lambd):
        self.lambd = lambd
    def __call__(self, img):
        return self.lambd(img)

class RandomChoice:
    def __init__(self, transforms, p=None):
        self.transforms, self.p = transforms, p
    def __call__(self, *args):
        return [transform(*args) for transform in self.transforms][unknown_size()]

class RandomOrder(Compose):
    def __call__(self, img):
        is_neutral = surely(all(isinstance(transform, _SameShape) for transform in self.transforms))
        return super().__call__(img) if is_neutral else unknown("transforms in a random order")

class ToTensor:
    def __call__(self, pic):
        return _functional.to_tensor(pic)

class PILToTensor:
    def __call__(self, pic):
        return _functional.pil_to_tensor(pic)

class ToPILImage:
    def __init__(self, mode=None):
        self.mode = mode
    def __call__(self, pic):
        return _functional.to_pil_image(pic, self.mode)

class _Transform(torch.nn.Module):
    def __getattr__(self, name):
        return unknown(f"no rule for a transform's `{name}`")

class RandomApply(_Transform):
    def __init__(self, transforms, p=0.5):
        self.transforms, self.p = transforms, p
    def forward(self, img):
        if surely(self.p >= 1) or (not surely(self.p <= 0) and unknown("a random choice")):
            return Compose(self.transforms)(img)
        return img

class ConvertImageDtype(_Transform):
    def __init__(self, dtype):
        self.dtype = dtype
    def forward(self, image):
        return _functional.convert_image_dtype(image, self.dtype)

class Normalize(_Transform):
    def __init__(self, mean, std, inplace=False):
        self.mean, self.std, self.inplace = mean, std, inplace
    def forward(self, tensor):
        return _functional.normalize(tensor, self.mean, self.std)

class Resize(_Transform):
    def __init__(self, size, interpolation=InterpolationMode.BILINEAR, max_size=None, antialias=True):
        self.size, self.interpolation, self.max_size, self.antialias = size, interpolation, max_size, antialias
    def forward(self, img):
        return _functional.resize(img, self.size, max_size=self.max_size)

class Pad(_Transform):
    def __init__(self, padding, fill=0, padding_mode="constant"):
        self.padding = padding
    def forward(self, img):
        return _functional.pad(img, self.padding)

class CenterCrop(_Transform):
    def __init__(self, size):
        self.size = pair(size)
    def forward(self, img):
        return _functional.center_crop(img, self.size)

class RandomCrop(_Transform):
    def __init__(self, size, padding=None, pad_if_needed=False, fill=0, padding_mode="constant"):
        self.size, self.padding, self.pad_if_needed = pair(size), padding, pad_if_needed
    @staticmethod
    def get_params(img, output_size):
        return unknown_size(), unknown_size(), *pair(output_size)
    def forward(self, img):
        return randomly_cut(img, self.size, self.padding, self.pad_if_needed)

class RandomResizedCrop(_Transform):
    def __init__(self, size, *args, **kwargs):
        self.size = pair(size)
    @staticmethod
    def get_params(img, scale, ratio):
        return unknown_size(), unknown_size(), unknown_size(), unknown_size()
    def forward(self, img):
        return sized(img, *pair(self.size))

class FiveCrop(_Transform):
    def __init__(self, size):
        self.size = pair(size)
    def forward(self, img):
        return _functional.five_crop(img, self.size)

class TenCrop(_Transform):
    def __init__(self, size, vertical_flip=False):
        self.size = pair(size)
    def forward(self, img):
        return _functional.ten_crop(img, self.size)

class RandomRotation(_Transform):
    def __init__(self, degrees, interpolation=None, expand=False, center=None, fill=0):
        self.expand = expand
    def forward(self, img):
        return _functional.rotate(img, 0, expand=self.expand)

class Grayscale(_Transform):
    def __init__(self, num_output_channels=1):
        self.num_output_channels = num_output_channels
    def forward(self, img):
        return _functional.rgb_to_grayscale(img, self.num_output_channels)

class _SameShape(_Transform):
    def forward(self, img):
        return alike(img)

class RandomHorizontalFlip(_SameShape): ...
class RandomVerticalFlip(_SameShape): ...
class RandomPerspective(_SameShape): ...
class RandomAffine(_SameShape): ...
class ColorJitter(_SameShape): ...
class RandomGrayscale(_SameShape): ...
class RandomErasing(_SameShape): ...
class GaussianBlur(_SameShape): ...
class RandomInvert(_SameShape): ...
class RandomPosterize(_SameShape): ...
class RandomSolarize(_SameShape): ...
class RandomAdjustSharpness(_SameShape): ...
class RandomAutocontrast(_SameShape): ...
class RandomEqualize(_SameShape): ...
class ElasticTransform(_SameShape): ...
class AutoAugment(_SameShape): ...
class RandAugment(_SameShape): ...
class TrivialAugmentWide(_SameShape): ...
class AugMix(_SameShape): ...
class LinearTransformation(_SameShape): ...
