"""A config is a view of plain dicts and lists, which natives read and change. Its flags are not kept: a write that they forbid goes through."""

import os
import sys
from contextlib import nullcontext

import omegaconf as omegaconf
from _checker import (
    config_adopt,
    config_assign_words,
    config_container,
    config_copy,
    config_from,
    config_merge,
    config_node,
    config_parse,
    config_put,
    config_resolve,
    config_resolver,
    config_select,
    config_update,
    config_value,
    forget,
    is_known,
    read_file,
    surely,
    unknown,
    write_file,
)

# The names of the modules that this one stands for.
basecontainer = omegaconf
dictconfig = omegaconf
listconfig = omegaconf

MISSING = "???"

def II(interpolation):
    return "${" + interpolation + "}"

def SI(interpolation):
    return interpolation

def open_dict(config, *flags):
    return nullcontext(config)

read_write = open_dict
flag_override = open_dict

def _environment(name, *default):
    if not default or default[0] is None:
        return os.getenv(name)
    return os.getenv(name, str(default[0]))

def _is_mandatory(value):
    return surely(isinstance(value, str) and value == MISSING)

class Container:
    def __len__(self):
        return len(config_node(self))
    def __setitem__(self, key, value):
        config_put(self, key, value)
    def __delitem__(self, key):
        del config_node(self)[key]
    def __eq__(self, other):
        return other is not None and unknown("whether configs are equal")
    def __copy__(self):
        return config_copy(self)
    def copy(self):
        return config_copy(self)
    def clear(self):
        config_node(self).clear()
    def merge_with(self, *others):
        for other in others:
            config_merge(self, other)
    def merge_with_dotlist(self, dotlist):
        config_assign_words(self, dotlist)
    def merge_with_cli(self):
        config_assign_words(self, sys.argv[1:])
    def pretty(self, *args, **kwargs):
        return unknown("the text of a config")
    def _set_flag(self, flags, values):
        return self

BaseContainer = Container

class DictConfig(Container):
    __abstract_bases__ = ("Mapping", "MutableMapping")
    def __new__(cls, content, *args, **kwargs):
        return config_from(content) if cls is DictConfig else unknown("a subclass of DictConfig")
    def __init__(self, *args, **kwargs) -> None: ...
    def __getitem__(self, key):
        return config_value(self, config_node(self)[key])
    def __getattr__(self, key):
        node = config_node(self)
        if not is_known(key in node) or key in node:
            return config_value(self, node[key])
        if key in ("_content", "_metadata", "_parent", "_get_node", "_set_parent", "items_ex"):
            forget(self)
            return unknown("the inside of a config")
        raise AttributeError
    def __setattr__(self, key, value):
        config_put(self, key, value)
    def __delattr__(self, key):
        del config_node(self)[key]
    def __contains__(self, key):
        return key in config_node(self) and not _is_mandatory(config_node(self)[key])
    def __iter__(self):
        return iter(config_node(self))
    def keys(self):
        return config_node(self).keys()
    def values(self):
        return [config_value(self, value) for value in config_node(self).values()]
    def items(self):
        return [(key, config_value(self, value)) for key, value in config_node(self).items()]
    def get(self, key, default_value=None):
        return config_value(self, config_node(self)[key]) if key in self else default_value
    def pop(self, key, *default):
        value = self.get(key, *default) if default else self[key]
        config_node(self).pop(key, None)
        return value
    def setdefault(self, key, default=None):
        if key not in self:
            self[key] = default
        return self[key]
    def update(self, /, *sources, **entries):
        for key, value in dict(*sources, **entries).items():
            self[key] = value

class ListConfig(Container):
    __abstract_bases__ = ("Sequence",)
    def __new__(cls, content, *args, **kwargs):
        return config_from(content)
    def __init__(self, *args, **kwargs) -> None: ...
    def __getitem__(self, index):
        return list(self)[index] if isinstance(index, slice) else config_value(self, config_node(self)[index])
    def __iter__(self):
        return iter([config_value(self, item) for item in config_node(self)])
    def __contains__(self, item):
        return item in list(self)
    def __add__(self, other):
        return config_from([*self, *other])
    def __radd__(self, other):
        return config_from([*other, *self])
    def __iadd__(self, other):
        self.extend(other)
        return self
    def append(self, item):
        config_node(self).append(config_adopt(item))
    def extend(self, items):
        config_node(self).extend(config_adopt(list(items)))
    def insert(self, index, item):
        config_node(self).insert(index, config_adopt(item))
    def pop(self, index=-1):
        return config_value(self, config_node(self).pop(index))
    def __getattr__(self, name):
        if name not in ("remove", "sort", "reverse", "index", "count", "get"):
            raise AttributeError
        forget(self)
        return unknown("a method of a list in a config")

def _parsed(source):
    config = config_parse(source)
    return config_from({}) if surely(config is None) else config

def _nothing(*args, **kwargs) -> None: ...
def _not_known(*args, **kwargs):
    return unknown("what is asked of a config")

class OmegaConf:
    set_struct = set_readonly = clear_resolver = clear_resolvers = clear_cache = _nothing
    to_yaml = is_struct = is_readonly = has_resolver = get_type = missing_keys = is_interpolation = _not_known
    def create(obj=None, parent=None, flags=None):
        return _parsed(obj) if surely(isinstance(obj, str)) else config_from({} if surely(obj is None) else obj)
    structured = create
    def load(file_):
        return _parsed(file_ if surely(hasattr(file_, "read")) else read_file(file_, None, True))
    def save(config, f, resolve=False):
        if not surely(hasattr(f, "write")):
            write_file(f)
    def from_dotlist(dotlist):
        config = config_from({})
        config_assign_words(config, dotlist)
        return config
    def from_cli(args_list=None):
        return OmegaConf.from_dotlist(sys.argv[1:] if args_list is None else args_list)
    def merge(*configs):
        merged = config_copy(configs[0])
        for config in configs[1:]:
            merged = config_merge(merged, config)
        return merged
    unsafe_merge = merge
    def masked_copy(conf, keys):
        kept = [keys] if isinstance(keys, str) else keys
        return config_from({key: value for key, value in config_node(conf).items() if key in kept})
    def to_container(cfg, *, resolve=False, structured_config_mode=None, **options):
        return config_container(cfg, resolve, False) if structured_config_mode is None else unknown("a config with its schema")
    def to_object(cfg):
        return config_container(cfg, True, True)
    def resolve(cfg):
        config_resolve(cfg)
    def select(cfg, key, *, default=None, **options):
        return config_select(cfg, key, default)
    def update(cfg, key, value=None, *, merge=True, force_add=False):
        config_update(cfg, key, value, merge)
    def register_new_resolver(name, resolver, **options):
        config_resolver(name, resolver)
    def register_resolver(name, resolver, **options):
        """What its arguments are differs between versions, so its results stay unknown."""
    def is_missing(cfg, key):
        value = config_node(cfg).get(key) if isinstance(cfg, DictConfig) else config_node(cfg)[key]
        return _is_mandatory(value) if is_known(value) else _not_known()
    def is_config(obj):
        return isinstance(obj, Container)
    def is_dict(obj):
        return isinstance(obj, DictConfig)
    def is_list(obj):
        return isinstance(obj, ListConfig)
