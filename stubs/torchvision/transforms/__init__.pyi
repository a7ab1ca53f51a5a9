from .transforms import *

__hides_source__ = True
