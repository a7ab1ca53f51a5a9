import torch
from _checker import is_known, renames_state, surely, unknown, unknown_size
from torch.nn.parameter import Parameter

def _take_weight(module, name):
    """The parameter's name is left to a plain tensor, which each call computes anew."""
    weight = getattr(module, name)
    delattr(module, name)
    setattr(renames_state(module), name, weight.clone().to(unknown(), unknown()))
    return weight

def _lengths(weight, dim):
    if not (is_known(weight) and surely(weight.ndim > 0)):
        return Parameter(unknown())
    sizes = [] if dim in (None, -1) else [size if axis == dim % weight.ndim else 1 for axis, size in enumerate(weight.shape)]
    return Parameter(weight.new_empty(sizes))

def _singular_vectors(weight):
    return weight.new_empty(unknown_size()), weight.new_empty(unknown_size())

def weight_norm(module, name="weight", dim=0):
    weight = _take_weight(module, name)
    setattr(module, name + "_g", _lengths(weight, dim))
    setattr(module, name + "_v", Parameter(weight))
    return module

def spectral_norm(module, name="weight", *args, **kwargs):
    weight = _take_weight(module, name)
    setattr(module, name + "_orig", weight)
    for suffix, vector in zip(("_u", "_v"), _singular_vectors(weight)):
        module.register_buffer(name + suffix, vector)
    return module

def _give_weight_back(module, name, *suffixes):
    weight = getattr(module, name + suffixes[0])
    for suffix in ("", *suffixes):
        delattr(module, name + suffix)
    setattr(module, name, Parameter(weight))
    return module

def remove_weight_norm(module, name="weight"):
    return _give_weight_back(module, name, "_v", "_g")

def remove_spectral_norm(module, name="weight"):
    return _give_weight_back(module, name, "_orig", "_u", "_v")

def skip_init(module_cls, *args, **kwargs):
    return module_cls(*args, **kwargs)

def clip_grad_norm_(parameters, *args, **kwargs): ...
def clip_grad_value_(parameters, *args, **kwargs) -> None: ...
def parameters_to_vector(parameters):
    return torch.cat([parameter.reshape(-1) for parameter in parameters])

def vector_to_parameters(vec, parameters):
    for parameter in parameters:
        parameter.data = parameter.to(vec)
