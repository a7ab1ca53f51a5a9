import torch
from torchvision.transforms import functional as F
from torchvision.transforms._images import is_pil
from torchvision.transforms.functional import InterpolationMode as InterpolationMode

__hides_source__ = True

def _as_floats(img):
    """What is not known may be a batch, so it stays unknown."""
    return F.convert_image_dtype(F.pil_to_tensor(img) if is_pil(img) else img)

class ObjectDetection(torch.nn.Module):
    def forward(self, img):
        return _as_floats(img)

class SemanticSegmentation(torch.nn.Module):
    def __init__(self, *, resize_size, mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225), interpolation=InterpolationMode.BILINEAR, antialias=True):
        self.resize_size = None if resize_size is None else [resize_size]
        self.mean, self.std, self.interpolation, self.antialias = list(mean), list(std), interpolation, antialias
    def forward(self, img):
        return F.normalize(_as_floats(img if self.resize_size is None else F.resize(img, self.resize_size)), self.mean, self.std)

class ImageClassification(SemanticSegmentation):
    def __init__(self, *, crop_size, resize_size=256, **kwargs):
        super().__init__(resize_size=resize_size, **kwargs)
        self.crop_size = [crop_size]
    def forward(self, img):
        return F.center_crop(super().forward(img), self.crop_size)
