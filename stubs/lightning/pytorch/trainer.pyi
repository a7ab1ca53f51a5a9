"""The loops of a Trainer, with the hooks in their real order. Hooks of version 1 are called where a program has them."""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
from _checker import (
    call_hook,
    forget,
    has_parameter,
    is_constant,
    is_known,
    keeping_modes,
    moved_batch,
    overrides,
    summarised,
    surely,
    unknown,
    unknown_int,
    unknown_size,
)
from lightning.pytorch import trainer as trainer
from lightning.pytorch.core import LightningDataModule, _inert, _nothing, _some_loggers, _some_number
from lightning.pytorch.utilities import CombinedLoader

# With any of these, an epoch is not simply each batch once.
_SHORTENING = ("fast_dev_run", "overfit_batches", "max_steps", "max_time", "val_check_interval")

def _is(value, kinds):
    return surely(isinstance(value, kinds))

def _listed(value):
    return [] if surely(value is None) else list(value) if _is(value, Sequence) or not is_known(value) else [value]

def _flattened(loaders):
    if _is(loaders, CombinedLoader):
        return _flattened(loaders.iterables)
    if not _is(loaders, (list, tuple, dict)):
        return [loaders]
    return [one for inner in (loaders.values() if _is(loaders, dict) else loaders) for one in _flattened(inner)]

def _first_batch(loaders):
    """Of several loaders, a batch from each."""
    if _is(loaders, CombinedLoader):
        return _first_batch(loaders.iterables)
    if _is(loaders, dict):
        return {name: _first_batch(one) for name, one in loaders.items()}
    return [_first_batch(one) for one in loaders] if _is(loaders, (list, tuple)) else next(iter(loaders))

def _count_optimizers(configured):
    if not is_known(configured) or not _is(configured, (list, tuple)):
        return 1 if _is(configured, dict) else unknown_int()
    return len(configured[0]) if len(configured) == 2 and _is(configured[0], list) else len(configured)

def _count_devices(options):
    """With no number of devices, a machine that has one is taken."""
    devices = options.get("devices", options.get("gpus"))
    if surely(devices is None or devices == "auto" or devices == 0):
        return 1
    return len(devices) if _is(devices, Sequence) else devices if _is(devices, int) and surely(devices > 0) else unknown_int()

def is_full_precision(precision):
    return surely(precision is None or precision in (32, "32", "32-true"))

