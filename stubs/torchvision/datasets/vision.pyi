from _checker import is_constant, summarised, surely, unknown, unknown_size
from torch.utils.data import Dataset

__hides_source__ = True

class StandardTransform:
    def __init__(self, transform=None, target_transform=None):
        self.transform, self.target_transform = transform, target_transform
    def __call__(self, input, target):
        return _transformed(self, input, target)

def _transformed(owner, image, target):
    image = image if owner.transform is None else owner.transform(image)
    return image, target if owner.target_transform is None else owner.target_transform(target)

class VisionDataset(Dataset):
    def __init__(self, root=None, transforms=None, transform=None, target_transform=None):
        self.root, self.transform, self.target_transform = root, transform, target_transform
        is_separate = transform is not None or target_transform is not None
        self.transforms = StandardTransform(transform, target_transform) if is_separate else transforms

class _Described(VisionDataset):
    def __getattr__(self, name):
        return unknown(f"no rule for a dataset's `{name}`")

def _for(key, table):
    return table[key] if is_constant(key) and key in table else unknown_size()

def _either(flag, if_true, if_false):
    return if_true if surely(flag) else if_false if surely(not flag) else unknown_size()

def _names(count):
    return summarised(unknown("the name of a class"), count)
