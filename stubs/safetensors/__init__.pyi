from _checker import is_known, load_value, surely, unknown

__hides_source__ = True

class _Slice:
    def __init__(self, tensor):
        self._tensor = tensor
    def __getattr__(self, name):
        return unknown(f"no rule for `{name}`")
    def __getitem__(self, index):
        return self._tensor[index]
    def get_shape(self):
        return list(self._tensor.shape)

class safe_open:
    def __init__(self, filename, framework, device="cpu", **kwargs):
        is_torch, is_numpy = surely(framework in ("pt", "torch", "pytorch")), surely(framework in ("np", "numpy"))
        self._tensors = unknown("the arrays of another framework")
        if is_torch or is_numpy:
            self._tensors = load_value(filename, "safetensors", device, "torch" if is_torch else "numpy")
    def __getattr__(self, name):
        return unknown(f"no rule for `{name}`")
    def __enter__(self):
        return self
    def __exit__(self, *error) -> None: ...
    def keys(self):
        return sorted(self._tensors) if is_known(self._tensors) else self._tensors
    def offset_keys(self):
        return list(self._tensors)
    def get_tensor(self, name):
        return self._tensors[name][...]
    def get_slice(self, name):
        return _Slice(self._tensors[name])
