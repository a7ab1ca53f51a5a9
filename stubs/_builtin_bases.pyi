"""What a class inherits from `dict`."""

from _checker import entries_of

class DictBase:
    def __init__(self, /, *sources, **entries):
        entries_of(self).update(*sources, **entries)
    def __getitem__(self, key):
        if hasattr(type(self), "__missing__") and key not in entries_of(self):
            return self.__missing__(key)
        return entries_of(self)[key]
    def __setitem__(self, key, value):
        entries_of(self)[key] = value
    def __delitem__(self, key):
        del entries_of(self)[key]
    def __len__(self):
        return len(entries_of(self))
    def __iter__(self):
        return iter(entries_of(self))
    def __contains__(self, key):
        return key in entries_of(self)
    def __or__(self, other):
        return entries_of(self) | other
    def __ior__(self, other):
        entries_of(self).update(other)
        return self
    def keys(self):
        return entries_of(self).keys()
    def values(self):
        return entries_of(self).values()
    def items(self):
        return entries_of(self).items()
    def get(self, key, default=None):
        return entries_of(self).get(key, default)
    def pop(self, key, *default):
        return entries_of(self).pop(key, *default)
    def popitem(self):
        return entries_of(self).popitem()
    def setdefault(self, key, default=None):
        return entries_of(self).setdefault(key, default)
    def update(self, /, *sources, **entries):
        entries_of(self).update(*sources, **entries)
    def clear(self):
        entries_of(self).clear()
    def copy(self):
        return entries_of(self).copy()
