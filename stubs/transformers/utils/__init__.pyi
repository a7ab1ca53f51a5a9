from _checker import unchanged, unknown

from .._decorators import passed_over
from .generic import ModelOutput as ModelOutput
from .generic import can_return_tuple as can_return_tuple
from .import_utils import *

auto_docstring = unchanged
add_start_docstrings = passed_over
add_start_docstrings_to_model_forward = passed_over
add_code_sample_docstrings = passed_over
replace_return_docstrings = passed_over

def torch_int(x):
    return int(x)

def check_min_version(min_version) -> None: ...

class _Logger:
    __immutable__ = True
    def __getattr__(self, name):
        return lambda *args, **kwargs: unknown("a logger's setting")

class _Logging(_Logger):
    def get_logger(self, name=None):
        return _Logger()

logging = _Logging()
