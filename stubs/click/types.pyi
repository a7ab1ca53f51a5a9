import pathlib

from _checker import is_constant, is_known, refuse, surely, unknown, write_file
from _options import number

INT = int
FLOAT = float
STRING = str
BOOL = bool

class ParamType:
    def __call__(self, value, param=None, ctx=None):
        return None if value is None else self.convert(value, param, ctx)
    def convert(self, value, param, ctx):
        return value
    def fail(self, message, param=None, ctx=None):
        raise ValueError

class Choice(ParamType):
    def __init__(self, choices, case_sensitive=True):
        self.choices, self.case_sensitive = list(choices), case_sensitive
    def convert(self, value, param, ctx):
        for choice in self.choices if is_constant(len(self.choices)) else ():
            if surely(choice is value or (is_constant(choice) and str(choice) == str(value))):
                return choice
        if surely(self.case_sensitive and is_constant(value) and all(isinstance(choice, str) and choice != value for choice in self.choices)):
            refuse(f"{value!r} is not among the choices of {param._label}")
        return unknown("one of an option's choices")

class IntRange(ParamType):
    _kind = int
    def __init__(self, min=None, max=None, min_open=False, max_open=False, clamp=False):
        self.clamp = clamp
    def convert(self, value, param, ctx):
        return number(self._kind, value, param._label) if self.clamp is False else self._kind(unknown("a clamped option"))

class FloatRange(IntRange):
    _kind = float

class Path(ParamType):
    def __init__(self, exists=False, file_okay=True, dir_okay=True, writable=False, readable=True, resolve_path=False, allow_dash=False, path_type=None, executable=False):
        self.type, self.resolve_path = path_type, resolve_path
    def convert(self, value, param, ctx):
        if self.resolve_path:
            value = str(pathlib.Path(value).resolve())
        return value if self.type is None else self.type(value)

class File(ParamType):
    def __init__(self, mode="r", *args, **kwargs):
        self.mode = mode
    def convert(self, value, param, ctx):
        if self.mode in ("r", "rb"):
            return open(value, self.mode)
        write_file(value)
        return unknown("a file")

class Tuple(ParamType):
    def __init__(self, types):
        self.types = [_type_of(kind, None) for kind in types]
    def convert(self, value, param, ctx):
        return tuple(_converted(kind, part, param, ctx) for kind, part in zip(self.types, value))

def _type_of(kind, default):
    """Without a type, an option has that of its default."""
    if is_known(kind) and kind is None:
        if not is_known(default):
            return default
        if isinstance(default, (tuple, list)) and default:
            if isinstance(default[0], (tuple, list)):
                return Tuple([type(part) for part in default[0]])
            default = default[0]
        for kind in (bool, int, float):
            if isinstance(default, kind):
                return kind
        return str if default is None or isinstance(default, (str, tuple, list)) else unknown("an option's type")
    return Tuple(kind) if surely(isinstance(kind, tuple)) else kind

def _converted(kind, value, param, ctx):
    if not is_known(kind):
        return unknown("an option of a type that is not followed")
    if surely(value is None):
        return None
    if kind is int or kind is float:
        return number(kind, value, param._label)
    if kind is bool and not surely(isinstance(value, bool)):
        return str(value).strip().lower() in ("1", "true", "t", "yes", "y", "on")
    return kind(value, param, ctx) if isinstance(kind, ParamType) else kind(value)
