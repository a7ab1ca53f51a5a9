from lightning.pytorch.callbacks import Callback as Callback
from lightning.pytorch.core import LightningDataModule as LightningDataModule
from lightning.pytorch.core import LightningModule as LightningModule
from lightning.pytorch.trainer import Trainer as Trainer
