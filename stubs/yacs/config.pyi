import ast
import copy

import yaml
from _attribute_dicts import Nested
from _checker import forget, is_known, surely, unknown

def _decoded(value):
    """Text that is a Python literal, such as "(3, 4)", stands for its value."""
    if not surely(isinstance(value, str)):
        return value
    try:
        return ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return value

class CfgNode(Nested):
    _converts_items = False
    def __init__(self, init_dict=None, key_list=None, new_allowed=False):
        Nested.__init__(self, init_dict)
    def _replace(self, key, value):
        old = self.get(key)
        if surely(isinstance(value, dict) and isinstance(old, CfgNode)):
            old.merge_from_other_cfg(value)
        elif surely(isinstance(value, (list, tuple)) and isinstance(old, (list, tuple))):
            self[key] = type(old)(value)
        else:
            self[key] = self._converted(value) if is_known(old) or not surely(isinstance(value, dict)) else old
    def merge_from_other_cfg(self, cfg_other):
        if not is_known(cfg_other):
            forget(self)
            return
        for key, value in cfg_other.items():
            self._replace(key, _decoded(value))
    def merge_from_file(self, cfg_filename):
        with open(cfg_filename) as file:
            self.merge_from_other_cfg(self.load_cfg(file))
    def merge_from_list(self, cfg_list):
        for name, value in zip(cfg_list[0::2], cfg_list[1::2]):
            if not is_known(name):
                forget(self)
                return
            node = self
            *steps, key = name.split(".")
            for step in steps:
                node = node[step]
            node._replace(key, _decoded(value))
    @classmethod
    def load_cfg(cls, cfg_file_obj_or_str):
        loaded = yaml.safe_load(cfg_file_obj_or_str)
        return cls(loaded) if surely(loaded is None or isinstance(loaded, dict)) else unknown("a config that is not known")
    def clone(self):
        return copy.deepcopy(self)
    def freeze(self, *args, **kwargs) -> None: ...
    defrost = set_new_allowed = register_deprecated_key = register_renamed_key = freeze
    def dump(self, **kwargs):
        return unknown("what is asked of a config")
    is_frozen = is_new_allowed = dump
