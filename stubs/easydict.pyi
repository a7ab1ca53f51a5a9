from _attribute_dicts import Nested
from _checker import entries_of

class EasyDict(Nested):
    def __setitem__(self, key, value):
        entries_of(self)[key] = self._converted(value)
    def update(self, e=None, **f):
        for key, value in dict(e or {}, **f).items():
            self[key] = value
