from types import MethodType

import torch
from _checker import (
    call_module,
    cast_all,
    cast_floating,
    children_by_name,
    convert,
    forget,
    listed,
    load_state,
    new_buffer,
    not_followed,
    note_buffer,
    only_initialises,
    renames_state,
    state_of,
    surely,
    train_all,
    unknown,
)

class RemovableHandle:
    def __init__(self, module, kind, hook, with_kwargs, prepend):
        self.kind, self.hook, self.with_kwargs, self.active = kind, hook, with_kwargs, True
        module._hooks = (self, *module._hooks) if prepend else (*module._hooks, self)
    def remove(self):
        self.active = False
    def __enter__(self):
        return self
    def __exit__(self, *error):
        self.active = False

class Module:
    training = True
    _hooks = ()
    __call__ = call_module
    to = convert
    to_empty = convert
    train = train_all
    get_extra_state = set_extra_state = not_followed

    def __init__(self, *args, **kwargs) -> None: ...
    def forward(self, *args, **kwargs): ...
    def _call_with_hooks(self, *args, **kwargs):
        for handle in self._hooks:
            if handle.kind == "before" and handle.active:
                if handle.with_kwargs:
                    changed = handle.hook(self, args, kwargs)
                    if changed is not None:
                        args, kwargs = changed
                else:
                    changed = handle.hook(self, args)
                    if changed is not None:
                        args = changed if isinstance(changed, tuple) else (changed,)
        output = self.forward(*args, **kwargs)
        for handle in self._hooks:
            if handle.kind == "after" and handle.active:
                given = (args, kwargs) if handle.with_kwargs else (args,)
                changed = handle.hook(self, *given, output)
                if changed is not None:
                    output = changed
        return output
    def register_forward_pre_hook(self, hook, *, prepend=False, with_kwargs=False):
        return RemovableHandle(self, "before", hook, with_kwargs, prepend)
    def register_forward_hook(self, hook, *, prepend=False, with_kwargs=False, always_call=False):
        return RemovableHandle(self, "after", hook, with_kwargs, prepend)
    def _lose_hooks(self, replacement=None):
        """Code that reaches for torch's own tables of hooks may remove any."""
        for handle in self._hooks:
            handle.active = unknown()
        return unknown()
    _forward_hooks = _forward_pre_hooks = property(_lose_hooks, _lose_hooks)
    def register_backward_hook(self, hook, prepend=False):
        forget(hook)
        forget(MethodType(hook, self))
        return unknown()
    register_full_backward_hook = register_backward_hook
    register_full_backward_pre_hook = register_backward_hook
    def register_load_state_dict_pre_hook(self, hook, with_module=False):
        renames_state(self)
        return unknown()
    register_load_state_dict_post_hook = register_load_state_dict_pre_hook
    register_state_dict_pre_hook = register_load_state_dict_pre_hook
    register_state_dict_post_hook = register_load_state_dict_pre_hook
    _register_state_dict_hook = register_load_state_dict_pre_hook
    _register_load_state_dict_pre_hook = register_load_state_dict_pre_hook
    def register_buffer(self, name, tensor, persistent=True):
        setattr(self, name, new_buffer(None, tensor))
        note_buffer(self, name, persistent)
    def register_parameter(self, name, param):
        setattr(self, name, param)
    def add_module(self, name, module):
        setattr(self, name, module)
    def register_module(self, name, module):
        setattr(self, name, module)
    def get_submodule(self, target):
        found = self
        for name in target.split(".") if target else ():
            found = getattr(found, name)
        return found
    def get_parameter(self, target):
        return self.get_submodule(target)
    def get_buffer(self, target):
        return self.get_submodule(target)
    def set_submodule(self, target, module, strict=False):
        if isinstance(target, str):
            parent, _, name = target.rpartition(".")
            setattr(self.get_submodule(parent), name, module)
        else:
            forget(self)
    @property
    def _modules(self):
        return children_by_name(self)
    @_modules.setter
    def _modules(self, children):
        forget(self)
    @property
    def _parameters(self):
        return vars(self)
    @property
    def _buffers(self):
        return vars(self)
    def modules(self, remove_duplicate=True):
        return listed(self, "module", -1, False) if remove_duplicate else unknown()
    def named_modules(self, memo=None, prefix="", remove_duplicate=True):
        return listed(self, "module", -1, True) if prefix == "" and remove_duplicate else unknown()
    def children(self):
        return listed(self, "child", 1, False)
    def named_children(self):
        return listed(self, "child", 1, True)
    def parameters(self, recurse=True):
        return listed(self, "parameter", -1 if recurse else 1, False)
    def named_parameters(self, prefix="", recurse=True, remove_duplicate=True):
        return listed(self, "parameter", -1 if recurse else 1, True) if prefix == "" and remove_duplicate else unknown()
    def buffers(self, recurse=True):
        return listed(self, "buffer", -1 if recurse else 1, False)
    def named_buffers(self, prefix="", recurse=True, remove_duplicate=True):
        return listed(self, "buffer", -1 if recurse else 1, True) if prefix == "" and remove_duplicate else unknown()
    def apply(self, fn):
        for module in () if only_initialises(fn) else listed(self, "children first", -1, False):
            fn(module)
        return self
    def eval(self):
        return self.train(False)
    def cpu(self):
        return convert(self, "cpu")
    def cuda(self, device=None):
        return convert(self, "cuda")
    def xpu(self, device=None):
        return convert(self, "xpu")
    def ipu(self, device=None):
        return convert(self, "ipu")
    def mtia(self, device=None):
        return convert(self, "mtia")
    def type(self, dst_type):
        return cast_all(self, torch.empty(0, device="meta").type(dst_type))
    def _apply(self, fn, recurse=True):
        for child in self.children() if recurse else ():
            child._apply(fn)
        for parameter in self.parameters(recurse=False):
            parameter.data = fn(parameter)
        for name, buffer in self.named_buffers(recurse=False):
            setattr(self, name, new_buffer(None, fn(buffer)))
        return self
    def float(self):
        return cast_floating(self, torch.float32)
    def double(self):
        return cast_floating(self, torch.float64)
    def half(self):
        return cast_floating(self, torch.float16)
    def bfloat16(self):
        return cast_floating(self, torch.bfloat16)
    def requires_grad_(self, requires_grad=True):
        return self
    def share_memory(self):
        return self
    def zero_grad(self, set_to_none=True) -> None: ...
    def compile(self, *args, **kwargs) -> None: ...
    def state_dict(self, destination=None, prefix="", keep_vars=False):
        if surely(destination is None and prefix == "" and not keep_vars):
            return state_of(self)
        forget(destination)
        return unknown("a state dict with options")
    def load_state_dict(self, state_dict, strict=True, assign=False):
        return load_state(self, state_dict, strict, assign)
    def extra_repr(self): ...
