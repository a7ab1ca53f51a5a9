from _attribute_dicts import Nested, merge_into
from _checker import entries_of

class Dict(Nested):
    _home = None
    def __missing__(self, key):
        """The new dict joins this one once something is put into it."""
        inner = type(self)()
        vars(inner)["_home"] = (self, key)
        return inner
    def __setitem__(self, key, value):
        entries_of(self)[key] = value
        if self._home is not None:
            self._home[0][self._home[1]] = self
            vars(self)["_home"] = None
    def __getattr__(self, key):
        return self[key]
    def update(self, *sources, **entries):
        merge_into(self, dict(*sources, **entries))
    def copy(self):
        return type(self)(self)
    def freeze(self, shouldFreeze=True) -> None: ...
    def unfreeze(self) -> None: ...
