from _attribute_dicts import AttributeDict as AttributeDict
from _checker import moved_batch, unknown
from lightning.pytorch import utilities
from lightning_utilities.core.rank_zero import rank_zero_only as rank_zero_only

# The names of the modules that this one stands for.
combined_loader = utilities
distributed = utilities
parsing = utilities
rank_zero = utilities

class CombinedLoader:
    def __init__(self, iterables, mode="min_size"):
        self.iterables, self.mode = iterables, mode
    def __iter__(self):
        return unknown("the batches of a CombinedLoader")
    def __getattr__(self, name):
        return unknown("a part of a CombinedLoader")

def move_data_to_device(batch, device):
    return moved_batch(batch, False)
