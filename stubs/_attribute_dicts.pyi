"""Dicts whose entries are attributes too."""

from _checker import entries_of, forget, is_known, surely, unknown

class AttributeDict(dict):
    def __getattr__(self, key):
        if not is_known(key in self) or key in self:
            return self[key]
        raise AttributeError
    def __setattr__(self, key, value):
        self[key] = value
    def __delattr__(self, key):
        del self[key]

class Nested(AttributeDict):
    """A dict that is stored in one becomes one. So do those in lists and tuples, unless the class says otherwise."""
    _converts_items = True
    _unmodelled = ()
    def __init__(self, /, *sources, **entries):
        for key, value in dict(*[one for one in sources if not surely(one is None)], **entries).items():
            entries_of(self)[key] = self._converted(value)
    def _converted(self, value):
        if surely(isinstance(value, dict)):
            return type(self)(value)
        if self._converts_items and surely(isinstance(value, list)):
            return [self._converted(item) for item in value]
        if self._converts_items and surely(isinstance(value, tuple)):
            return tuple(self._converted(item) for item in value)
        return value
    def __getattr__(self, key):
        if key in self._unmodelled:
            forget(self)
            return unknown(f"`{key}` is not followed")
        return AttributeDict.__getattr__(self, key)
    def to_dict(self):
        return _plain(self)

def _plain(value):
    if surely(isinstance(value, dict)):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if surely(isinstance(value, list)) else value

def merge_into(target, source):
    for key, value in source.items():
        if surely(isinstance(value, dict) and isinstance(entries_of(target).get(key), Nested)):
            merge_into(target[key], value)
        elif surely(isinstance(value, dict) and key in target and not isinstance(target[key], (int, float, str, list, tuple, type(None)))):
            target[key] = unknown("a merge with an entry that is not known")
        else:
            target[key] = target._converted(value)
