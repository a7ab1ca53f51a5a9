"""A transform takes any nest of tuples, lists and dicts, and treats each leaf by its kind."""

import torch
from _checker import is_known, mark_of, marked, replaces, surely, unknown
from torchvision.transforms._images import is_array, is_pil, is_tensor

def _leaves(sample):
    if surely(isinstance(sample, dict)):
        sample = list(sample.values())
    return [leaf for part in sample for leaf in _leaves(part)] if surely(isinstance(sample, (tuple, list))) else [sample]

def _mapped(sample, change):
    if surely(type(sample) is dict):
        return {key: _mapped(part, change) for key, part in sample.items()}
    if surely(type(sample) in (tuple, list)):
        return type(sample)([_mapped(part, change) for part in sample])
    return unknown("a nest of images") if surely(isinstance(sample, (dict, tuple, list))) else change(sample)

def _is_no_image(leaf):
    return surely(leaf.ndim < 2) if is_tensor(leaf) else is_known(leaf) and not is_pil(leaf)

def _kind(leaf, leaves):
    """Of several plain tensors only the first counts as an image. But a mark may have been lost in a join."""
    if not is_tensor(leaf):
        return "pil" if is_pil(leaf) else "array" if is_array(leaf) else "other" if is_known(leaf) else None
    if mark_of(leaf):
        return mark_of(leaf)
    if surely(leaf is leaves[0]):
        return "image" if surely(all(_is_no_image(other) for other in leaves[1:])) else None
    return "other" if _is_no_image(leaf) and (is_pil(leaves[0]) or is_tensor(leaves[0])) else None

class Transform(torch.nn.Module):
    _kinds = ("pil", "image", "mask")
    def make_params(self, flat_inputs):
        return {}
    def transform(self, inpt, params):
        return unknown("a transform that is not followed")
    def _call_kernel(self, functional, inpt, *args, **kwargs):
        return unknown("a transform of a mask") if mark_of(inpt) == "mask" else functional(inpt, *args, **kwargs)
    def forward(self, *inputs):
        sample = inputs if len(inputs) > 1 else inputs[0]
        if replaces(self, ("_transformed_types", "_needs_transform_list", "_transform")):
            return unknown("a transform that is not followed")
        leaves = _leaves(sample)
        params = self.make_params([leaf for leaf in leaves if _kind(leaf, leaves) in (*self._kinds, None)])
        def change(leaf):
            kind = _kind(leaf, leaves)
            if kind is None:
                return unknown("it is not known whether a transform takes this for an image")
            if kind not in self._kinds:
                return leaf
            changed = self.transform(leaf, params)
            return changed if replaces(self, ("transform",)) else marked(changed, mark_of(leaf))
        return _mapped(sample, change)
