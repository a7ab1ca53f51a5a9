from collections import OrderedDict

from _checker import (
    add_layers,
    drop_layer,
    entries_of,
    forget,
    layers_of,
    named_layers,
    not_followed,
    passes_over,
    replace_layer,
    set_layer,
    surely,
)
from torch import Tensor

from ._module import Module
from .parameter import Parameter

class _LayersByName:
    def __init__(self, container):
        self.container = container
    def items(self):
        return named_layers(self.container)
    def keys(self):
        return [name for name, _ in self.items()]
    def values(self):
        return layers_of(self.container)
    def __iter__(self):
        return iter(self.keys())
    def __len__(self):
        return len(self.values())
    def __contains__(self, name):
        return name in self.keys()
    def __getitem__(self, name):
        return getattr(self.container, name)
    def get(self, name, default=None):
        return getattr(self.container, name, default)
    def __setitem__(self, name, layer):
        set_layer(self.container, name, layer)
    def __delitem__(self, name):
        drop_layer(self.container, name)
    def pop(self, name, *default):
        layer = getattr(self.container, name, *default)
        drop_layer(self.container, name)
        return layer
    def update(self, layers):
        for name, layer in dict(layers).items():
            set_layer(self.container, name, layer)

def _as_parameter(value):
    return Parameter(value) if surely(isinstance(value, Tensor)) and not surely(isinstance(value, Parameter)) else value

class _Ordered(Module):
    __setattr__ = set_layer
    __delattr__ = drop_layer
    _modules = property(_LayersByName, lambda self, children: forget(self))
    def __iter__(self):
        return iter(layers_of(self))
    def __len__(self):
        return len(layers_of(self))
    def __getitem__(self, idx):
        found = layers_of(self)[idx]
        return self._like(found) if isinstance(idx, slice) else found
    def __setitem__(self, idx, module):
        if not replace_layer(self, idx, module):
            layers = layers_of(self)
            layers[idx] = module
            add_layers(self, layers, True)
    def __delitem__(self, idx):
        layers = layers_of(self)
        del layers[idx]
        add_layers(self, layers, True)
    def __add__(self, other):
        return self._like([*self, *other])
    def _add_all(self, layers, *steps):
        add_layers(self, layers)
        if passes_over(self, "add_module", *steps):
            forget(self)
        return self
    def __iadd__(self, other):
        return self._add_all(other, "extend")
    def append(self, module):
        return self._add_all((module,))
    def extend(self, modules):
        return self._add_all(modules, "append")
    def insert(self, index, module):
        layers = layers_of(self)
        layers.insert(index, module)
        return add_layers(self, layers, True)
    def pop(self, key):
        found = self[key]
        del self[key]
        return found

class Sequential(_Ordered):
    def __init__(self, *args):
        self._add_all(args)
    def _like(self, layers):
        return Sequential(*layers)
    def __getitem__(self, idx):
        if isinstance(idx, slice) and surely(all(isinstance(name, str) for name, _ in named_layers(self))):
            return Sequential(dict(named_layers(self)[idx]))
        return super().__getitem__(idx)
    def __mul__(self, other):
        return Sequential(*layers_of(self) * other)
    __rmul__ = __mul__
    def __imul__(self, other):
        return add_layers(self, layers_of(self) * (other - 1))
    def forward(self, input):
        for layer in self if passes_over(self, "__iter__") else layers_of(self):
            input = layer(input)
        return input

class ModuleList(_Ordered):
    def __init__(self, modules=None):
        self._add_all(() if modules is None else modules, "extend", "__iadd__")
    def _like(self, layers):
        return ModuleList(layers)

class ParameterList(_Ordered):
    def __init__(self, values=None):
        if values is not None:
            self.extend(values)
    def append(self, value):
        return add_layers(self, (_as_parameter(value),))
    def extend(self, values):
        return add_layers(self, map(_as_parameter, values))
    __iadd__ = extend
    def __setitem__(self, idx, param):
        super().__setitem__(idx, _as_parameter(param))
    def _like(self, layers):
        return ParameterList(layers)

class _Keyed(Module):
    def __getitem__(self, key):
        return entries_of(self)[key]
    def __getattr__(self, name):
        return entries_of(self)[name] if name in entries_of(self) else super().__getattr__(name)
    def __setattr__(self, name, value):
        if isinstance(value, Module):
            entries_of(self)[name] = value
        else:
            object.__setattr__(self, name, value)
    def __setitem__(self, key, module):
        entries_of(self)[key] = module
    def __delitem__(self, key):
        del entries_of(self)[key]
    def __len__(self):
        return len(entries_of(self))
    def __iter__(self):
        return iter(entries_of(self))
    def __contains__(self, key):
        return key in entries_of(self)
    def add_module(self, name, module):
        entries_of(self)[name] = module
    def keys(self):
        return entries_of(self).keys()
    def values(self):
        return entries_of(self).values()
    def items(self):
        return entries_of(self).items()
    def get(self, key, default=None):
        return entries_of(self).get(key, default)
    def pop(self, key):
        return entries_of(self).pop(key)
    def clear(self):
        entries_of(self).clear()
    def update(self, modules):
        entries_of(self).update(modules)
        if passes_over(self, "add_module", "__setitem__"):
            forget(self)

class ModuleDict(_Keyed):
    def __init__(self, modules=None):
        if modules is not None:
            self.update(modules)

class ParameterDict(_Keyed):
    copy = fromkeys = popitem = setdefault = __ior__ = not_followed
    def __init__(self, parameters=None):
        if parameters is not None:
            self.update(parameters)
    def update(self, parameters):
        entries = dict(parameters)
        is_sorted = isinstance(parameters, dict) and not isinstance(parameters, OrderedDict)
        for key in sorted(entries) if is_sorted else entries:
            self[key] = entries[key]
    def __setitem__(self, key, value):
        entries_of(self)[key] = _as_parameter(value)
