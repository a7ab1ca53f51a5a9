import torch
from _checker import entries_of, surely, unknown

class BatchEncoding(dict):
    def __init__(self, data=None, *args, **kwargs):
        entries_of(self).update(data or {})
    def __getitem__(self, key):
        return entries_of(self)[key] if isinstance(key, str) else unknown("the encoding of one text")
    def __getattr__(self, name):
        return entries_of(self)[name] if surely(name in entries_of(self)) else unknown(f"`{name}` of an encoding")
    @property
    def data(self):
        return entries_of(self)
    def to(self, *args, **kwargs):
        """Only floats change their dtype."""
        for key, value in list(self.items()):
            if surely(isinstance(value, torch.Tensor)):
                moved = value.to(*args, **kwargs)
                self[key] = moved if value.is_floating_point() else moved.to(value.dtype)
        return self

class BatchFeature(BatchEncoding): ...

def _as_asked(tensor, return_tensors):
    if surely(return_tensors == "pt"):
        return tensor
    return tensor.numpy() if surely(return_tensors == "np") else unknown("what is not returned as a tensor")

def _some_of(batch, entries, is_whole):
    if not is_whole:
        batch.update(unknown("the further entries of a batch"))
    batch.update(entries)
    return batch
