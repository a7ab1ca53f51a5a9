"""The device is whichever the machine has, so what is prepared fits any tensor."""

from contextlib import nullcontext

import torch
from _checker import forget, is_known, surely, unknown, unknown_size
from torch.utils.data import DataLoader

__hides_source__ = True

def _each_tensor(change, data):
    if not is_known(data):
        return data
    if isinstance(data, torch.Tensor):
        return change(data)
    if isinstance(data, dict):
        changed = {key: _each_tensor(change, value) for key, value in data.items()}
        return changed if type(data) is dict else type(data)(changed)
    if isinstance(data, (list, tuple)):
        changed = [_each_tensor(change, one) for one in data]
        return type(data)(*changed) if hasattr(data, "_fields") else tuple(changed) if isinstance(data, tuple) else changed
    return data

def _moved(data):
    return _each_tensor(lambda tensor: tensor.to(device=unknown()), data)

def _gathered(tensor):
    return tensor.new_empty(unknown_size(), *tensor.shape[1:]) if surely(tensor.ndim > 0) else unknown("a gathered scalar")

class _PreparedLoader(DataLoader):
    def __init__(self, loader):
        forget(self)
        self._loader, self.dataset = loader, loader.dataset
    def __len__(self):
        return unknown_size()
    def __iter__(self):
        return [_moved(batch) for batch in self._loader]

class Accelerator:
    __immutable__ = True
    def __init__(self, device_placement=True, split_batches=False, mixed_precision=None, *args, **kwargs):
        self.device = torch.device(unknown())
        self._mixes = not surely(mixed_precision in (None, "no"))
    def __getattr__(self, name):
        return unknown(f"`{name}` of an accelerator")
    def prepare_model(self, model, *args, **kwargs):
        model.to(device=unknown())
        return model.to(dtype=unknown()) if self._mixes else model
    def prepare_data_loader(self, data_loader, *args, **kwargs):
        return _PreparedLoader(data_loader)
    def _prepared(self, given):
        if surely(isinstance(given, torch.nn.Module)):
            return self.prepare_model(given)
        return _PreparedLoader(given) if surely(isinstance(given, DataLoader)) else given
    def prepare(self, *args, device_placement=None):
        prepared = tuple(self._prepared(one) for one in args)
        return prepared[0] if len(prepared) == 1 else prepared
    def unwrap_model(self, model, *args, **kwargs):
        return model
    def backward(self, loss, **kwargs):
        loss.backward(**kwargs)
    def gather(self, tensor):
        return _each_tensor(_gathered, tensor)
    def gather_for_metrics(self, input_data, use_gather_object=False):
        is_plain = surely(not use_gather_object and not isinstance(input_data, list))
        return self.gather(input_data) if is_plain else unknown("gathered objects")
    def reduce(self, tensor, *args, **kwargs):
        return tensor
    def autocast(self, *args, **kwargs):
        return torch.autocast("cuda")
    def accumulate(self, *args, **kwargs):
        return nullcontext()
    no_sync = accumulate
    main_process_first = accumulate
    local_main_process_first = accumulate
    def print(self, *args, **kwargs) -> None: ...
    log = print
    init_trackers = print
    register_for_checkpointing = print
    load_state = print
    def _reads(self, *args, **kwargs):
        return unknown("what an accelerator gives")
    clip_grad_norm_ = _reads
    save_state = _reads
    get_state_dict = _reads
    pad_across_processes = _reads
