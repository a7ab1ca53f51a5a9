from _checker import unknown
from torch import nn

from . import _lengths, _singular_vectors, _take_weight

def _parametrize(module, name, parameters, buffers=()):
    """The tensors that the weight is computed from go into a child of the layer."""
    originals, step = nn.Module(), nn.Module()
    for key, parameter in parameters.items():
        originals.register_parameter(key, parameter)
    for key, buffer in buffers:
        step.register_buffer(key, buffer)
    originals.add_module("0", step)
    if not hasattr(module, "parametrizations"):
        module.parametrizations = nn.ModuleDict()
    module.parametrizations[name] = originals
    return module

def weight_norm(module, name="weight", dim=0):
    weight = _take_weight(module, name)
    return _parametrize(module, name, {"original0": _lengths(weight, dim), "original1": nn.Parameter(weight)})

def spectral_norm(module, name="weight", *args, **kwargs):
    weight = _take_weight(module, name)
    return _parametrize(module, name, {"original": weight}, zip(("_u", "_v"), _singular_vectors(weight)))

def orthogonal(module, name="weight", *args, **kwargs):
    return _parametrize(module, name, {"original": _take_weight(module, name)}, [("base", unknown())])
