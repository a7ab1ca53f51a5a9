"""How many tokens a text has is not known, unless padding and truncation settle it."""

import torch
from _checker import (
    as_read,
    is_constant,
    is_known,
    reaching,
    summarised,
    surely,
    unknown,
    unknown_int,
    unknown_size,
    write_file,
)

from ._batches import BatchEncoding as BatchEncoding
from ._batches import BatchFeature as BatchFeature
from ._batches import _as_asked, _some_of
from .configuration_utils import _pretrained

_ROLES = ("pad", "unk", "cls", "sep", "mask", "bos", "eos")
_PER_TOKEN = ("input_ids", "attention_mask", "token_type_ids", "special_tokens_mask")

class PreTrainedTokenizerBase:
    __immutable__ = True

    def __init__(self, *args, **kwargs):
        self._facts, self._special, self._top, self._has_types = None, None, None, None
        self.vocab_size, self._length, self.model_max_length = unknown_size(), unknown_size(), unknown_size()
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path, *args, **kwargs):
        self = object.__new__(cls)
        PreTrainedTokenizerBase.__init__(self)
        facts = _pretrained(pretrained_model_name_or_path, "tokenizer", kwargs)
        if is_known(facts) and is_constant(len(kwargs)) and not any(key in ("extra_ids", "vocab_file", "model_input_names") for key in kwargs):
            self._facts, self._special, self._top, self._has_types = facts, facts["special"], facts["top"], facts["has_types"]
            self.vocab_size = self._length = facts["length"]
            self.model_max_length = facts["longest"] or unknown_size()
            self.add_special_tokens({key: value for key, value in kwargs.items() if key.endswith("special_tokens") or key.removesuffix("_token") in _ROLES})
        self.model_max_length = kwargs.get("model_max_length", self.model_max_length)
        return self
    def __len__(self):
        return self._length
    def __getattr__(self, name):
        role = name.removesuffix("_id").removesuffix("_token")
        if role == name or role not in _ROLES or self._special is None:
            return unknown(f"`{name}` of a tokenizer")
        if role + "_token" in vars(self) or role + "_token_id" in vars(self):
            text = vars(self).get(role + "_token", unknown())
            ids = [one[1] for one in self._special.values() if surely(one[0] == text)]
            return ids[0] if ids else unknown_int() if name.endswith("_id") else unknown("a token")
        return self._special.get(role, (None, None))[1 if name.endswith("_id") else 0]
    def add_tokens(self, new_tokens, special_tokens=False):
        """A token that the vocabulary has already adds nothing."""
        self._length = unknown_size()
        return unknown_size()
    def add_special_tokens(self, special_tokens_dict, *args, **kwargs):
        before = self._length
        for key, token in special_tokens_dict.items():
            if self._special is not None and surely(any(one[0] == token for one in self._special.values())):
                setattr(self, key, token)
            elif self._special is not None and self._facts.get("is_bytes") and surely(key == "pad_token" and token in ("[PAD]", "<pad>", "<|pad|>", "<PAD>")):
                vars(self).pop(key, None)
                self._special["pad"], self._length = (token, self._length), self._length + 1
            else:
                self._length, self._special = unknown_size(), None
        return self._length - before
    def save_pretrained(self, save_directory, *args, **kwargs):
        write_file(save_directory)
    def _width(self, texts, padding, truncation, max_length, pad_to_multiple_of):
        width = self.model_max_length if max_length is None else max_length
        if not surely(padding == "max_length"):
            return unknown_size()
        is_short = surely(texts and all(isinstance(text, str) and 4 * len(text) + 4 <= width for text in texts))
        if not is_short and not surely(truncation in (True, "longest_first", "only_first", "only_second")):
            return unknown_size()
        return width if pad_to_multiple_of is None else (width + pad_to_multiple_of - 1) // pad_to_multiple_of * pad_to_multiple_of
    def _tokens(self, rows, width, top, return_tensors):
        """`rows` is None for a single text."""
        if return_tensors is not None:
            return _as_asked(reaching(torch.empty(1 if rows is None else rows, width, dtype=torch.long, device="cpu"), top), return_tensors)
        row = summarised(unknown_size(), width)
        return row if rows is None else summarised(row, rows)
    def __call__(self, text=None, text_pair=None, text_target=None, *, padding=False, truncation=None, max_length=None, pad_to_multiple_of=None, is_split_into_words=False, return_tensors=None, return_token_type_ids=None, return_attention_mask=None, _is_single=False, **kwargs):
        if not is_constant(return_tensors) or not is_constant(len(kwargs)):
            return unknown("an encoding whose settings are not known")
        given = text_target if text is None else text
        if _is_single or surely(isinstance(given, str)):
            rows, texts = None, [given]
        elif surely(isinstance(given, (list, tuple)) and not is_split_into_words):
            rows, texts = len(given), given
        elif surely(is_split_into_words and isinstance(given, list) and isinstance(given[0], str)):
            rows, texts = None, ()
        elif return_tensors is None:
            return _some_of(BatchEncoding(), {}, False)
        else:
            rows, texts = unknown_size(), ()
        if not surely(not kwargs.get("return_overflowing_tokens")):
            return _some_of(BatchEncoding(), {}, False)
        is_pair = surely(text_pair is not None)
        width = self._width(texts if text_pair is None else (), padding, truncation, max_length, pad_to_multiple_of)
        entries = {"input_ids": self._tokens(rows, width, self._top, return_tensors)}
        has_types = self._has_types if return_token_type_ids is None else return_token_type_ids
        # Where it is not known whether there are types, a program that reads them is taken to be right.
        if has_types is not False:
            entries["token_type_ids"] = self._tokens(rows, width, 1 if is_pair and self._has_types else None, return_tensors)
        if return_attention_mask is not False:
            entries["attention_mask"] = self._tokens(rows, width, None, return_tensors)
        if text is not None and text_target is not None:
            entries["labels"] = self(text_target, padding=padding, truncation=truncation, max_length=max_length, pad_to_multiple_of=pad_to_multiple_of, return_tensors=return_tensors)["input_ids"]
        for key in ("special_tokens_mask", "offsets_mapping", "length"):
            if kwargs.get("return_" + key):
                entries[key.replace("offsets", "offset")] = unknown(f"the {key} of an encoding")
        return BatchEncoding(entries)
    def encode_plus(self, text, text_pair=None, **kwargs):
        return self(text, text_pair, _is_single=True, **kwargs)
    def batch_encode_plus(self, batch_text_or_text_pairs, **kwargs):
        return self(batch_text_or_text_pairs, **kwargs)
    def encode(self, text, text_pair=None, *args, **kwargs):
        return self(text, text_pair, _is_single=True, **kwargs)["input_ids"]
    def pad(self, encoded_inputs, padding=True, max_length=None, pad_to_multiple_of=None, return_tensors=None, **kwargs):
        item = as_read(encoded_inputs[0]) if surely(isinstance(encoded_inputs, (list, tuple))) else unknown()
        if not surely(return_tensors == "pt" and isinstance(item, dict) and "input_ids" in item) or not is_constant(len(item)):
            return unknown("a batch whose items are not known")
        rows, length = len(encoded_inputs), [len(as_read(one)["input_ids"]) for one in encoded_inputs][unknown_size()]
        if surely(pad_to_multiple_of is None and padding == "max_length" and max_length is not None and length <= max_length):
            width = max_length
        else:
            width = length if is_constant(length) and surely(pad_to_multiple_of is None and padding != "max_length") else unknown_size()
        entries = {key: self._tokens(rows, width, None, "pt") if key in _PER_TOKEN else _stacked(encoded_inputs, key) for key in item}
        return BatchEncoding({"attention_mask": self._tokens(rows, width, None, "pt"), **entries})

