import numpy as np
import pandas as pd
from _checker import surely, unknown, unknown_size

from ._transformers import Transformer

class StandardScaler(Transformer): ...
class MinMaxScaler(Transformer): ...
class MaxAbsScaler(Transformer): ...
class RobustScaler(Transformer): ...
class Normalizer(Transformer): ...

class LabelEncoder:
    def fit(self, y):
        return self
    def transform(self, y):
        return np.empty(len(y) if surely(isinstance(y, (np.ndarray, list, pd.Series, pd.DataFrame))) else unknown_size(), np.int64)
    fit_transform = transform
    def __getattr__(self, name):
        return unknown("a part of an estimator")
