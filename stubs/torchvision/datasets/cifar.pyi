from torchvision.datasets import *

__hides_source__ = True
