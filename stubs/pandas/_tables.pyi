"""Frames and series: how many rows they have, and the names and kinds of their columns.

A kind is a dtype with the largest label, or None where cells may hold anything, such as arrays. A frame that is open may have more columns, of numbers or text.
"""

import numpy as np
from _checker import (
    forget,
    is_constant,
    is_known,
    is_made_an_array,
    summarised,
    surely,
    unknown,
    unknown_size,
    write_file,
)
from _labels import largest, shuffled, up_to

_MOST_COLUMNS = 1000
# They may change their object: the first always, the others with `inplace`.
_CHANGING = ("insert", "pop", "update", "pipe", "isetitem")
_WITH_INPLACE = ("drop_duplicates", "set_index", "replace", "sort_index", "query", "eval", "interpolate", "ffill", "bfill", "clip", "mask", "where", "rename_axis", "set_axis", "rename", "drop")

# As attributes, these hide columns. So do those that start with `to_` or `from_`.
_MEMBERS = (
    "T", "abs", "add", "add_prefix", "add_suffix", "agg", "aggregate", "align", "all", "any", "append", "apply", "applymap", "asfreq", "asof", "assign", "astype",
    "at", "at_time", "attrs", "axes", "backfill", "between_time", "bfill", "bool", "boxplot", "clip", "columns", "combine", "combine_first", "compare",
    "convert_dtypes", "copy", "corr", "corrwith", "count", "cov", "cummax", "cummin", "cumprod", "cumsum", "describe", "diff", "div", "divide", "dot", "drop",
    "drop_duplicates", "droplevel", "dropna", "dtypes", "duplicated", "empty", "eq", "equals", "eval", "ewm", "expanding", "explode", "ffill", "fillna", "filter",
    "first", "first_valid_index", "flags", "floordiv", "ge", "get", "groupby", "gt", "head", "hist", "iat", "idxmax", "idxmin", "iloc", "index", "infer_objects",
    "info", "insert", "interpolate", "isetitem", "isin", "isna", "isnull", "items", "iteritems", "iterrows", "itertuples", "join", "keys", "kurt", "kurtosis",
    "last", "last_valid_index", "le", "loc", "lookup", "lt", "mad", "map", "mask", "max", "mean", "median", "melt", "memory_usage", "merge", "min", "mod", "mode",
    "mul", "multiply", "ndim", "ne", "nlargest", "notna", "notnull", "nsmallest", "nunique", "pad", "pct_change", "pipe", "pivot", "pivot_table", "plot", "pop",
    "pow", "prod", "product", "quantile", "query", "radd", "rank", "rdiv", "reindex", "reindex_like", "rename", "rename_axis", "reorder_levels", "replace",
    "resample", "reset_index", "rfloordiv", "rmod", "rmul", "rolling", "round", "rpow", "rsub", "rtruediv", "sample", "select", "select_dtypes", "sem", "set_axis",
    "set_flags", "set_index", "shape", "shift", "size", "skew", "sort_index", "sort_values", "sparse", "squeeze", "stack", "std", "style", "sub", "subtract", "sum",
    "swapaxes", "swaplevel", "tail", "take", "transform", "transpose", "truediv", "truncate", "tz_convert", "tz_localize", "unstack", "update", "value_counts",
    "values", "var", "where", "xs",
)

def _lost():
    return unknown("a part of a table that is not followed")

def _scalars():
    return unknown("the dtype of a column"), None

class _Rows:
    """Tables that share one have the same index. `labels` says how the rows were picked: "all", at "random", or None."""
    __immutable__ = True
    def __init__(self, count, labels=None):
        self.count, self.labels = count, labels
    def drawn(self, count):
        return _Rows(count, self.labels and "random")
    def at(self, index):
        """By position. None if that is no run of rows."""
        if surely(isinstance(index, slice)):
            is_all = index.start is None and index.stop is None and index.step is None
            return self if is_all else _Rows(len(np.empty(self.count)[index]) if all(not surely(isinstance(one, str)) and is_known(one) for one in (index.start, index.stop)) else unknown_size())
        if surely(isinstance(index, (list, np.ndarray)) and np.ndim(index) == 1):
            return _Rows(len(index) if surely(np.asarray(index).dtype == np.int64) else unknown_size())
        return None

