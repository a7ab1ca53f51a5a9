from _checker import class_folders, each_below, replaces, summarised, unknown, unknown_size
from PIL import Image
from torchvision.datasets.vision import VisionDataset as VisionDataset
from torchvision.datasets.vision import _Described, _names, _transformed

__hides_source__ = True

IMG_EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")

def pil_loader(path):
    return Image.open(path).convert("RGB")
default_loader = pil_loader

def find_classes(directory):
    names = class_folders(directory)[0]
    if names is None:
        return _names(unknown_size()), unknown("the classes of a folder that is not in the project")
    return names, {name: position for position, name in enumerate(names)}

class DatasetFolder(_Described):
    def __init__(self, root, loader, extensions=None, transform=None, target_transform=None, is_valid_file=None, allow_empty=False):
        super().__init__(root, transform=transform, target_transform=target_transform)
        self.loader, self.extensions = loader, extensions
        self.classes, self.class_to_idx = self.find_classes(root)
        count = None if replaces(self, ("find_classes", "make_dataset")) else class_folders(root, extensions)[1]
        if count is None:
            self._list_samples(unknown_size(), unknown_size())
        else:
            self._list_samples(count, len(self.classes))
    def _list_samples(self, count, classes):
        self.samples = self.imgs = summarised((unknown("one of a dataset's files"), each_below(classes)), count)
        self.targets = summarised(each_below(classes), count)
    def find_classes(self, directory):
        return find_classes(directory)
    def __len__(self):
        return len(self.samples)
    def __getitem__(self, index):
        path, target = self.samples[index]
        return _transformed(self, self.loader(path), target)

class ImageFolder(DatasetFolder):
    def __init__(self, root, transform=None, target_transform=None, loader=default_loader, is_valid_file=None, allow_empty=False):
        super().__init__(root, loader, IMG_EXTENSIONS if is_valid_file is None else None, transform, target_transform)
