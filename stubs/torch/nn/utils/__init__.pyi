import torch
from _checker import is_known, renames_state, surely
from torch.nn.parameter import Parameter

def weight_norm(module, name="weight", dim=0):
    """The weight stands for its direction, and its length is a further parameter."""
    weight = getattr(module, name)
    if is_known(weight) and surely(weight.ndim > 0):
        sizes = [] if dim in (None, -1) else [size if axis == dim % weight.ndim else 1 for axis, size in enumerate(weight.shape)]
        setattr(module, name + "_g", Parameter(weight.new_empty(sizes)))
    return renames_state(module)

def spectral_norm(module, *args, **kwargs):
    return renames_state(module)

def remove_weight_norm(module, *args, **kwargs):
    return module

def remove_spectral_norm(module, *args, **kwargs):
    return module

def skip_init(module_cls, *args, **kwargs):
    return module_cls(*args, **kwargs)

def clip_grad_norm_(parameters, *args, **kwargs): ...
def clip_grad_value_(parameters, *args, **kwargs) -> None: ...

def parameters_to_vector(parameters):
    return torch.cat([parameter.reshape(-1) for parameter in parameters])

def vector_to_parameters(vec, parameters) -> None: ...
