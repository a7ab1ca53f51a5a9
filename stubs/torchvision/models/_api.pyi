"""The registry fills only as each model's module is run, so names are looked up in the packages instead."""

from _checker import is_constant, unknown
from torchvision import models

def _find(name):
    for package in ("", "segmentation", "video", "detection") if is_constant(name) else ():
        found = getattr(getattr(models, package) if package else models, name, None)
        if found is not None:
            return found
    return unknown("a model that is not known")

def get_model_builder(name):
    return _find(name.lower())

def _get_enum_from_fn(fn):
    default = getattr(fn, "_default_weights", None)
    return unknown("the weights of a model") if default is None or callable(default) else type(default)

def get_weight(name):
    family, _, member = name.partition(".")
    return _find(family)[member]
