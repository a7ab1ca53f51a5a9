"""The parts of `torch` that are about the program, not about a tensor's shape."""

import torch
from _checker import (
    compiled,
    is_given_false,
    load_value,
    new_device,
    new_size,
    save_value,
    set_autocast,
    surely,
    unknown,
)
from _checker import get_default_dtype as get_default_dtype
from _checker import set_default_device as set_default_device
from _checker import set_default_dtype as set_default_dtype
from torch.func import vmap as vmap

class Size:
    __new__ = new_size

class device:
    __new__ = new_device

class dtype: ...

class _GradMode:
    def __new__(cls, *args, **kwargs):
        return args[0] if args and surely(callable(args[0])) else super().__new__(cls)
    def __init__(self, *args, **kwargs) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *error) -> None: ...
    def __call__(self, function):
        return function

class no_grad(_GradMode): ...
class enable_grad(_GradMode): ...
class inference_mode(_GradMode): ...
class set_grad_enabled(_GradMode): ...

def set_autocast_enabled(device_type, enabled=None):
    set_autocast(*(("cuda", device_type) if enabled is None else (device_type, enabled)))

class autocast:
    def __init__(self, device_type, dtype=None, enabled=True, cache_enabled=None):
        self.device, self._enabled = device_type, enabled
    def __enter__(self):
        set_autocast(self.device, self._enabled)
    def __exit__(self, *error) -> None: ...
    def __call__(self, function):
        def under_autocast(*args, **kwargs):
            with self:
                return function(*args, **kwargs)
        return under_autocast

compile = compiled

def is_tensor(obj):
    return isinstance(obj, torch.Tensor)

def _assert(condition, message):
    if is_given_false():
        raise AssertionError
    assert condition, message

def _check(cond, message=None):
    if is_given_false():
        raise RuntimeError
    assert cond, "fails for these sizes"

def set_default_tensor_type(t):
    set_default_dtype(unknown())
    set_default_device(unknown())

def manual_seed(seed): ...
def save(obj, f, *args, **kwargs):
    save_value(f, "torch", obj)

def load(f, map_location=None, *args, **kwargs):
    return load_value(f, "torch", map_location)
