from _checker import surely, unknown
from easydict import EasyDict

class Box(EasyDict):
    _unmodelled = ("merge_update", "to_yaml", "to_json", "to_toml")
    def __new__(cls, *args, **kwargs):
        has_settings = not surely(all("box" not in name for name in kwargs))
        return unknown("a Box with settings") if has_settings else object.__new__(cls)
    def copy(self):
        return type(self)(self)
    @classmethod
    def from_yaml(cls, *args, **kwargs):
        return unknown("a Box from a file")
    from_json = from_toml = from_yaml
