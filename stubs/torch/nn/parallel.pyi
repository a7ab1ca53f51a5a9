from _checker import not_followed, passes_over, unknown

from ._module import Module

class DataParallel(Module):
    """It moves its inputs to the module's device, which is therefore left open."""

    def __init__(self, module, *args, **kwargs):
        self.module = module
    def forward(self, *args, **kwargs):
        if passes_over(self, "scatter", "replicate", "parallel_apply", "gather"):
            return unknown("a step of the layer is overridden")
        return self.module.to(device=unknown())(*args, **kwargs)
    scatter = replicate = parallel_apply = gather = not_followed

class DistributedDataParallel(DataParallel): ...