def _stacked(features, key):
    values = [as_read(feature)[key] for feature in features]
    first = values[0]
    if not is_known(first) or isinstance(first, str):
        return unknown(f"`{key}` of a batch")
    return torch.stack(values) if isinstance(first, torch.Tensor) else torch.tensor(values)

class PreTrainedTokenizer(PreTrainedTokenizerBase): ...

PreTrainedTokenizerFast = PreTrainedTokenizer
AutoTokenizer = PreTrainedTokenizer
BertTokenizer = PreTrainedTokenizer
BertTokenizerFast = PreTrainedTokenizer
DistilBertTokenizer = PreTrainedTokenizer
DistilBertTokenizerFast = PreTrainedTokenizer
RobertaTokenizer = PreTrainedTokenizer
RobertaTokenizerFast = PreTrainedTokenizer
XLMRobertaTokenizer = PreTrainedTokenizer
XLMRobertaTokenizerFast = PreTrainedTokenizer
AlbertTokenizer = PreTrainedTokenizer
AlbertTokenizerFast = PreTrainedTokenizer
ElectraTokenizer = PreTrainedTokenizer
ElectraTokenizerFast = PreTrainedTokenizer
DebertaV2Tokenizer = PreTrainedTokenizer
DebertaV2TokenizerFast = PreTrainedTokenizer
GPT2Tokenizer = PreTrainedTokenizer
GPT2TokenizerFast = PreTrainedTokenizer
T5Tokenizer = PreTrainedTokenizer
T5TokenizerFast = PreTrainedTokenizer
BartTokenizer = PreTrainedTokenizer
BartTokenizerFast = PreTrainedTokenizer
LlamaTokenizer = PreTrainedTokenizer
LlamaTokenizerFast = PreTrainedTokenizer
CLIPTokenizer = PreTrainedTokenizer
CLIPTokenizerFast = PreTrainedTokenizer