def _is_mask(key):
    return surely(isinstance(key, (Series, np.ndarray)) and key.ndim == 1 and np.asarray(key.values if isinstance(key, Series) else key).dtype == np.bool_)

def _kind_of(values):
    if surely(isinstance(values, Series)):
        return values._kind and (values._kind[0], None)
    if surely(isinstance(values, np.ndarray) and values.dtype in (np.float64, np.float32, np.int64, np.int32, np.uint8, np.bool_)):
        return values.dtype, largest(values)
    if surely(isinstance(values, (list, tuple)) and len(values) > 0):
        return _kind_of(np.asarray(values)) if surely(all(isinstance(one, (int, float)) for one in values)) else _scalars() if surely(all(isinstance(one, str) for one in values)) else None
    return _kind_of([values]) if surely(isinstance(values, (int, float, str))) else None

def _cast(dtype):
    """pandas has dtypes of its own, which are given by name."""
    is_numpys = surely(dtype in (int, float, bool, "int", "float", "bool", "int32", "int64", "float32", "float64")) if surely(isinstance(dtype, (type, str))) else is_known(dtype)
    return (np.dtype(dtype), None) if is_numpys and not isinstance(dtype, dict) else None

def _of_another_dtype(kind):
    return kind and (kind if surely(kind[0] == np.float64) else _scalars())

class _Table:
    def __len__(self):
        return self._rows.count
    def __bool__(self):
        return _lost()
    def __contains__(self, key):
        return _lost()
    def __array__(self, dtype=None, copy=None):
        # Most of numpy's functions give a table again.
        return self.to_numpy(dtype) if is_made_an_array() else _lost()
    @property
    def values(self):
        return self.to_numpy()
    @property
    def iloc(self):
        return _Indexer(self, True)
    @property
    def loc(self):
        return _Indexer(self, False)
    def copy(self, deep=True):
        return self._with(self._rows)
    def head(self, n=5):
        return self._with(self._rows.at(slice(None, n)))
    def sample(self, n=None, frac=None, replace=False, weights=None, random_state=None, axis=None, **settings):
        if axis is not None or weights is not None or not is_known(self._rows):
            return _lost()
        return self._with(self._rows.drawn(len(self) if surely(frac == 1) else n if surely(isinstance(n, int)) else unknown_size()))
    def sort_values(self, *args, axis=0, inplace=False, **settings):
        return self._giving(self._with(_Rows(len(self))) if axis == 0 else _lost(), inplace)
    def reset_index(self, *args, drop=False, inplace=False, **settings):
        return self._giving(self._with(_Rows(len(self), self._rows.labels)) if drop is True and not args else _lost(), inplace)
    def dropna(self, *, axis=0, inplace=False, **settings):
        return self._giving(self._with(_Rows(unknown_size())) if axis == 0 else _lost(), inplace)
    def fillna(self, value=None, *, inplace=False, **settings):
        return self._giving(self._mapped((lambda kind: kind) if surely(isinstance(value, (int, float))) else (lambda kind: kind and _scalars())), inplace)
    def to_csv(self, path_or_buf=None, *args, **settings):
        if path_or_buf is not None:
            write_file(path_or_buf)
        return _lost()
    def _giving(self, result, inplace):
        if inplace is False:
            return result
        self._forget()
        if surely(inplace is True and isinstance(result, DataFrame)):
            vars(self).update(vars(result))
        return None if inplace is True else _lost()
    def _forget(self):
        """It is all unknown from here on, but keeps its methods."""
        vars(self).update(dict.fromkeys(list(vars(self)), _lost()))
    def _unmodelled(self, name):
        def method(*args, inplace=False, **kwargs):
            if name in _CHANGING:
                self._forget()
            return self._giving(_lost(), inplace)
        return method if name in _CHANGING or name in _WITH_INPLACE else _lost()

class _Indexer:
    def __init__(self, table, by_position):
        self._table, self._by_position = table, by_position
    def __getitem__(self, key):
        return self._table._pick(key, self._by_position) if is_known(self._table._rows) and is_known(key) else _lost()
    def __setitem__(self, key, value):
        self._table._forget()

