from _checker import surely, unchanged, unknown
from torch import Tensor
from torch.nn import Module

script = unchanged
script_if_tracing = unchanged
export = unchanged
unused = unchanged
interface = unchanged
ScriptModule = Module

def ignore(drop=False, **kwargs):
    return drop if callable(drop) else unchanged

def trace(func, example_inputs=None, *args, **kwargs):
    """A trace may have fixed what the source computes, so its calls are not followed."""
    if surely(isinstance(example_inputs, (Tensor, tuple))):
        func(*(example_inputs if isinstance(example_inputs, tuple) else (example_inputs,)))
    return unknown("a traced function")

def annotate(the_type, the_value):
    return the_value

def is_scripting():
    return False

def is_tracing():
    return False
