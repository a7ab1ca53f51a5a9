from lightning.fabric import Fabric as Fabric
from lightning.pytorch import *

__hides_source__ = True
