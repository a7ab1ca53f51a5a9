import torch
from _checker import surely, unknown
from torchvision import tv_tensors
from torchvision.transforms._images import (
    channels_first,
    channels_of,
    is_array,
    is_tensor,
    normalized,
    sides_of,
    with_channels,
)
from torchvision.transforms.functional import *
from torchvision.transforms.functional import _same_shape

__hides_source__ = True

def to_image(inpt):
    return tv_tensors.Image(channels_first(inpt, None) if is_array(inpt) else inpt)
def to_dtype(inpt, dtype=torch.float32, scale=False):
    return convert_image_dtype(inpt, dtype)
def normalize(inpt, mean, std, inplace=False):
    return normalized(inpt, mean, std, may_spread=inplace is not True)
def get_size(inpt):
    return list(sides_of(inpt))
def get_num_channels(inpt):
    return channels_of(inpt)
def rgb_to_grayscale(inpt, num_output_channels=1):
    return with_channels(inpt, num_output_channels)
to_grayscale = rgb_to_grayscale
def grayscale_to_rgb(inpt):
    if not is_tensor(inpt) or surely(channels_of(inpt) < 3):
        return with_channels(inpt, 3)
    return inpt if surely(channels_of(inpt) >= 3) else with_channels(inpt, unknown())

horizontal_flip = _same_shape
vertical_flip = _same_shape
elastic = _same_shape
gaussian_noise = _same_shape
jpeg = _same_shape
permute_channels = _same_shape
