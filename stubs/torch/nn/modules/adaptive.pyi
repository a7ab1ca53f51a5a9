from typing import NamedTuple

import torch
from torch.nn._containers import ModuleList, Sequential
from torch.nn._module import Module

from typed_nn import rules

from .linear import Linear

def _adaptive_softmax(
    input: Tensor, target: Tensor, weight: Tensor
) -> rules.torch.nn.class_losses.adaptive_softmax: ...

class _ASMoutput(NamedTuple):
    output: torch.Tensor
    loss: torch.Tensor

class AdaptiveLogSoftmaxWithLoss(Module):
    def __init__(
        self, in_features, n_classes, cutoffs, div_value=4.0, head_bias=False, device=None, dtype=None
    ):
        self.in_features = in_features
        self.n_classes = n_classes
        self.div_value = div_value
        self.head_bias = head_bias
        self.cutoffs = [*cutoffs, n_classes]
        self.shortlist_size = cutoffs[0]
        self.n_clusters = len(cutoffs)
        self.head_size = cutoffs[0] + len(cutoffs)
        self.head = Linear(in_features, self.head_size, head_bias, device, dtype)
        self.tail = ModuleList([self._cluster(index, device, dtype) for index in range(len(cutoffs))])
    def _cluster(self, index, device, dtype):
        width = int(self.in_features // self.div_value ** (index + 1))
        classes = self.cutoffs[index + 1] - self.cutoffs[index]
        return Sequential(
            Linear(self.in_features, width, False, device, dtype),
            Linear(width, classes, False, device, dtype),
        )
    def forward(self, input_, target_):
        return _ASMoutput(*_adaptive_softmax(input_, target_, self.head.weight))
    def log_prob(self, input):
        scores = self.head(input)
        return scores.new_empty((scores.shape[0], self.n_classes))
    def predict(self, input):
        return self.head(input).argmax(1)
    def reset_parameters(self) -> None: ...
