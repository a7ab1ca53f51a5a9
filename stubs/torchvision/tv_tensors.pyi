"""These are plain tensors with a mark, which tells a transform of several inputs what to do with each."""

import torch
from _checker import marked, surely, unknown
from torchvision.transforms._images import channels_first, is_pil

__hides_source__ = True

def _as_tensor(data, dtype, device):
    tensor = channels_first(data, None) if is_pil(data) else torch.as_tensor(data)
    return torch.empty_like(tensor, dtype=dtype, device=device)

def Image(data, *, dtype=None, device=None, requires_grad=None):
    tensor = _as_tensor(data, dtype, device)
    if surely(tensor.ndim > 2):
        return marked(tensor, "image")
    return marked(tensor[None], "image") if surely(tensor.ndim == 2) else unknown("an image that is not known")

def Video(data, *, dtype=None, device=None, requires_grad=None):
    return marked(_as_tensor(data, dtype, device), "image")

def Mask(data, *, dtype=None, device=None, requires_grad=None):
    return marked(_as_tensor(data, dtype, device), "mask")
