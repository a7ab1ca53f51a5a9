import torch
from _checker import moved_batch, surely, unknown
from lightning.pytorch.core import _inert, _not_known, _nothing, _some_device, _some_number
from lightning.pytorch.trainer import _count_devices, is_full_precision

class _Loader:
    def __init__(self, loader, fabric):
        self._loader, self._fabric = loader, fabric
    def __len__(self):
        return len(self._loader) if surely(self._fabric.world_size == 1) else unknown("the length of a share of the data")
    def __iter__(self):
        batches = self._loader if surely(self._fabric.world_size == 1) else unknown("a share of the data")
        return iter([self._fabric.to_device(batch) for batch in batches])
    def __getattr__(self, name):
        return getattr(self._loader, name)

class Fabric:
    device = property(_some_device)
    global_rank = local_rank = node_rank = property(_some_number)
    print = log = log_dict = barrier = save = seed_everything = _nothing
    def __init__(self, **options):
        self.world_size = _count_devices(options) * options.get("num_nodes", 1)
        self._recasts = not is_full_precision(options.get("precision")) or not surely(not options.get("plugins"))
    def launch(self, function=None, *args, **kwargs):
        return None if function is None else function(self, *args, **kwargs)
    def setup_module(self, module, *args, **kwargs):
        if not surely(isinstance(module, torch.nn.Module)):
            return unknown("a module that is not known")
        return torch.nn.Module.to(module, unknown() if self._recasts else self.device)
    def setup(self, module, *optimizers, **options):
        module = self.setup_module(module)
        return (module, *optimizers) if optimizers and "scheduler" not in options else unknown() if optimizers else module
    def setup_optimizers(self, *optimizers):
        return optimizers[0] if len(optimizers) == 1 else optimizers
    def setup_dataloaders(self, *dataloaders, **options):
        loaders = [_Loader(loader, self) for loader in dataloaders]
        return loaders[0] if len(loaders) == 1 else loaders
    def to_device(self, obj):
        return self.setup_module(obj) if surely(isinstance(obj, torch.nn.Module)) else moved_batch(obj, self._recasts)
    def backward(self, tensor, *args, model=None, **kwargs):
        tensor.backward(*args, **kwargs)
    def load(self, path, state=None, **options):
        for name, value in state.items() if surely(isinstance(state, dict)) else ():
            if not surely(isinstance(value, torch.nn.Module)):
                state[name] = _not_known()
        return _not_known()
    def __getattr__(self, name):
        return unknown("what a callback does") if name == "call" else _inert()
