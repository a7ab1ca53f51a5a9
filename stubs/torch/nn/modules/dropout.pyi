from torch.nn import functional as F
from torch.nn._module import Module

from typed_nn import rules

def _probability(p: Any) -> rules.torch.nn.activations.probability: ...

class _DropoutNd(Module):
    def __init__(self, p=0.5, inplace=False):
        self.p = _probability(p)
        self.inplace = inplace

class Dropout(_DropoutNd):
    def forward(self, input):
        return F.dropout(input, self.p, self.training)

class Dropout1d(_DropoutNd):
    def forward(self, input):
        return F.dropout1d(input, self.p, self.training)

class Dropout2d(_DropoutNd):
    def forward(self, input):
        return F.dropout2d(input, self.p, self.training)

class Dropout3d(_DropoutNd):
    def forward(self, input):
        return F.dropout3d(input, self.p, self.training)

class AlphaDropout(_DropoutNd):
    def forward(self, input):
        return F.alpha_dropout(input, self.p, self.training)

class FeatureAlphaDropout(_DropoutNd):
    def forward(self, input):
        return F.feature_alpha_dropout(input, self.p, self.training)
