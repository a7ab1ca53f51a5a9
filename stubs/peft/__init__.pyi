"""Adapters keep a model's shapes. Prompt learning makes its sequences longer."""

from _checker import surely, unknown, unknown_size, write_file
from torch import nn

__hides_source__ = True

class LoraConfig:
    def __init__(self, *args, **kwargs):
        vars(self).update(kwargs)
    def __getattr__(self, name):
        return unknown(f"`{name}` of an adapter's config")

class AdaLoraConfig(LoraConfig): ...
class IA3Config(LoraConfig): ...
class LoHaConfig(LoraConfig): ...
class LoKrConfig(LoraConfig): ...

class PeftModel(nn.Module):
    def __init__(self, model, peft_config, *args, **kwargs):
        self._model, self._adapters = model, unknown("the weights of adapters")
        self._keeps_lengths = surely(isinstance(peft_config, LoraConfig))
    @classmethod
    def from_pretrained(cls, model, model_id, *args, **kwargs):
        return cls(model, unknown("the config of an adapter")).eval()
    def forward(self, *args, **kwargs):
        if self._keeps_lengths:
            return self._model(*args, **kwargs)
        ids, labels = args[0] if args else kwargs.get("input_ids"), kwargs.get("labels")
        if len(args) > 1 or not surely(ids is not None and ids.ndim == 2 and not ids.is_floating_point()) or any(key not in ("input_ids", "attention_mask", "token_type_ids", "labels") for key in kwargs):
            return unknown("the output of a model whose adapter is not known")
        if labels is None:
            return self._model(ids.new_empty(len(ids), unknown_size()))
        return self._model(ids.new_empty(len(ids), unknown_size()), labels=labels.new_empty(len(labels), unknown_size()) if labels.ndim == 2 else labels)
    @property
    def base_model(self):
        return unknown("the tuner round a model")
    @property
    def model(self):
        return self._model if self._keeps_lengths else unknown("a part of a model")
    def get_base_model(self):
        return self._model
    def merge_and_unload(self, *args, **kwargs):
        return self._model
    def save_pretrained(self, save_directory, *args, **kwargs):
        write_file(save_directory)
    def print_trainable_parameters(self) -> None: ...
    def __getattr__(self, name):
        return getattr(self._model, name, unknown(f"`{name}` of a model with adapters"))

def get_peft_model(model, peft_config, *args, **kwargs):
    return PeftModel(model, peft_config)

def prepare_model_for_kbit_training(model, *args, **kwargs):
    return model.to(dtype=unknown())
