from ._in_files import *
from ._in_memory import *
from .folder import DatasetFolder as DatasetFolder
from .folder import ImageFolder as ImageFolder
from .vision import VisionDataset as VisionDataset

__hides_source__ = True
