from _checker import unknown

from ._module import Module

class DataParallel(Module):
    """It moves its inputs to the module's device, which is therefore left open."""

    def __init__(self, module, *args, **kwargs):
        self.module = module
    def forward(self, *args, **kwargs):
        return self.module.to(device=unknown())(*args, **kwargs)

class DistributedDataParallel(DataParallel): ...
