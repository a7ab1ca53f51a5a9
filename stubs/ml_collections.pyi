from contextlib import nullcontext

import ml_collections
from _attribute_dicts import Nested, merge_into
from _checker import entries_of, surely, unknown

# The names of the modules that this one stands for.
config_dict = ml_collections

class ConfigDict(Nested):
    _converts_items = False
    # References tie entries to each other, so that a later write may change any.
    _unmodelled = ("get_ref", "get_oneway_ref", "update_from_flattened_dict", "copy_and_resolve_references")
    def __init__(self, initial_dictionary=None, type_safe=True, convert_dict=True, **options):
        Nested.__init__(self, initial_dictionary)
    def _converted(self, value):
        return value if surely(isinstance(value, ConfigDict)) else Nested._converted(self, value)
    def __getitem__(self, key):
        entries, name = self._holder(key)
        return entries[name]
    def __setitem__(self, key, value):
        entries, name = self._holder(key)
        entries[name] = self._converted(value)
    def get(self, key, default=None):
        entries, name = self._holder(key)
        return entries.get(name, default)
    def _holder(self, key):
        """A key with dots leads into inner configs."""
        if surely(isinstance(key, str) and "." in key):
            outer, _, name = key.rpartition(".")
            return self[outer], name
        return entries_of(self), key
    def __iter__(self):
        return iter(self.keys())
    def keys(self):
        return sorted(entries_of(self))
    def values(self):
        return [self[key] for key in self.keys()]
    def items(self):
        return [(key, self[key]) for key in self.keys()]
    def update(self, *sources, **entries):
        merge_into(self, dict(*sources, **entries))
    def lock(self):
        return self
    unlock = lock
    def unlocked(self):
        return nullcontext(self)
    ignore_type = unlocked
    def to_yaml(self, *args, **kwargs):
        return unknown("the text of a config")
    to_json = to_json_best_effort = to_yaml

def create(**kwargs):
    return ConfigDict(kwargs)