class Trainer:
    current_epoch = global_step = global_rank = local_rank = node_rank = estimated_stepping_batches = property(_some_number)
    save_checkpoint = print = _nothing
    loggers = property(_some_loggers)
    datamodule = None
    def __init__(self, *args, **options):
        self._options = unknown("the settings of a Trainer") if args else options
        self.callbacks = _listed(self._options.get("callbacks"))
        self.num_devices = _count_devices(self._options)
        self.world_size = self.num_devices * self._options.get("num_nodes", 1)
        self._recasts = not is_full_precision(self._options.get("precision")) or not surely(not self._options.get("plugins"))
        self.sanity_checking = self.training = self.validating = self.testing = self.predicting = False
    @classmethod
    def from_argparse_args(cls, args, **options):
        return cls(**{**vars(args), **options})
    @classmethod
    def add_argparse_args(cls, parent_parser, **options):
        forget(parent_parser)
        return parent_parser
    def __getattr__(self, name):
        if name in ("max_epochs", "max_steps", "accumulate_grad_batches") and surely(self._options.get(name, -1) != -1):
            return self._options[name]
        if name == "tune":
            forget(self)
            return unknown("what the tuner does")
        return _inert()

    def fit(self, model, train_dataloaders=None, val_dataloaders=None, datamodule=None, ckpt_path=None, **others):
        loaders = {"train": others.get("train_dataloader", train_dataloaders), "val": val_dataloaders}
        self._run("fit", model, loaders, datamodule, ckpt_path, self._fit)
    def validate(self, model=None, dataloaders=None, ckpt_path=None, verbose=True, datamodule=None, **others):
        loaders = {"val": others.get("val_dataloaders", dataloaders)}
        self._run("validate", model, loaders, datamodule, ckpt_path, lambda: self._evaluate("validation", self._loaders("val")))
        return unknown("the metrics of a run")
    def test(self, model=None, dataloaders=None, ckpt_path=None, verbose=True, datamodule=None, **others):
        loaders = {"test": others.get("test_dataloaders", dataloaders)}
        self._run("test", model, loaders, datamodule, ckpt_path, lambda: self._evaluate("test", self._loaders("test")))
        return unknown("the metrics of a run")
    def predict(self, model=None, dataloaders=None, datamodule=None, return_predictions=None, ckpt_path=None, **others):
        return self._run("predict", model, {"predict": dataloaders}, datamodule, ckpt_path, lambda: self._evaluate("predict", self._loaders("predict")))

    def _run(self, stage, model, loaders, datamodule, ckpt_path, loop):
        model = self.lightning_module if surely(model is None) else model
        first = next(iter(loaders))
        if _is(loaders[first], LightningDataModule) or surely(is_known(loaders[first]) and hasattr(loaders[first], f"{first}_dataloader")):
            datamodule, loaders = loaders[first], {}
        if not is_known(model):
            forget((self, model, datamodule))
            return unknown("what a model that is not known predicts")
        self.model = self.lightning_module = model
        self._given = loaders
        model.trainer, model._is_attached = self, True
        if not surely(datamodule is None):
            self.datamodule, datamodule.trainer = datamodule, self
        self._source = datamodule
        self.callbacks += _listed(call_hook(model, "configure_callbacks"))
        call_hook(datamodule, "prepare_data")
        call_hook(model, "prepare_data")
        call_hook(self.datamodule, "setup", stage)
        self._announce("setup", stage)
        call_hook(model, "configure_sharded_model")
        call_hook(model, "configure_model")
        if not surely(ckpt_path is None):
            call_hook(model, "on_load_checkpoint", unknown("what a checkpoint holds"))
            call_hook(self.datamodule, "load_state_dict", unknown("what a checkpoint holds"))
        torch.nn.Module.to(model, unknown() if self._recasts else torch.device(unknown()))
        with torch.autocast("cuda") if self._recasts else nullcontext():
            result = loop()
        call_hook(self.datamodule, "teardown", stage)
        self._announce("teardown", stage)
        return result
    def _announce(self, hook, *args):
        for callback in self.callbacks:
            call_hook(callback, hook, self, self.model, *args)
        call_hook(self.model, hook, *args)
    def _loaders(self, kind):
        loaders, owner = self._given.get(kind), self.model if surely(self._source is None) else self._source
        if surely(self._options.get(f"limit_{kind}_batches") == 0):
            return None
        if surely(loaders is None) and overrides(owner, f"{kind}_dataloader"):
            loaders = call_hook(owner, f"{kind}_dataloader")
        setattr(self, "train_dataloader" if kind == "train" else f"{kind}_dataloaders", loaders)
        return loaders
    def _batches(self, kind, loaders):
        """Where an epoch is cut short or shared out, its batches are like the first, and their number is not known."""
        limits = [self._options.get(name) for name in (*_SHORTENING, f"limit_{kind}_batches")]
        is_whole = surely(self.world_size == 1 and not self.sanity_checking and all(one in (None, False, -1) for one in limits))
        if is_whole and not _is(loaders, (list, tuple, dict, CombinedLoader)):
            return enumerate(loaders)
        return summarised((unknown_int(), _first_batch(loaders)), unknown_size())
    def _transferred(self, batch, position):
        batch = moved_batch(batch, self._recasts)
        for hook, args in (("on_before_batch_transfer", ()), ("transfer_batch_to_device", (torch.device(unknown()),)), ("on_after_batch_transfer", ())):
            owner = self.datamodule if overrides(self.datamodule, hook) else self.model
            batch = call_hook(owner, hook, batch, *args, position)
        return batch
    def _step(self, name, batch, *indices, **named):
        if has_parameter(getattr(self.model, f"{name}_step"), "dataloader_iter"):
            batch = unknown("the batches that a step fetches itself")
        output = call_hook(self.model, f"{name}_step", batch, *indices, **named)
        return call_hook(self.model, f"{name}_step_end", output) if overrides(self.model, f"{name}_step_end") else output
    def _finish_epoch(self, name):
        if overrides(self.model, f"{name}_epoch_end"):
            call_hook(self.model, f"{name}_epoch_end", unknown("the outputs of an epoch"))

    def _fit(self):
        optimizers = _count_optimizers(call_hook(self.model, "configure_optimizers"))
        self._announce("on_fit_start")
        validates = overrides(self.model, "validation_step")
        validation = self._loaders("val") if validates else None
        if not surely(validation is None or self._options.get("num_sanity_val_steps") == 0 or self._options.get("fast_dev_run")):
            self.sanity_checking = True
            for callback in self.callbacks:
                call_hook(callback, "on_sanity_check_start", self, self.model)
            self._evaluate("validation", validation)
            for callback in self.callbacks:
                call_hook(callback, "on_sanity_check_end", self, self.model)
            self.sanity_checking = False
        self.training, training = True, self._loaders("train")
        self._announce("on_train_start")
        is_single = surely(self._options.get("max_epochs") == 1 or self._options.get("fast_dev_run"))
        for _ in [None] if is_single else summarised(None, unknown_size()):
            self._epoch(training, validation, optimizers)
            if not is_single and self._options.get("reload_dataloaders_every_n_epochs"):
                training, validation = self._loaders("train"), self._loaders("val") if validates else None
        self._announce("on_train_end")
        self.training = False
        self._announce("on_fit_end")
    def _epoch(self, training, validation, optimizers):
        model = self.model
        self._announce("on_train_epoch_start")
        takes_optimizer = has_parameter(model.training_step, "optimizer_idx") and not surely(optimizers == 1)
        for index, batch in () if surely(training is None) else self._batches("train", training):
            batch = self._transferred(batch, 0)
            self._announce("on_train_batch_start", batch, index)
            if takes_optimizer:
                for position in range(optimizers) if is_constant(optimizers) else [unknown_int()]:
                    output = self._train_on(batch, index, optimizer_idx=position)
            else:
                output = self._train_on(batch, index)
            self._announce("on_train_batch_end", output, batch, index)
        self._evaluate("validation", validation)
        self._finish_epoch("training")
        self._announce("on_train_epoch_end")
    def _train_on(self, batch, index, **named):
        output = self._step("training", batch, index, **named)
        if not surely(self.model.automatic_optimization) or not is_known(output) or output is None:
            return output
        output = {"loss": output} if isinstance(output, torch.Tensor) else output
        self._announce("on_before_zero_grad", _inert())
        self._announce("on_before_backward", output["loss"])
        call_hook(self.model, "backward", output["loss"])
        self._announce("on_after_backward")
        self._announce("on_before_optimizer_step", _inert())
        return output
    def _evaluate(self, name, loaders):
        if surely(loaders is None):
            return None
        was_training, self.training = self.training, False
        flag = {"validation": "validating", "test": "testing", "predict": "predicting"}[name]
        setattr(self, flag, not self.sanity_checking)
        outputs = keeping_modes(self.model, lambda: self._evaluation_epoch(name, loaders))
        if name != "predict" and overrides(self.model, f"on_{name}_model_train"):
            call_hook(self.model, f"on_{name}_model_train")
        setattr(self, flag, False)
        self.training = was_training
        return outputs
    def _evaluation_epoch(self, name, loaders):
        call_hook(self.model, f"on_{name}_model_eval")
        self._announce(f"on_{name}_start")
        self._announce(f"on_{name}_epoch_start")
        are_combined = _is(loaders, CombinedLoader) and loaders.mode != "sequential"
        each, outputs = [loaders] if are_combined else _flattened(loaders), []
        for position, loader in enumerate(each):
            outputs.append(self._evaluate_on(name, loader, position, () if surely(len(each) == 1) else (position,)))
        self._finish_epoch(name)
        self._announce(f"on_{name}_epoch_end")
        self._announce(f"on_{name}_end")
        return outputs[0] if len(outputs) == 1 else outputs
    def _evaluate_on(self, name, loader, position, which):
        outputs = []
        for index, batch in self._batches("val" if name == "validation" else name, loader):
            batch = self._transferred(batch, position)
            self._announce(f"on_{name}_batch_start", batch, index, *which)
            output = self._step(name, batch, index, *which)
            self._announce(f"on_{name}_batch_end", output, batch, index, *which)
            if name == "predict":
                outputs.append(output)
        return outputs
