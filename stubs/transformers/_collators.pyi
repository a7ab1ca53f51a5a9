import torch
from _checker import as_read, is_constant, surely, unknown, unknown_size

from ._tokenizers import _stacked

def _renamed(batch):
    for key in ("label", "label_ids"):
        if surely(key in batch):
            batch["labels"] = batch.pop(key)
    return batch

def default_data_collator(features, return_tensors="pt"):
    item = as_read(features[0])
    if not surely(return_tensors == "pt" and isinstance(item, dict)) or not is_constant(len(item)):
        return unknown("a batch whose items are not known")
    batch = {key: _stacked(features, key) for key, value in item.items() if not surely(value is None or isinstance(value, str))}
    if surely("label" in batch and isinstance(item["label"], torch.Tensor)):
        labels = batch["label"].reshape(len(features))
        batch["label"] = labels.float() if labels.is_floating_point() else labels.long()
    return _renamed(batch)

class DefaultDataCollator:
    def __init__(self, return_tensors="pt"):
        self.return_tensors = return_tensors
    def __call__(self, features, return_tensors=None):
        return default_data_collator(features, return_tensors or self.return_tensors)

class DataCollatorWithPadding:
    def __init__(self, tokenizer, padding=True, max_length=None, pad_to_multiple_of=None, return_tensors="pt"):
        self.tokenizer, self.padding, self.max_length, self.pad_to_multiple_of, self.return_tensors = tokenizer, padding, max_length, pad_to_multiple_of, return_tensors
    def _padded(self, features):
        return self.tokenizer.pad(features, padding=self.padding, max_length=self.max_length, pad_to_multiple_of=self.pad_to_multiple_of, return_tensors=self.return_tensors)
    def _without_labels(self, features):
        if not surely(isinstance(as_read(features[0]), dict)):
            return unknown("a batch whose items are not known")
        return self._padded([{key: value for key, value in as_read(feature).items() if key not in ("label", "labels")} for feature in features])
    def __call__(self, features):
        return _renamed(self._padded(features))

class DataCollatorForTokenClassification(DataCollatorWithPadding):
    def __init__(self, tokenizer, padding=True, max_length=None, pad_to_multiple_of=None, label_pad_token_id=-100, return_tensors="pt"):
        super().__init__(tokenizer, padding, max_length, pad_to_multiple_of, return_tensors)
    def __call__(self, features):
        batch = self._without_labels(features)
        for key in ("label", "labels"):
            if surely(key in as_read(features[0])):
                batch[key] = torch.empty_like(batch["input_ids"])
        return batch

class DataCollatorForLanguageModeling(DataCollatorWithPadding):
    def __init__(self, tokenizer, *args, pad_to_multiple_of=None, return_tensors="pt", **kwargs):
        super().__init__(tokenizer, True, None, pad_to_multiple_of, return_tensors)
    def __call__(self, features):
        batch = self._without_labels(features)
        batch.pop("special_tokens_mask", None)
        batch["labels"] = torch.empty_like(batch["input_ids"])
        return batch

class DataCollatorForSeq2Seq(DataCollatorWithPadding):
    def __init__(self, tokenizer, model=None, padding=True, max_length=None, pad_to_multiple_of=None, label_pad_token_id=-100, return_tensors="pt"):
        super().__init__(tokenizer, padding, max_length, pad_to_multiple_of, return_tensors)
        self.model = model
    def __call__(self, features, return_tensors=None):
        batch = self._without_labels(features)
        if surely("labels" in as_read(features[0])):
            batch["labels"] = torch.empty(len(features), unknown_size(), dtype=torch.long)
            if surely(hasattr(self.model, "prepare_decoder_input_ids_from_labels")):
                batch["decoder_input_ids"] = torch.empty_like(batch["labels"])
        return batch
