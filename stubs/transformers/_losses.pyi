"""The losses of the common heads."""

import torch
from _checker import unknown
from torch.nn import functional as F

def token_loss(logits, labels, *args, shift_labels=None, **kwargs):
    labels = labels if shift_labels is None else shift_labels
    return F.cross_entropy(logits.float().reshape(-1, logits.shape[-1]), labels.reshape(-1).to(logits.device))

def sequence_loss(labels, pooled_logits, config, **kwargs):
    kind, labels = config.problem_type, labels.to(pooled_logits.device)
    if kind == "regression" or (kind is None and config.num_labels == 1):
        return F.mse_loss(pooled_logits.squeeze(), labels.squeeze().to(pooled_logits.dtype))
    if kind == "single_label_classification" or (kind is None and labels.dtype in (torch.long, torch.int)):
        return F.cross_entropy(pooled_logits.view(-1, config.num_labels), labels.view(-1))
    return F.binary_cross_entropy_with_logits(pooled_logits, labels)

def span_loss(start_logits, *args, **kwargs):
    return start_logits.sum()

def loss_of(class_name):
    if class_name.endswith(("ForSequenceClassification", "ForImageClassification", "ForVideoClassification", "ForAudioClassification")):
        return sequence_loss
    if class_name.endswith(("ForCausalLM", "LMHeadModel", "ForMaskedLM", "ForTokenClassification")):
        return token_loss
    return span_loss if class_name.endswith("ForQuestionAnswering") else lambda *args, **kwargs: unknown("a model's loss")
