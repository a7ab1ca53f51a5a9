import numpy as np
import pandas as pd
import torch
from _checker import forget, is_known, surely, unknown, unknown_size

def table_of(X):
    """The array of floats that a transformer works on. What is not known may be sparse, or a frame."""
    if surely(isinstance(X, pd.DataFrame)):
        values = X.to_numpy()
        return X.to_numpy(np.float64 if surely(values.dtype in (np.float64, np.int64)) else np.float32 if surely(values.dtype == np.float32) else unknown())
    if surely(isinstance(X, pd.Series)):
        return X.to_numpy(np.float64)
    if surely(isinstance(X, (list, torch.Tensor))):
        return np.empty(np.shape(X), unknown("the dtype of what is transformed"))
    if not surely(isinstance(X, np.ndarray)):
        return unknown("what is transformed is not known")
    return np.empty(X.shape, X.dtype if surely(X.dtype in (np.float32, np.float64)) else np.float64 if surely(X.dtype in (np.int64, np.int32, np.uint8)) else unknown())

def _checked(X, features):
    table = table_of(X)
    if not is_known(table):
        return table
    assert table.ndim == 2, f"takes rows of features, but gets {table}"
    if surely(features is not None and table.ndim == 2):
        assert table.shape[1] == features, f"takes {features} features, as it was fitted, but gets {table}"
    return table if surely(table.ndim == 2) else unknown("what is transformed is not known")

class Transformer:
    """Once fitted, it turns `_features` columns into `_made` ones."""
    _features = _made = None
    _gives_arrays = True
    def __init__(self, *args, **settings) -> None: ...
    def _width(self, rows, features):
        return features
    def fit(self, X, y=None, **settings):
        table = _checked(X, None)
        rows, features = table.shape if is_known(table) else (unknown_size(), unknown_size())
        self._features, self.n_features_in_, self._made = features, features, self._width(rows, features)
        return self
    def _mapped(self, X, before, after):
        table = _checked(X, before)
        if not is_known(table) or not surely(self._gives_arrays):
            return unknown("what is transformed is not known")
        width = table.shape[1] if type(self)._width is Transformer._width else unknown_size() if after is None else after
        return np.empty((len(table), width), table.dtype)
    def transform(self, X, copy=None):
        return self._mapped(X, self._features, self._made)
    def inverse_transform(self, X, copy=None):
        return self._mapped(X, None, self._features) if surely(np.shape(table_of(X))[1:] == (self._made,)) else unknown("what is transformed is not known")
    def fit_transform(self, X, y=None, **settings):
        return self.fit(X).transform(X)
    def __getattr__(self, name):
        if name in ("set_output", "set_params", "partial_fit"):
            forget(self)
        return unknown("a part of an estimator")
