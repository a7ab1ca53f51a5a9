import numpy as np
from _checker import forget, is_known, some_integer, surely, unknown

class Space:
    __immutable__ = True
    def __init__(self, shape=None, dtype=None, seed=None):
        self._shape, self.dtype = None if shape is None else tuple(shape), None if dtype is None else np.dtype(dtype)
    @property
    def shape(self):
        return self._shape
    def sample(self, *args, **kwargs):
        return np.empty(self.shape, self.dtype)
    def __eq__(self, other):
        return self is other or unknown("whether spaces are equal")
    def __contains__(self, item):
        return unknown("whether a space holds a value")
    def __getattr__(self, name):
        return unknown("a part of a space")
    def _batched(self, count):
        return unknown("a space that is not followed")
    def _flat(self):
        return unknown("a space that is not followed")

def _batched(space, count):
    return space._batched(count) if is_known(space) else unknown("a space that is not followed")

def _vector(size, dtype):
    return Box(0, 1, (size,), dtype)

def _joined(spaces):
    parts = [flatten_space(space) for space in spaces]
    if not surely(all(is_known(part) for part in parts)):
        return unknown("a space that is not followed")
    whole = np.concatenate([part.sample() for part in parts])
    return _vector(len(whole), whole.dtype)

class Box(Space):
    def __init__(self, low, high, shape=None, dtype=np.float32, seed=None):
        if shape is None:
            bound = low if surely(isinstance(low, np.ndarray) and np.ndim(low) > 0) else high if is_known(low) else low
            shape = (1,) if surely(isinstance(bound, (int, float))) else np.shape(bound) if surely(np.ndim(bound) > 0) else np.shape(unknown())
        super().__init__(shape, dtype)
    @property
    def low(self):
        return np.empty(self.shape, self.dtype)
    high = low
    def _batched(self, count):
        return Box(0, 1, (count, *self.shape), self.dtype)
    def _flat(self):
        return _vector(self.sample().size, self.dtype)

class Discrete(Space):
    def __init__(self, n, seed=None, start=0, dtype=np.int64):
        super().__init__((), dtype)
        self.n, self.start = int(n), int(start)
    def sample(self, *args, **kwargs):
        return some_integer(self.start, self.start + self.n)
    def _batched(self, count):
        space = MultiDiscrete(np.empty(count, self.dtype), self.dtype)
        space._sizes = self.n * count
        return space
    def _flat(self):
        return _vector(self.n, self.dtype)

class MultiDiscrete(Space):
    def __init__(self, nvec, dtype=np.int64, seed=None, start=None):
        self.nvec = np.array(nvec, dtype=dtype)
        super().__init__(self.nvec.shape, dtype)
        self._sizes = int(self.nvec.sum())
    def __len__(self):
        return len(self.nvec)
    def _batched(self, count):
        return Box(0, 1, (count, *self.shape), self.dtype)
    def _flat(self):
        return _vector(self._sizes, self.dtype)

class MultiBinary(Space):
    def __init__(self, n, seed=None):
        self.n = n if surely(isinstance(n, int)) or not is_known(n) else tuple(n)
        super().__init__(np.empty(n).shape, np.int8)
    _batched = Box._batched
    _flat = Box._flat

class Tuple(Space):
    def __init__(self, spaces, seed=None):
        super().__init__()
        self.spaces = tuple(spaces)
    def __getitem__(self, index):
        return self.spaces[index]
    def __len__(self):
        return len(self.spaces)
    def __iter__(self):
        return iter(self.spaces)
    def sample(self, *args, **kwargs):
        return tuple(space.sample() for space in self.spaces)
    def _batched(self, count):
        return Tuple(_batched(space, count) for space in self.spaces)
    def _flat(self):
        return _joined(self.spaces)

class Dict(Space):
    __immutable__ = False
    def __init__(self, spaces=None, seed=None, *, sort_keys=True, **others):
        super().__init__()
        self._entries = {**dict(spaces or {}), **others}
    @property
    def spaces(self):
        """Whether the keys get sorted depends on the kind of mapping and on the version."""
        return self._entries if surely(list(self._entries) == sorted(self._entries)) else self._unordered()
    def _unordered(self):
        forget(self._entries)
        return unknown("the order of a space's keys")
    def __getitem__(self, key):
        return self._entries[key]
    def __setitem__(self, key, space):
        self._entries[key] = space
    def __len__(self):
        return len(self._entries)
    def __iter__(self):
        return iter(self.spaces)
    def keys(self):
        return self.spaces.keys()
    def values(self):
        return self.spaces.values()
    def items(self):
        return self.spaces.items()
    def sample(self, *args, **kwargs):
        return {key: space.sample() for key, space in self._entries.items()}
    def _batched(self, count):
        return Dict({key: _batched(space, count) for key, space in self._entries.items()})
    def _flat(self):
        return _joined(self._entries.values())

def flatten_space(space):
    return space._flat() if is_known(space) else unknown("a space that is not followed")

def flatdim(space):
    return flatten_space(space).shape[0]

def flatten(space, x):
    return np.asarray(x, dtype=space.dtype).flatten() if surely(isinstance(space, Box)) else flatten_space(space).sample()
