import argparse

import torch
from _attribute_dicts import AttributeDict
from _checker import (
    constructor_arguments,
    is_known,
    moved_batch,
    summarised,
    surely,
    unknown,
    unknown_int,
    unknown_size,
)
from lightning.pytorch import core
from lightning.pytorch.loggers import Logger
from torch import nn
from torch.utils.data import DataLoader

# The names of the modules that this one stands for.
datamodule = core
lightning = core
mixins = core
module = core

def _nothing(*args, **kwargs) -> None: ...
def _inert(*args, **kwargs):
    """An unknown whose methods, like a logger's, leave their arguments as they are."""
    return Logger()

def _some_loggers(self):
    return summarised(_inert(), unknown_size())

def _not_known(*args, **kwargs):
    return unknown("a value that Lightning gives at run time")

def _some_number(self):
    return unknown_int()

def _some_device(self):
    return torch.device(unknown("the device that Lightning chooses"))

class _Hooks:
    """Those that modules and callbacks share."""
    setup = teardown = on_fit_start = on_fit_end = on_save_checkpoint = on_load_checkpoint = _nothing
    on_train_start = on_train_epoch_start = on_train_batch_start = on_train_batch_end = on_train_epoch_end = on_train_end = _nothing
    on_validation_start = on_validation_epoch_start = on_validation_batch_start = _nothing
    on_validation_batch_end = on_validation_epoch_end = on_validation_end = _nothing
    on_test_start = on_test_epoch_start = on_test_batch_start = on_test_batch_end = on_test_epoch_end = on_test_end = _nothing
    on_predict_start = on_predict_epoch_start = on_predict_batch_start = on_predict_batch_end = on_predict_epoch_end = on_predict_end = _nothing
    on_before_zero_grad = on_before_backward = on_after_backward = on_before_optimizer_step = _nothing
    on_epoch_start = on_epoch_end = on_pretrain_routine_start = on_pretrain_routine_end = _nothing

class HyperparametersMixin:
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.hparams = AttributeDict()
    def save_hyperparameters(self, *args, ignore=None, frame=None, logger=True):
        if "hparams" not in vars(self):
            self.hparams = AttributeDict()
        if len(args) == 1 and surely(not args[0]):
            return
        whole = [one for one in args if not surely(isinstance(one, str))]
        if len(whole) != 1:
            given = constructor_arguments(self) if frame is None else unknown("the arguments of a constructor")
            given = {name: given[name] for name in args} if args else given
            self.hparams.update(given)
            # Keywords that are not known cannot be those that have a parameter of their own.
            self.hparams.update({name: value for name, value in given.items() if is_known(name)})
        elif not is_known(whole[0]) or not surely(isinstance(whole[0], (dict, argparse.Namespace))):
            self.hparams = whole[0]
        else:
            self.hparams.update(whole[0] if isinstance(whole[0], dict) else vars(whole[0]))
        for name in [ignore] if isinstance(ignore, str) else ignore or ():
            self.hparams.pop(name, None)
    hparams_initial = property(_not_known)

class _DataHooks(HyperparametersMixin):
    prepare_data = setup = teardown = _nothing
    train_dataloader = val_dataloader = test_dataloader = predict_dataloader = _not_known
    prepare_data_per_node = True
    trainer = property(_not_known)
    def on_before_batch_transfer(self, batch, dataloader_idx=0):
        return batch
    def transfer_batch_to_device(self, batch, device, dataloader_idx=0):
        return moved_batch(batch, False)
    def on_after_batch_transfer(self, batch, dataloader_idx=0):
        return batch
    @classmethod
    def load_from_checkpoint(cls, checkpoint_path, map_location=None, hparams_file=None, strict=None, weights_only=None, **kwargs):
        loaded = cls(**{**unknown("what a checkpoint holds"), **kwargs})
        if surely(isinstance(loaded, LightningModule)):
            loaded.on_load_checkpoint(unknown("what a checkpoint holds"))
            loaded.to(_some_device(loaded))
        return loaded

class LightningDataModule(_DataHooks):
    state_dict = _not_known
    load_state_dict = on_exception = _nothing
    @classmethod
    def from_datasets(cls, train_dataset=None, val_dataset=None, test_dataset=None, predict_dataset=None, batch_size=1, num_workers=0, **kwargs):
        def loaders(data):
            if surely(isinstance(data, dict)):
                return {name: loaders(one) for name, one in data.items()}
            return [loaders(one) for one in data] if surely(isinstance(data, (list, tuple))) else DataLoader(data, batch_size)
        made = cls(**kwargs) if cls is LightningDataModule else unknown("a data module that is not followed")
        for name, data in (("train", train_dataset), ("val", val_dataset), ("test", test_dataset), ("predict", predict_dataset)):
            if data is not None:
                setattr(made, f"{name}_dataloader", lambda data=data: loaders(data))
        return made

class LightningModule(_DataHooks, _Hooks, nn.Module):
    automatic_optimization = strict_loading = True
    example_input_array = None
    _is_attached = False
    device = property(_some_device)
    current_epoch = global_step = global_rank = local_rank = property(_some_number)
    logger, loggers = property(_inert), property(_some_loggers)
    dtype = on_gpu = fabric = property(_not_known)
    configure_model = configure_sharded_model = configure_callbacks = configure_optimizers = configure_gradient_clipping = _nothing
    training_step = validation_step = test_step = _nothing
    print = toggle_optimizer = untoggle_optimizer = clip_gradients = to_onnx = _nothing
    optimizer_step = optimizer_zero_grad = lr_scheduler_step = on_validation_model_zero_grad = _nothing
    optimizers = lr_schedulers = toggled_optimizer = all_gather = to_torchscript = _not_known
    def log(self, name, value, *args, **kwargs):
        if surely(self._is_attached) and surely(isinstance(value, torch.Tensor)):
            assert value.numel() == 1, f"takes one number, but gets {value}"
    def log_dict(self, dictionary, *args, **kwargs):
        for name, value in dictionary.items() if surely(isinstance(dictionary, dict)) else ():
            self.log(name, value)
    def backward(self, loss, *args, **kwargs):
        loss.backward()
    def manual_backward(self, loss, *args, **kwargs):
        loss.backward(*args, **kwargs)
    def predict_step(self, batch, *args, **kwargs):
        return self(batch)
    def freeze(self):
        return self.eval()
    def unfreeze(self):
        return self.train()
    def on_validation_model_eval(self):
        self.eval()
    def on_validation_model_train(self):
        self.train()
    on_test_model_eval = on_predict_model_eval = on_validation_model_eval
    on_test_model_train = on_validation_model_train
