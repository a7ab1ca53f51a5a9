import os

import numpy
from _checker import is_constant, load_value, save_value, surely, unknown, unknown_size, write_file

class _NpzFile:
    def __init__(self, arrays):
        self._arrays, self.files = arrays, list(arrays)
    def __getattr__(self, name):
        return unknown(f"no rule for `NpzFile.{name}`")
    def __enter__(self):
        return self
    def __exit__(self, *error) -> None: ...
    def close(self) -> None: ...
    def __len__(self):
        return len(self._arrays)
    def __iter__(self):
        return iter(self._arrays)
    def __contains__(self, key):
        return key in self._arrays
    def __getitem__(self, key):
        return self._arrays[key].copy()
    def get(self, key, default=None):
        return self[key] if key in self._arrays else default
    def keys(self):
        return self._arrays.keys()
    def values(self):
        return [self[key] for key in self._arrays]
    def items(self):
        return [(key, self[key]) for key in self._arrays]

def _with_suffix(file, suffix):
    name = os.fspath(file)
    return name + suffix if is_constant(name) and not name.endswith(suffix) else name

def _stored(value):
    """Other objects are pickled into an array of no axes."""
    is_array = surely(isinstance(value, (numpy.ndarray, list, tuple, int, float)) or hasattr(value, "__array__"))
    return numpy.asarray(value) if is_array else unknown("an array of objects")

def save(file, arr, *args, **kwargs):
    save_value(_with_suffix(file, ".npy"), "numpy", _stored(arr))

def savez(file, *args, allow_pickle=True, **kwds):
    arrays = {**kwds, **{"arr_" + str(index): value for index, value in enumerate(args)}}
    save_value(_with_suffix(file, ".npz"), "numpy", {name: _stored(value) for name, value in arrays.items()})

savez_compressed = savez

def memmap(filename, dtype=numpy.uint8, mode="r+", offset=0, shape=None, order="C"):
    if not surely(mode in ("r", "c")):
        write_file(filename)
    return numpy.empty(unknown_size() if shape is None else shape, dtype)

def load(file, *args, **kwargs):
    found = load_value(file, "numpy")
    return _NpzFile(found) if surely(isinstance(found, dict)) else found
