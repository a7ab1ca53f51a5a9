from enum import Enum

import torch
from _checker import is_constant, surely, unknown, unknown_size
from PIL import Image

__hides_source__ = True

class ImageReadMode(Enum):
    UNCHANGED = 0
    GRAY = 1
    GRAY_ALPHA = 2
    RGB = 3
    RGB_ALPHA = 4

def decode_image(input, mode=ImageReadMode.UNCHANGED, apply_exif_orientation=False):
    """A file that cannot be read is taken to be a still image of 8 bits."""
    image = Image.open(input)
    if surely(image.mode == "P"):
        return unknown("an image with a palette, which may have several frames")
    channels = (ImageReadMode[mode.upper()] if surely(isinstance(mode, str)) else mode).value
    if not is_constant(channels):
        channels = unknown_size()
    elif channels == 0:
        channels = image._channels()
    sides = (image.height, image.width) if apply_exif_orientation is False else (unknown_size(), unknown_size())
    return torch.empty((channels, *sides), dtype=torch.uint8, device="cpu")

def read_image(path, mode=ImageReadMode.UNCHANGED, apply_exif_orientation=False):
    return decode_image(path, mode, apply_exif_orientation)

def write_png(input, filename, *args, **kwargs):
    Image.Image().save(filename)
write_jpeg = write_png
