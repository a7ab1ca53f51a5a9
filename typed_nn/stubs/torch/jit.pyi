from _checker import unchanged
from torch.nn import Module

script = unchanged
script_if_tracing = unchanged
export = unchanged
unused = unchanged
interface = unchanged
ScriptModule = Module

def ignore(drop=False, **kwargs):
    return drop if callable(drop) else unchanged

def annotate(the_type, the_value):
    return the_value

def is_scripting():
    return False

def is_tracing():
    return False
