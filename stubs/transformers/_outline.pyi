"""Stands for a model whose source or config is not known: what its kind of head gives for any of them."""

import torch
from _checker import forget, is_known, surely, unknown
from torch import nn

from ._losses import sequence_loss, token_loss
from .utils.generic import ModelOutput

class _Output(ModelOutput):
    """More entries may follow those that are known."""

    def __init__(self, entries):
        forget(self)
        self._first = tuple(entries.values())
        for name, value in entries.items():
            self[name] = value
    def to_tuple(self):
        return (*self._first, *unknown("a model's further outputs"))

def _outputs(head, config, like, input_ids, pixel_values, labels):
    if head == "ForImageClassification" and surely(pixel_values is not None):
        return _with_loss(sequence_loss, like.new_empty(pixel_values.shape[0], config.num_labels), labels, config)
    if not surely(input_ids is not None and input_ids.ndim == 2 and not input_ids.is_floating_point()):
        return None
    if head == "ForSequenceClassification":
        return _with_loss(sequence_loss, like.new_empty(input_ids.shape[0], config.num_labels), labels, config)
    if head in ("ForTokenClassification", "ForCausalLM", "ForMaskedLM"):
        classes = config.num_labels if head == "ForTokenClassification" else config.vocab_size
        return _with_loss(token_loss, like.new_empty(*input_ids.shape, classes), labels, config)
    if head == "Model" and not surely(config.is_encoder_decoder) and surely(pixel_values is None or not is_known(pixel_values)):
        return {"last_hidden_state": like.new_empty(*input_ids.shape, config.hidden_size)}
    return None

def _with_loss(loss, logits, labels, config):
    if not is_known(labels):
        return {"loss": unknown("a model's loss"), "logits": logits}
    if labels is None:
        return {"logits": logits}
    return {"loss": loss(labels=labels, logits=logits, pooled_logits=logits, config=config), "logits": logits}

def outline(cls, head, config):
    model = object.__new__(cls)
    forget(model)
    model.config, model._like = config, nn.Parameter(torch.empty(1))
    def forward(*args, **kwargs):
        first = args[0] if args else None
        is_image = head == "ForImageClassification"
        input_ids, pixel_values = kwargs.get("input_ids", None if is_image else first), kwargs.get("pixel_values", first if is_image else None)
        changes_length = any(surely(name in kwargs) for name in ("decoder_input_ids", "logits_to_keep")) or (head == "ForCausalLM" and surely(pixel_values is not None))
        entries = None if changes_length or len(args) > 3 else _outputs(head, config, model._like, input_ids, pixel_values, kwargs.get("labels"))
        if entries is None:
            return unknown("the output of a model that is not known")
        output = _Output(entries)
        if not is_known(kwargs.get("labels")):
            output._first = ()
        return output.to_tuple() if surely(not kwargs.get("return_dict", config.return_dict)) else output
    model.forward = forward
    return model
