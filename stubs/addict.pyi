from _attribute_dicts import Nested, merge_into

class Dict(Nested):
    def __missing__(self, key):
        self[key] = type(self)()
        return self[key]
    def __getattr__(self, key):
        return self[key]
    def update(self, *sources, **entries):
        merge_into(self, dict(*sources, **entries))
    def copy(self):
        return type(self)(self)
    def freeze(self, shouldFreeze=True) -> None: ...
    def unfreeze(self) -> None: ...
