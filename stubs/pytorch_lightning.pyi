from lightning.pytorch import *
from lightning.pytorch import callbacks as callbacks
from lightning.pytorch import core as core
from lightning.pytorch import trainer as trainer
from lightning.pytorch import utilities as utilities

__hides_source__ = True
