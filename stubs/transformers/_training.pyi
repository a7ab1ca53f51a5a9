"""`Trainer` takes each kind of batch through the collator, `compute_loss` and the model."""

from contextlib import nullcontext
from dataclasses import dataclass

import torch
from _checker import as_read, forget, is_known, parameter_names, surely, unknown
from accelerate import Accelerator, _moved
from torch.utils.data import DataLoader

from ._collators import DataCollatorWithPadding, default_data_collator
from ._tokenizers import PreTrainedTokenizerBase

@dataclass
class TrainingArguments:
    """Only the settings that bear on shapes, or on which code runs, are kept."""

    __immutable__ = True
    output_dir: str = unknown("the folder of a training run")
    per_device_train_batch_size: int = 8
    per_device_eval_batch_size: int = 8
    dataloader_drop_last: bool = False
    remove_unused_columns: bool = True
    label_names: list[str] = None
    label_smoothing_factor: float = 0.0
    do_train: bool = False
    do_eval: bool = False
    do_predict: bool = False
    eval_strategy: str = "no"
    fp16: bool = False
    bf16: bool = False
    def __post_init__(self):
        self.do_eval = self.do_eval or self.eval_strategy != "no"
    @property
    def device(self):
        return torch.device(unknown())
    def __getattr__(self, name):
        return unknown(f"the training argument `{name}`")

class Seq2SeqTrainingArguments(TrainingArguments): ...

class Trainer:
    def __init__(self, model=None, args=None, data_collator=None, train_dataset=None, eval_dataset=None, processing_class=None, model_init=None, compute_loss_func=None, *others, tokenizer=None, **kwargs):
        forget(self)
        self.model = (model if model_init is None else model_init()).to(device=unknown())
        self.args, self.processing_class, self.accelerator = args or TrainingArguments(), processing_class or tokenizer, Accelerator()
        self.train_dataset, self.eval_dataset, self.compute_loss_func = train_dataset, eval_dataset, compute_loss_func
        if data_collator is not None:
            self.data_collator = data_collator
        elif self.processing_class is None:
            self.data_collator = default_data_collator
        else:
            self.data_collator = DataCollatorWithPadding(self.processing_class) if surely(isinstance(self.processing_class, PreTrainedTokenizerBase)) else unknown("a collator")
    def _collate(self, features):
        if not surely(not self.args.remove_unused_columns) and not surely(not isinstance(as_read(features[0]), dict)):
            model = self.model.get_base_model() if surely(hasattr(self.model, "get_base_model")) else self.model
            taken = parameter_names(type(model).forward)
            if not surely(self.args.remove_unused_columns and isinstance(as_read(features[0]), dict)) or not is_known(taken):
                return unknown("a batch whose items are not known")
            if surely("forward" in vars(model)):
                taken = ("input_ids", "attention_mask", "pixel_values", "labels")
            kept = (*taken, "label", "label_ids", *(self.args.label_names or ()))
            features = [{key: value for key, value in as_read(feature).items() if key in kept} for feature in features]
        return self.data_collator(features)
    def _loader(self, dataset, size):
        # A few items that are written out keep their own values, such as their labels.
        if surely(isinstance(dataset, list) and 0 < len(dataset) <= 2 * size <= 32 and not self.args.dataloader_drop_last):
            return [self._collate(dataset[start : start + size]) for start in range(0, len(dataset), size)]
        return DataLoader(dataset, size, collate_fn=self._collate, drop_last=self.args.dataloader_drop_last)
    def get_train_dataloader(self):
        return self._loader(self.train_dataset, self.args.per_device_train_batch_size)
    def get_eval_dataloader(self, eval_dataset=None):
        return self._loader(self.eval_dataset if eval_dataset is None else eval_dataset, self.args.per_device_eval_batch_size)
    def get_test_dataloader(self, test_dataset):
        return self._loader(test_dataset, self.args.per_device_eval_batch_size)
    def _prepare_inputs(self, inputs):
        return _moved(inputs)
    def compute_loss_context_manager(self):
        return nullcontext() if surely(not self.args.fp16 and not self.args.bf16) else torch.autocast("cuda")
    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        takes_labels = surely(self.compute_loss_func is None and not self.args.label_smoothing_factor)
        labels = None if takes_labels else inputs.pop("labels", None)
        outputs = model(**inputs)
        if surely(self.compute_loss_func is not None):
            loss = self.compute_loss_func(outputs, labels, num_items_in_batch=unknown())
        else:
            loss = outputs.get("loss", unknown()) if takes_labels and surely(isinstance(outputs, dict)) else unknown("a model's loss")
        return (loss, outputs) if return_outputs else loss
    def _call(self, method, *args, **kwargs):
        """Older subclasses do not take the count."""
        return method(*args, **kwargs, **({"num_items_in_batch": unknown()} if surely("num_items_in_batch" in parameter_names(method)) else {}))
    def training_step(self, model, inputs, num_items_in_batch=None):
        with self.compute_loss_context_manager():
            return self._call(self.compute_loss, model, self._prepare_inputs(inputs))
    def prediction_step(self, model, inputs, prediction_loss_only, ignore_keys=None, **kwargs):
        with self.compute_loss_context_manager():
            if surely("labels" in inputs):
                self._call(self.compute_loss, model, self._prepare_inputs(inputs), return_outputs=True)
            else:
                model(**self._prepare_inputs(inputs))
        return unknown("a loss"), unknown("predictions"), unknown("labels")
    def _each(self, loader, is_training):
        self.model.train(is_training)
        for batch in loader:
            if surely(isinstance(batch, dict)):
                if is_training:
                    self._call(self.training_step, self.model, batch)
                else:
                    self.prediction_step(self.model, batch, unknown(), ignore_keys=None)
        return unknown("what a trainer measures")
    def train(self, *args, **kwargs):
        result = self._each(self.get_train_dataloader(), True)
        if surely(self.args.eval_strategy != "no"):
            self.evaluate()
        return result
    def evaluate(self, eval_dataset=None, *args, **kwargs):
        if surely(isinstance(self.eval_dataset if eval_dataset is None else eval_dataset, (dict, str))):
            return unknown("what a trainer measures")
        return self._each(self.get_eval_dataloader(eval_dataset), False)
    def predict(self, test_dataset, *args, **kwargs):
        return self._each(self.get_test_dataloader(test_dataset), False)

class Seq2SeqTrainer(Trainer):
    def prediction_step(self, *args, **kwargs):
        """It may generate, and not call the model."""
        return unknown("a loss"), unknown("predictions"), unknown("labels")
