"""What lets a typed layer stand wherever torch's own does."""

from abc import ABCMeta

import torch

from typed_nn.guards.layer_types import SizedLayer

_PACKAGE = "typed_nn.nn"


def _is_ours(cls: type) -> bool:
    return cls.__module__.startswith(f"{_PACKAGE}.")


def _stands_for(cls: type) -> type | None:
    """The class of torch's that this very class replaces. A user's subclass replaces none."""
    return getattr(torch.nn, cls.__name__, None) if _is_ours(cls) else None


def typed_class(layer: torch.nn.Module) -> type:
    """The class of `typed_nn.nn` that a typed layer, or one of a user's subclass, is of."""
    return next(filter(_is_ours, type(layer).__mro__))


class _StandIn(ABCMeta):
    """Counts torch's own layers as instances, or loops that initialise or wrap layers would skip them.

    It derives from `ABCMeta` so that a layer's subclass can have abstract bases.
    """

    def __instancecheck__(cls, instance: object) -> bool:
        original = _stands_for(cls)
        return isinstance(instance, original) if original else super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        original = _stands_for(cls)
        return issubclass(subclass, original) if original else super().__subclasscheck__(subclass)


class Layer(SizedLayer, torch.nn.Module, metaclass=_StandIn):
    """Listed after torch's class among a layer's bases, so that the constructor keeps torch's signature."""

    def __init__(self) -> None:
        super().__init__()
        if _is_ours(type(self)):
            # fx keeps a layer whole only if the instance's `__module__` says "torch.nn". Traced into,
            # BatchNorm and others fail on their control flow.
            self.__module__ = "torch.nn"

    def __prepare_scriptable__(self) -> torch.nn.Module:
        """Give TorchScript, which cannot compile `super()`, torch's own layer on the same tensors."""
        original = _stands_for(type(self))
        if original is None:
            return self
        plain: torch.nn.Module = object.__new__(original)
        vars(plain).update((name, value) for name, value in vars(self).items() if name != "__module__")
        return plain
