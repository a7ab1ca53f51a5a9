from torch.nn._module import *

def register_module_forward_pre_hook(hook):
    return RemovableHandle(Module, "before", hook, False, False)

def register_module_forward_hook(hook, *, with_kwargs=False, always_call=False):
    return RemovableHandle(Module, "after", hook, with_kwargs, False)
