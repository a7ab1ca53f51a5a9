"""A cache only knows which layers have used it. What it holds for those has an unknown length."""

from _checker import unknown, unknown_size

class Cache:
    _is_new = False
    def __init__(self, *args, **kwargs) -> None: ...
    def update(self, key_states, value_states, layer_idx=None, *args, **kwargs):
        if self._is_new and layer_idx not in self._used:
            self._used = (*self._used, layer_idx)
            return key_states, value_states
        length = unknown_size()
        return tuple(one.new_empty(*one.shape[:-2], length, one.shape[-1]) for one in (key_states, value_states))
    def get_seq_length(self, layer_idx=0):
        return 0 if self._is_new and layer_idx not in self._used else unknown_size()
    def __len__(self):
        return unknown_size()
    def __getattr__(self, name):
        self._is_new = False
        return unknown("what a cache holds")

class DynamicCache(Cache):
    def __init__(self, ddp_cache_data=None, *args, **kwargs):
        self._is_new, self._used = ddp_cache_data is None, ()

class StaticCache(Cache): ...

class EncoderDecoderCache(Cache):
    def __init__(self, own, cross=None):
        self.self_attention_cache, self.cross_attention_cache = (Cache(), Cache()) if cross is None else (own, cross)
        self.is_updated = {} if self.cross_attention_cache._is_new else unknown()
    def get_seq_length(self, layer_idx=0):
        return self.self_attention_cache.get_seq_length(layer_idx)
