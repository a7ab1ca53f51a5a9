from typing import NamedTuple

import torch
from _checker import repeated, unknown_size

from typed_nn import rules

def _pack(input: Tensor, lengths: Any, batch_first: Any) -> rules.torch.nn.sequences.pack: ...
def _unpack(
    data: Tensor, batch_sizes: Any, batch_first: Any, total_length: Any
) -> rules.torch.nn.sequences.unpack: ...
def pad_sequence(
    sequences: Tensors, batch_first: Any = False, padding_value: Any = 0.0, padding_side: Any = "right"
) -> rules.torch.nn.sequences.pad: ...

class PackedSequence(NamedTuple):
    data: torch.Tensor
    batch_sizes: torch.Tensor = None
    sorted_indices: torch.Tensor | None = None
    unsorted_indices: torch.Tensor | None = None
    def _holding(self, data):
        return PackedSequence(data, self.batch_sizes, self.sorted_indices, self.unsorted_indices)
    def to(self, *args, **kwargs):
        return self._holding(self.data.to(*args, **kwargs))
    def cuda(self, *args, **kwargs):
        return self._holding(self.data.cuda())
    def cpu(self):
        return self._holding(self.data.cpu())
    def float(self):
        return self._holding(self.data.float())
    def double(self):
        return self._holding(self.data.double())
    def half(self):
        return self._holding(self.data.half())
    def long(self):
        return self._holding(self.data.long())

def pack_padded_sequence(input, lengths, batch_first=False, enforce_sorted=True):
    data, batch_sizes, order = _pack(input, lengths, batch_first)
    order = None if enforce_sorted else order
    return PackedSequence(data, batch_sizes, order, order)

def pad_packed_sequence(sequence, batch_first=False, padding_value=0.0, total_length=None):
    return _unpack(sequence.data, sequence.batch_sizes, batch_first, total_length)

def pack_sequence(sequences, enforce_sorted=True):
    return pack_padded_sequence(
        pad_sequence(sequences), [len(each) for each in sequences], False, enforce_sorted
    )

def unpad_sequence(padded_sequences, lengths, batch_first=False):
    return repeated(padded_sequences.new_empty((unknown_size(), *padded_sequences.shape[2:])), len(lengths))

def unpack_sequence(packed_sequences):
    return unpad_sequence(*pad_packed_sequence(packed_sequences))
