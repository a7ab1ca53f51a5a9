from ._reading import *
from ._tables import *

__hides_source__ = True
