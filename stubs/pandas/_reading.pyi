import numpy as np
from _checker import is_constant, is_known, read_table, surely, unknown, unknown_size

from ._tables import _frame, _Rows, _scalars

_HARMLESS = ("encoding", "low_memory", "engine", "memory_map")
# With these, the file alone no longer tells the rows and columns. The cells are still numbers or text.
_UNMODELLED = ("dtype", "parse_dates", "na_values", "skiprows", "skipinitialspace", "comment", "thousands", "decimal", "on_bad_lines", "keep_default_na", "quoting", "nrows")

def read_csv(filepath_or_buffer, sep=",", *, delimiter=None, header="infer", names=None, index_col=None, usecols=None, **settings):
    if not is_constant(header) or not surely(all(name in _HARMLESS or name in _UNMODELLED for name in settings)):
        return unknown("a table that is read in a way that is not followed")
    has_header = header == 0 or (header == "infer" and names is None)
    is_plain = surely(all(name in _HARMLESS for name in settings) and header in (0, None, "infer") and is_constant(index_col))
    table = read_table(filepath_or_buffer, delimiter or sep, has_header) if is_plain else unknown()
    if not is_known(table) or not surely(names is None or len(names) == len(table[1])) or not surely(usecols is None or (index_col is None and isinstance(usecols, list))):
        return _frame({}, _Rows(unknown_size()), True)
    count, found = table
    labels = [column[0] for column in found] if names is None else list(names)
    columns = {
        label: _scalars() if dtype is None else (np.dtype(dtype), top)
        for position, (label, (_, dtype, top)) in enumerate(zip(labels, found))
        if (usecols is None or label in usecols or position in usecols) and (index_col is None or index_col is False or index_col not in (label, position))
    }
    return _frame(columns, _Rows(unknown_size() if count is None else count, "all"))
