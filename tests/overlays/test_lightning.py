import importlib.util

import pytest

from tests.overlays.real_runs import agree

if not importlib.util.find_spec("lightning"):  # Importing it takes seconds.
    pytest.skip("lightning is not installed", allow_module_level=True)

START = """
import argparse, torch
import lightning as L
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

QUIET = dict(accelerator="cpu", logger=False, enable_checkpointing=False, enable_progress_bar=False)

def loader(count, width, batch_size):
    return DataLoader(TensorDataset(torch.ones(count, width)), batch_size=batch_size)
"""

STAGES = [
    f"on_{loop}_{moment}"
    for loop in ("train", "validation", "test", "predict")
    for moment in ("start", "epoch_start", "batch_start", "batch_end", "epoch_end", "end")
]
SHARED = [
    "setup",
    "teardown",
    "on_fit_start",
    "on_fit_end",
    "on_before_backward",
    "on_after_backward",
    *STAGES,
]


def noting(names):
    """Each hook makes a tensor whose size is its place in the order of all calls."""
    return "".join(
        f"    def {name}(self, *args, **kwargs):\n        x = torch.ones(note())\n" for name in names
    )


ORDER = f"""
calls = []
def note():
    calls.append(None)
    return len(calls)

class Watcher(L.Callback):
{noting(SHARED)}
class Data(L.LightningDataModule):
{noting(["prepare_data", "setup", "teardown"])}
    def train_dataloader(self):
        return loader(2, 3, 2)
    val_dataloader = test_dataloader = predict_dataloader = train_dataloader
    def on_before_batch_transfer(self, batch, dataloader_idx):
        return batch[0].repeat(1, 2)

class Net(L.LightningModule):
{noting([*SHARED, "prepare_data"])}
    def configure_model(self):
        self.fc = nn.Linear(7, note())
    def on_after_batch_transfer(self, batch, dataloader_idx):
        return nn.functional.pad(batch, (0, 1))
    def forward(self, x):
        y = self.fc(x).repeat(1 + self.training, 1)
        return y
    def training_step(self, batch):
        return self(batch).sum()
    def validation_step(self, batch, batch_idx):
        y = self(batch)
    test_step = validation_step
    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())

trainer, net = L.Trainer(max_epochs=1, num_sanity_val_steps=0, callbacks=[Watcher()], **QUIET), Net()
trainer.fit(net, Data())
x = torch.ones(1 + net.training, note())
trainer.test(net, datamodule=Data())
y = trainer.predict(net, datamodule=Data())[0]
"""

HYPERPARAMETERS = """
class Base(L.LightningModule):
    def __init__(self, width, depth=2, **others):
        super().__init__()
        depth = depth + 1
        self.save_hyperparameters(ignore="hidden")

class Heir(Base):
    def __init__(self, width, side=5):
        super().__init__(2 * width, hidden=1, extra=6)

class Named(L.LightningDataModule):
    def __init__(self, a, b):
        super().__init__()
        self.save_hyperparameters("a")

class Whole(L.LightningModule):
    def __init__(self, settings):
        super().__init__()
        self.save_hyperparameters(settings)

h = Heir(4).hparams
x = torch.ones(h.width, h.depth, h.side, h["extra"], h.get("hidden", 7), len(h))
x = torch.ones(len(Named(2, 3).hparams), Named(2, 3).hparams.a)
x = torch.ones(Whole({"a": 2}).hparams.a, Whole(argparse.Namespace(b=3)).hparams.b)
"""

LOADERS = """
class Net(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.fc, self.automatic_optimization, self.seen = nn.Linear(3, 2), False, []
    def training_step(self, batch, batch_idx):
        a = self.fc(batch["a"][0])
        b = batch["b"][0]
        first, second = self.optimizers()
        self.manual_backward(a.sum())
        first.step()
    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        if dataloader_idx == 0:
            x = self.fc(batch[0])
        else:
            z = batch[0].t()
    def predict_step(self, batch):
        return self.fc(batch[0])
    def configure_optimizers(self):
        return [torch.optim.SGD(self.parameters()), torch.optim.SGD(self.parameters())]

trainer = L.Trainer(max_epochs=2, **QUIET)
trainer.fit(Net(), {"a": loader(4, 3, 2), "b": loader(8, 5, 4)}, [loader(4, 3, 4), loader(6, 7, 3)])
y = torch.cat(trainer.predict(Net(), loader(10, 3, 4)))

fabric = L.Fabric(accelerator="cpu")
net = nn.Linear(3, 2)
net, optimizer = fabric.setup(net, torch.optim.SGD(net.parameters()))
for (rows,) in fabric.setup_dataloaders(loader(4, 3, 2)):
    y = net(rows)
    fabric.backward(y.sum())
"""


@pytest.mark.sweep
@pytest.mark.parametrize("program", [ORDER, HYPERPARAMETERS, LOADERS], ids=["order", "hparams", "loaders"])
def test_a_trainer_gives_the_shapes_that_lightning_does(program, tmp_path):
    agree(START + program, tmp_path)
