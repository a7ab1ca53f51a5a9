from enum import Enum

import torch
from _checker import surely, unknown, unknown_size
from PIL.Image import _made, _some_mode
from torchvision.transforms._images import (
    alike,
    channels_first,
    channels_of,
    cut,
    is_array,
    is_pil,
    is_tensor,
    normalized,
    padded_sides,
    pair,
    resized_sides,
    sides_of,
    sized,
    with_channels,
)

__hides_source__ = True

class InterpolationMode(Enum):
    NEAREST = "nearest"
    NEAREST_EXACT = "nearest-exact"
    BILINEAR = "bilinear"
    BICUBIC = "bicubic"
    BOX = "box"
    HAMMING = "hamming"
    LANCZOS = "lanczos"

def get_dimensions(img):
    return [channels_of(img), *sides_of(img)]
def get_image_size(img):
    return list(sides_of(img)[::-1])
def get_image_num_channels(img):
    return channels_of(img)

def to_tensor(pic):
    assert not is_tensor(pic), f"makes a tensor of a PIL image or an array, but gets {pic}"
    if is_pil(pic) and pic._has_mode():
        wide = {"I": torch.int32, "I;16": torch.int16, "F": torch.float32}
        return channels_first(pic, wide.get(pic.mode, torch.get_default_dtype()))
    tensor = channels_first(pic, None)
    if surely(tensor.dtype == torch.uint8):
        return tensor.to(torch.get_default_dtype())
    return tensor if surely(tensor.dtype != torch.uint8) else tensor.to(dtype=unknown())
def pil_to_tensor(pic):
    assert not is_tensor(pic) and not is_array(pic), f"makes a tensor of a PIL image, but gets {pic}"
    return channels_first(pic, None)
def convert_image_dtype(image, dtype=torch.float32):
    assert not is_pil(image), "takes a tensor, but gets a PIL image"
    return image.to(dtype=dtype) if is_tensor(image) else unknown("an image of unknown kind")
def to_pil_image(pic, mode=None):
    assert not is_pil(pic), "takes a tensor or an array, but gets a PIL image"
    if not is_tensor(pic) and not is_array(pic):
        return _made(_some_mode() if mode is None else mode, *sides_of(pic)[::-1])
    assert not surely(pic.ndim not in (2, 3)), f"takes one image, of 2 or 3 axes, but gets {pic}"
    if surely(pic.ndim == 2):
        channels, height, width = 1, *pic.shape
    elif surely(pic.ndim == 3):
        channels, height, width = pic.shape if is_tensor(pic) else (pic.shape[2], *pic.shape[:2])
    else:
        channels, height, width = unknown_size(), None, None
    assert channels <= 4, f"takes up to 4 channels, on the {'first' if is_tensor(pic) else 'last'} axis, but gets {pic}"
    if mode is None:
        dtype = (pic if is_tensor(pic) else torch.from_numpy(pic)).dtype
        grey = "L" if surely(dtype != torch.int16) and surely(dtype != torch.int32) else _some_mode()
        mode = grey if surely(channels == 1) else "LA" if surely(channels == 2) else "RGB" if surely(channels == 3) else "RGBA" if surely(channels == 4) else _some_mode()
    return _made(mode, width, height)
def normalize(tensor, mean, std, inplace=False):
    return normalized(tensor, mean, std)

def resize(img, size, interpolation=None, max_size=None, antialias=True):
    return sized(img, *resized_sides(img, size, max_size))
def pad(img, padding, fill=0, padding_mode="constant"):
    return sized(img, *padded_sides(img, padding))
def crop(img, top, left, height, width):
    return sized(img, height, width)
def center_crop(img, output_size):
    return sized(img, *pair(output_size))
def resized_crop(img, top, left, height, width, size, interpolation=None, antialias=True):
    return resize(sized(img, height, width), size)
def five_crop(img, size):
    part = cut(img, sides_of(img), size)
    return tuple(alike(part) for _ in range(5))
def ten_crop(img, size, vertical_flip=False):
    part = cut(img, sides_of(img), size)
    return tuple(alike(part) for _ in range(10))
def rotate(img, angle, interpolation=None, expand=False, center=None, fill=None):
    return alike(img) if surely(not expand) else sized(img, None, None)
def rgb_to_grayscale(img, num_output_channels=1):
    if is_tensor(img) and not surely(num_output_channels == 1):
        return alike(img) if surely(num_output_channels == 3) else with_channels(img, unknown_size())
    return with_channels(img, num_output_channels)
to_grayscale = rgb_to_grayscale

def _same_shape(img, *args, **kwargs):
    return alike(img)
hflip = _same_shape
vflip = _same_shape
affine = _same_shape
perspective = _same_shape
elastic_transform = _same_shape
erase = _same_shape
gaussian_blur = _same_shape
adjust_brightness = _same_shape
adjust_contrast = _same_shape
adjust_saturation = _same_shape
adjust_hue = _same_shape
adjust_gamma = _same_shape
adjust_sharpness = _same_shape
autocontrast = _same_shape
equalize = _same_shape
invert = _same_shape
posterize = _same_shape
solarize = _same_shape
