from .image import *

__hides_source__ = True
