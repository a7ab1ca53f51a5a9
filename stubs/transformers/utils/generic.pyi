from contextlib import nullcontext

from _checker import entries_of, is_known, parameter_names, surely, unknown

class ModelOutput(dict):
    """Its entries are the fields that are not None."""

    def __init__(self, /, *sources, **entries):
        for name, value in dict(*sources, **entries).items():
            self[name] = value
    def __post_init__(self):
        entries_of(self).update({name: value for name, value in vars(self).items() if not surely(value is None)})
    def __getitem__(self, key):
        if isinstance(key, str):
            return entries_of(self)[key] if key in entries_of(self) else unknown(f"the output `{key}`")
        return self.to_tuple()[key]
    def __setitem__(self, key, value):
        entries_of(self)[key] = vars(self)[key] = value
    def __setattr__(self, name, value):
        if not surely(value is None) and name in vars(self):
            entries_of(self)[name] = value
        vars(self)[name] = value
    @property
    def past_key_values(self):
        return self.cache
    def to_tuple(self):
        values = tuple(entries_of(self).values())
        for position, value in enumerate(values):
            # One that may be None may shift all after it.
            if not surely(value is not None):
                return (*values[:position], *unknown("a model's further outputs"))
        return values

def can_return_tuple(function):
    def returning(self, *args, return_dict=None, **kwargs):
        output = function(self, *args, **kwargs)
        if return_dict is None:
            return_dict = self.config.return_dict if hasattr(self, "config") else True
        return output if return_dict or isinstance(output, tuple) else output.to_tuple()
    returning.__wrapped__ = function
    return returning

_FROM_CONFIG = ("use_cache", "vision_feature_layer", "vision_feature_select_strategy", "vision_aspect_ratio")

def merge_with_config_defaults(function):
    names = parameter_names(function)
    if not is_known(names):
        return function
    def merging(self, *args, **kwargs):
        for name in _FROM_CONFIG:
            if name not in names[: len(args) + 1] and surely(kwargs.get(name) is None) and hasattr(self.config, name):
                kwargs[name] = getattr(self.config, name)
        return function(self, *args, **kwargs)
    merging.__wrapped__ = function
    return merging

def is_flash_attention_requested(config=None, requested_attention_implementation=None):
    return "flash" in ((requested_attention_implementation if config is None else config._attn_implementation) or "")

def maybe_autocast(*args, **kwargs):
    return nullcontext()
