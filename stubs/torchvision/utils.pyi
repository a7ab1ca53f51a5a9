import torch
from _checker import is_constant, surely, unknown
from PIL.Image import Image

def make_grid(tensor, nrow=8, padding=2, normalize=False, value_range=None, scale_each=False, pad_value=0.0):
    images = torch.stack(tensor) if surely(isinstance(tensor, list)) else tensor
    if not surely(isinstance(images, torch.Tensor)) or not surely(images.ndim in (2, 3, 4)):
        return unknown("a grid of images that are not known")
    count, channels, height, width = (1, 1, *images.shape)[-4:]
    channels = 3 if surely(channels == 1) else channels if surely(channels > 1) else unknown()
    if surely(count == 1):
        return images.new_empty((channels, height, width))
    if not is_constant(count) or not is_constant(nrow) or count == 0:
        return images.new_empty((channels, unknown(), unknown()))
    columns = min(nrow, count)
    return images.new_empty((channels, -(-count // columns) * (height + padding) + padding, columns * (width + padding) + padding))

def save_image(tensor, fp, format=None, **kwargs):
    Image().save(fp)
