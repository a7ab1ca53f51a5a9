"""What transforms do to an image of any kind: PIL's, a tensor, or one that is not known."""

import numpy as np
import torch
from _checker import is_known, noted_sides, surely, unknown, unknown_size, with_sides
from PIL.Image import Image, _made, _side

def is_pil(image):
    return surely(isinstance(image, Image))
def is_tensor(image):
    return surely(isinstance(image, torch.Tensor))
def is_array(image):
    return surely(isinstance(image, np.ndarray))

def pair(size):
    if surely(isinstance(size, int)):
        return size, size
    if surely(isinstance(size, float)):
        return int(size), int(size)
    if is_known(size) and size is not None and surely(len(size) in (1, 2)):
        return _side(size[0]), _side(size[-1])
    return unknown_size(), unknown_size()

def sides_of(image):
    if is_pil(image):
        return _side(image.height), _side(image.width)
    if is_tensor(image) and not surely(image.ndim < 2):
        return image.shape[-2], image.shape[-1]
    return noted_sides(image) or (unknown_size(), unknown_size())

def channels_of(image):
    if is_pil(image):
        return image._channels()
    if is_tensor(image) and surely(image.ndim == 2):
        return 1
    return image.shape[-3] if is_tensor(image) and surely(image.ndim > 2) else unknown_size()

def sized(image, height, width):
    if is_pil(image):
        return image if surely(image.height == height) and surely(image.width == width) else _made(image.mode, width, height)
    if is_tensor(image):
        assert not surely(image.ndim < 2), f"takes an image, but gets {image}"
        return image.new_empty((*image.shape[:-2], _side(height), _side(width)))
    assert not is_array(image), f"transforms a PIL image or a tensor, but gets {image}"
    return with_sides(image, (_side(height), _side(width)))

def alike(image):
    """An image whose pixels alone differ."""
    return torch.empty_like(image) if is_tensor(image) else image

def resized_sides(image, size, max_size=None):
    if is_known(size) and size is not None and not surely(isinstance(size, int)) and surely(len(size) == 2):
        return pair(size)
    height, width = sides_of(image)
    is_wide = surely(height <= width)
    if not is_known(max_size) or not (is_wide or surely(width <= height)):
        return unknown_size(), unknown_size()
    short, long = (height, width) if is_wide else (width, height)
    if size is None:
        short, long = max_size * short // long, max_size
    else:
        wanted = pair(size)[0]
        short, long = wanted, wanted if surely(short == long) else wanted * long // short
        if max_size is not None and not surely(long <= max_size):
            short, long = (max_size * short // long, max_size) if surely(long > max_size) else (unknown_size(), unknown_size())
    return (short, long) if is_wide else (long, short)

def padded_sides(image, padding):
    height, width = sides_of(image)
    if is_known(padding) and not surely(isinstance(padding, (int, float))) and surely(len(padding) == 4):
        return height + padding[1] + padding[3], width + padding[0] + padding[2]
    across, down = pair(padding)
    return height + 2 * down, width + 2 * across

def cut(image, sides, size):
    """A part that must lie within an image of these sides."""
    (height, width), (rows, columns) = sides, pair(size)
    assert rows <= height, f"cuts {rows}x{columns} out of an image of {height}x{width}"
    assert columns <= width, f"cuts {rows}x{columns} out of an image of {height}x{width}"
    return sized(image, rows, columns)

def randomly_cut(image, size, padding, pad_if_needed):
    if pad_if_needed is not False:
        return sized(image, *pair(size))
    return cut(image, sides_of(image) if padding is None else padded_sides(image, padding), size)

def with_channels(image, count):
    if is_pil(image):
        return image.convert("L" if surely(count == 1) else "RGB" if surely(count == 3) else unknown())
    if is_tensor(image) and surely(image.ndim > 2):
        return image.new_empty((*image.shape[:-3], count, *image.shape[-2:]))
    return with_sides(image, sides_of(image))

def channels_first(image, dtype):
    """The tensor for an array or a PIL image. Without a dtype, it has theirs."""
    if is_array(image):
        assert not surely(image.ndim not in (2, 3)), f"takes an array [height, width] or [height, width, channels], but gets {image}"
        if surely(image.ndim == 2):
            return torch.from_numpy(image[None])
        if surely(image.ndim == 3):
            return torch.from_numpy(image.transpose(2, 0, 1))
        return torch.empty((unknown_size(), unknown_size(), unknown_size()), dtype=unknown(), device="cpu")
    if dtype is None:
        dtype = torch.from_numpy(image.__array__()).dtype if is_pil(image) else unknown()
    return torch.empty((channels_of(image), *sides_of(image)), dtype=dtype, device="cpu")

def per_channel(values):
    """How many channels a mean or a deviation is for."""
    if surely(isinstance(values, (int, float))):
        return 1
    shape = torch.as_tensor(values).shape
    return 1 if surely(len(shape) == 0) else shape[0] if surely(len(shape) == 1) else unknown_size()

def normalized(image, mean, std, may_spread=False):
    """With `may_spread`, one channel becomes as many as there are means."""
    assert not is_pil(image), "normalizes tensors, but gets a PIL image"
    if not is_tensor(image):
        return with_sides(image, sides_of(image))
    assert not surely(image.ndim < 3), f"normalizes [..., channels, height, width], but gets {image}"
    assert not surely(not image.is_floating_point()), f"normalizes floats, but gets {image.dtype}"
    channels = image.shape[-3]
    for count in (per_channel(mean), per_channel(std)):
        if surely(count > 1):
            if not (may_spread and not surely(channels > 1)):
                assert channels == count, f"normalizes {count} channels, but gets {image}"
            channels = count
        elif may_spread and not surely(count == 1) and not surely(channels > 1):
            channels = unknown_size()
        may_spread = may_spread and not surely(count == 1)
    return image.new_empty((*image.shape[:-3], channels, *image.shape[-2:]))
