import torch
from _checker import renames_state

def weight_norm(module, *args, **kwargs):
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
