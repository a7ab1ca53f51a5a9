from _attribute_dicts import AttributeDict as AttributeDict
from _checker import moved_batch, unknown

class CombinedLoader:
    def __init__(self, iterables, mode="min_size"):
        self.iterables, self.mode = iterables, mode
    def __iter__(self):
        return unknown("the batches of a CombinedLoader")
    def __getattr__(self, name):
        return unknown("a part of a CombinedLoader")

def rank_zero_only(fn, default=None):
    return fn

def move_data_to_device(batch, device):
    return moved_batch(batch, False)
