import math

import numpy as np
import pandas as pd
import torch
from _checker import is_constant, is_known, summarised, surely, unknown, unknown_size
from _labels import largest, shuffled

def _sizes(count, train, test):
    test = 0.25 if train is None and test is None else test
    if not (is_constant(count) and is_constant(train) and is_constant(test)):
        return [size if surely(isinstance(size, int)) else unknown_size() for size in (train, test)]
    train = math.floor(train * count) if isinstance(train, float) else train
    test = math.ceil(test * count) if isinstance(test, float) else test
    return count - test if train is None else train, count - train if test is None else test

def _has_rows(array):
    return surely(isinstance(array, (np.ndarray, torch.Tensor, list, pd.DataFrame, pd.Series)))

def _parts(array, sizes, shuffle, indices):
    if not _has_rows(array):
        return [unknown("a part of what is not followed") for _ in sizes]
    if isinstance(array, list):
        return [summarised(array[unknown_size()], size) for size in sizes]
    if isinstance(array, (pd.DataFrame, pd.Series)):
        # The parts of tables with one index have one index, too.
        rows = array._rows
        if is_known(rows) and rows not in indices:
            indices[rows] = [rows.drawn(size) if surely(shuffle) else type(rows)(size) for size in sizes]
        return [array._with(part) for part in indices[rows]] if is_known(rows) else [unknown("a part of a table") for _ in sizes]
    shapes = [(size, *array.shape[1:]) for size in sizes]
    parts = [np.empty(shape, array.dtype) if isinstance(array, np.ndarray) else array.new_empty(shape) for shape in shapes]
    return [shuffled(part, largest(array)) for part in parts] if surely(shuffle) else parts

def train_test_split(*arrays, test_size=None, train_size=None, random_state=None, shuffle=True, stratify=None):
    if not is_constant(len(arrays)):
        return unknown("the parts of any number of arrays")
    counts = [len(array) for array in arrays if _has_rows(array)]
    for count in counts[1:]:
        assert count == counts[0], f"takes arrays of one length, but gets {counts[0]} and {count} rows"
    sizes, indices = _sizes(counts[0] if counts else unknown_size(), train_size, test_size), {}
    return [part for array in arrays for part in _parts(array, sizes, shuffle, indices)]
