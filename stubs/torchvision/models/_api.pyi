import torchvision
from _checker import unknown

def _get_enum_from_fn(fn):
    default = getattr(fn, "_default_weights", None)
    return unknown("the weights of a model") if default is None or callable(default) else type(default)

def get_weight(name):
    family, _, member = name.partition(".")
    return getattr(torchvision.models, family, unknown("the weights of a model"))[member]
