from ._in_memory import *
from .vision import VisionDataset as VisionDataset

__hides_source__ = True