def _picked_rows(rows, key, by_position):
    if _is_mask(key):
        return _Rows(unknown_size())
    if by_position or surely(isinstance(key, slice) and key.start is None and key.stop is None):
        return rows.at(key)
    return _Rows(unknown_size()) if surely(isinstance(key, slice)) else None

def _series(kind, rows, owner=None):
    series = object.__new__(Series)
    series._kind, series._rows, series._owner = kind, rows, owner
    return series

class Series(_Table):
    ndim = 1
    def __init__(self, data=None, index=None, dtype=None, name=None, copy=None):
        is_plain = surely(index is None and isinstance(data, (list, np.ndarray)))
        self._kind, self._owner = (_kind_of(data) if dtype is None else _cast(dtype)) if is_plain else None, None
        self._rows = _Rows(len(data), "all") if is_plain else _Rows(unknown_size())
    @property
    def shape(self):
        return (len(self),)
    def _with(self, rows):
        return _series(self._kind, rows) if is_known(self._kind) and rows is not None else _lost()
    def _mapped(self, change):
        return _series(change(self._kind), self._rows) if is_known(self._kind) else _lost()
    def _forget(self):
        # Before version 3, a change to a column was one to its frame.
        if surely(isinstance(self._owner, DataFrame)):
            self._owner._forget()
        super()._forget()
    def to_numpy(self, dtype=None, copy=False, **settings):
        if not is_known(self._kind) or (self._kind is None and dtype is None):
            return _lost()
        own, top = self._kind or _scalars()
        array = np.empty(len(self), own if dtype is None else dtype)
        if top is None or self._rows.labels is None or not surely(array.dtype == own):
            return array
        return up_to(array, top) if self._rows.labels == "all" else shuffled(array, top)
    def astype(self, dtype, **settings):
        return self._mapped(lambda kind: kind if kind and _cast(dtype) and surely(kind[0] == _cast(dtype)[0]) else _cast(dtype))
    def _is_numeric(self):
        return surely(self._kind is not None and self._kind[0] in (np.float64, np.float32, np.int64, np.int32))
    def mean(self, *args, **settings):
        return float(_lost()) if self._is_numeric() else _lost()
    std = median = mean
    def min(self, *args, **settings):
        return np.empty((), self._kind[0]) if self._is_numeric() else _lost()
    max = min
    def map(self, arg=None, *args, **settings):
        is_lookup = surely(isinstance(arg, dict) and all(is_constant(value) for value in arg.values()))
        if not is_lookup:
            forget(arg)
        return self._mapped(lambda kind: _scalars() if is_lookup else None)
    def tolist(self):
        return self.to_numpy().tolist() if self._is_numeric() else summarised(_lost(), len(self))
    to_list = __iter__ = tolist
    def __getitem__(self, key):
        return self._pick(key, True) if is_known(self._rows) and (_is_mask(key) or surely(isinstance(key, slice))) else _lost()
    def __setitem__(self, key, value):
        self._forget()
    def _pick(self, key, by_position):
        if by_position and surely(isinstance(key, int)) and self._is_numeric():
            return np.empty((), self._kind[0])
        return self._with(_picked_rows(self._rows, key, by_position))
    def _combined(self, other, combine):
        """Series are aligned by their indices, so only those of one table keep their length."""
        is_aligned = surely(isinstance(other, (int, float, np.ndarray)) or (isinstance(other, Series) and other._rows is self._rows))
        kind = _kind_of(other) if is_aligned and is_known(self._kind) else None
        if kind is None or self._kind is None:
            return _lost()
        if not self._is_numeric() or not is_known(kind[0]):
            return _series(_scalars(), self._rows)
        return _series((combine(np.empty(1, self._kind[0]), other if isinstance(other, (int, float)) else np.empty(1, kind[0])).dtype, None), self._rows)
    def __add__(self, other):
        return self._combined(other, np.add)
    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __add__
    def __truediv__(self, other):
        return self._combined(other, np.divide)
    __rtruediv__ = __truediv__
    def __eq__(self, other):
        return _series((np.bool_, None), self._rows)
    __lt__ = __le__ = __gt__ = __ge__ = __eq__
    def __getattr__(self, name):
        return self._unmodelled(name)

def _frame(columns, rows, is_open=False):
    frame = object.__new__(DataFrame)
    vars(frame).update(_columns=columns, _rows=rows, _is_open=is_open)
    return frame

def _are_names(names):
    return surely(isinstance(names, list) and all(is_constant(name) and not isinstance(name, bool) for name in names)) and surely(len(dict.fromkeys(names)) == len(names))

class DataFrame(_Table):
    ndim = 2
    def __init__(self, data=None, index=None, columns=None, dtype=None, copy=None):
        vars(self).update(_columns=_lost(), _rows=_lost(), _is_open=False)
        names = list(columns) if surely(isinstance(columns, (list, tuple))) else columns
        if surely(isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] <= _MOST_COLUMNS) and is_constant(data.shape[1]) and (surely(names is None) or _are_names(names)):
            assert names is None or len(names) == data.shape[1], f"gets {len(names)} names for the columns of {data}"
            kind = _kind_of(np.empty(1, data.dtype)) if dtype is None else _cast(dtype)
            vars(self).update(_columns=dict.fromkeys(names or range(data.shape[1]), kind), _rows=_Rows(len(data), "all"))
        elif surely(isinstance(data, dict) and index is None and columns is None and dtype is None and all(isinstance(one, (list, np.ndarray)) for one in data.values())) and _are_names(list(data)):
            counts = [*map(len, data.values()), 0]
            vars(self).update(_columns={name: _kind_of(values) for name, values in data.items()}, _rows=_Rows(counts[0], "all"))
    def _is_followed(self):
        return is_known(self._columns) and is_known(self._rows)
    def _is_closed(self):
        return self._is_followed() and surely(not self._is_open)
    @property
    def shape(self):
        return len(self), len(self._columns) if self._is_closed() else unknown_size()
    @property
    def columns(self):
        return _Names(list(self._columns)) if self._is_closed() else _lost()
    def __iter__(self):
        return list(self._columns) if self._is_closed() else _lost()
    def __contains__(self, name):
        return name in self._columns if self._is_closed() else _lost()
    def _with(self, rows):
        return _frame(self._columns, rows, self._is_open) if self._is_followed() and rows is not None else _lost()
    def _mapped(self, change):
        return _frame({name: change(kind) for name, kind in self._columns.items()}, self._rows) if self._is_closed() else _lost()
    def _shared_kind(self):
        """That of an array of all columns."""
        kinds = [*self._columns.values(), *[_scalars()] * self._is_open]
        if not kinds or not surely(all(kind is not None for kind in kinds)):
            return None
        dtypes = [kind[0] for kind in kinds]
        if surely(all(dtype == dtypes[0] for dtype in dtypes)) and is_known(dtypes[0]):
            return dtypes[0], None
        return (np.float64, None) if surely(all(dtype in (np.float64, np.int64) for dtype in dtypes)) else _scalars()
    def to_numpy(self, dtype=None, copy=False, **settings):
        if not surely(dtype is None):
            return np.empty(self.shape, dtype)
        kind = self._shared_kind() if self._is_followed() else None
        return _lost() if kind is None else np.empty(self.shape, kind[0])
    def _with_number(self, number, combine):
        if not surely(isinstance(number, (int, float))) or not self._is_followed() or (kind := self._shared_kind()) is None:
            return _lost()
        is_uniform = is_known(kind[0]) and surely(all(one[0] == kind[0] for one in self._columns.values()))
        made = (combine(np.empty(1, kind[0]), number).dtype, None) if is_uniform else _scalars()
        return _frame(dict.fromkeys(self._columns, made), self._rows, self._is_open)
    def __add__(self, other):
        return self._with_number(other, np.add)
    __radd__ = __sub__ = __mul__ = __rmul__ = __add__
    def __truediv__(self, other):
        return self._with_number(other, np.divide)
    def astype(self, dtype, **settings):
        return self._mapped(lambda kind: _cast(dtype))
    def _select(self, names):
        if surely(isinstance(names, _Names)):
            names = names._names
        if not self._is_followed() or not (_are_names(names) or (is_constant(names) and not isinstance(names, bool))):
            return _lost()
        if not isinstance(names, list):
            return _series(self._kind(names), self._rows, self)
        return _frame({name: self._kind(name) for name in names}, self._rows)
    def _kind(self, name):
        return self._columns.get(name, _scalars() if self._is_open else None)
    def __getitem__(self, key):
        if self._is_followed() and (_is_mask(key) or surely(isinstance(key, slice))):
            return self._with(_picked_rows(self._rows, key, True))
        return self._select(key)
    def __setitem__(self, key, value):
        names = key if surely(isinstance(key, list)) else [key]
        if not self._is_followed() or not _are_names(names) or surely(len(self) == 0):
            return self._forget()
        is_aligned = not surely(isinstance(value, Series)) or surely(value._rows is self._rows)
        kind = _kind_of(value) if names is key or not surely(isinstance(value, np.ndarray) and value.ndim != 1) else None
        kind = kind and (kind[0], kind[1] if self._rows.labels == "all" and names is not key else None)
        vars(self)["_columns"] = {**self._columns, **dict.fromkeys(names, kind if is_aligned else _of_another_dtype(kind))}
    def __setattr__(self, name, value):
        if name == "columns" and self._is_closed() and _are_names(value) and len(value) == len(self._columns):
            vars(self)["_columns"] = dict(zip(value, self._columns.values()))
        elif name == "index" and self._is_followed():
            vars(self)["_rows"] = _Rows(len(self), self._rows.labels)
        else:
            self._forget()
    def __delitem__(self, name):
        self.drop(columns=name, inplace=True)
    def pop(self, item):
        column = self._select(item)
        self.drop(columns=item, inplace=True)
        return column.copy()
    def drop(self, labels=None, axis=0, *, index=None, columns=None, inplace=False, **settings):
        if not self._is_followed() or not is_constant(axis):
            return self._giving(_lost(), inplace)
        names, index = (labels, None) if axis in (1, "columns") and labels is not None else (columns, index if labels is None else labels)
        names = names._names if surely(isinstance(names, _Names)) else [] if surely(names is None) else [names] if is_constant(names) else names
        if not _are_names(names):
            return self._giving(_lost(), inplace)
        kept = {name: kind for name, kind in self._columns.items() if name not in names}
        return self._giving(_frame(kept, self._rows if surely(index is None) else _Rows(unknown_size()), self._is_open), inplace)
    def _pick(self, key, by_position):
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if not self._is_followed() or not is_known(columns):
            return _lost()
        if surely(isinstance(columns, slice) and columns.start is None and columns.stop is None and columns.step is None):
            table = self
        elif not by_position:
            table = self._select(columns)
        elif self._is_closed() and not _is_mask(columns):
            table = self._select(self.columns[columns])
        else:
            is_one = surely(isinstance(columns, int))
            is_scalar = surely(all(kind is not None for kind in self._columns.values()))
            table = _lost() if not is_scalar else _series(_scalars(), self._rows, self) if is_one else _frame({}, self._rows, True) if surely(isinstance(columns, slice)) else _lost()
        if not is_known(table) or isinstance(table, Series):
            return table._pick(rows, by_position)
        if by_position and surely(isinstance(rows, int)):
            return _series(table._shared_kind(), _Rows(table.shape[1]))
        return table._with(_picked_rows(self._rows, rows, by_position))
    def __eq__(self, other):
        return _lost()
    def __getattr__(self, name):
        return self._unmodelled(name) if name in _MEMBERS or name.startswith(("_", "to_", "from_")) else self._select(name)

class _Names:
    __immutable__ = True
    def __init__(self, names):
        self._names = names
    def __len__(self):
        return len(self._names)
    def __iter__(self):
        return list(self._names)
    tolist = to_list = __iter__
    def __contains__(self, name):
        return name in self._names
    def __getitem__(self, index):
        if surely(isinstance(index, list) and all(type(one) is int for one in index)):
            return _Names([self._names[one] for one in index])
        if surely(isinstance(index, slice)):
            return _Names(self._names[index])
        return self._names[index] if surely(type(index) is int) else _lost()
    def __eq__(self, other):
        return _lost()
    def __getattr__(self, name):
        return _lost()
