import os

from _checker import glob, of_path, read_file, unknown, write_file
from _files import File

class PurePath:
    __immutable__ = True
    def __init__(self, *parts):
        self._text = of_path("__str__", parts)
    def _of(self, name, *args):
        return of_path(name, (self._text,), *args)
    def __str__(self):
        return self._text
    def __fspath__(self):
        return self._text
    def __eq__(self, other):
        return isinstance(other, PurePath) and self._text == other._text
    def __truediv__(self, other):
        return Path(self, other)
    def __rtruediv__(self, other):
        return Path(other, self)
    def joinpath(self, *parts):
        return Path(self, *parts)
    @property
    def name(self):
        return self._of("name")
    @property
    def stem(self):
        return self._of("stem")
    @property
    def suffix(self):
        return self._of("suffix")
    @property
    def parts(self):
        return self._of("parts")
    @property
    def parent(self):
        return Path(self._of("parent"))
    @property
    def parents(self):
        return [Path(text) for text in self._of("parents")]
    def as_posix(self):
        return self._of("as_posix")
    def is_absolute(self):
        return self._of("is_absolute")
    def with_name(self, name):
        return Path(self._of("with_name", name))
    def with_stem(self, stem):
        return Path(self._of("with_stem", stem))
    def with_suffix(self, suffix):
        return Path(self._of("with_suffix", suffix))
    def relative_to(self, other):
        return Path(self._of("relative_to", other))
    def __getattr__(self, name):
        return unknown(f"no rule for `Path.{name}`")

class Path(PurePath):
    @classmethod
    def cwd(cls):
        return Path(os.getcwd())
    @classmethod
    def home(cls):
        return Path(unknown("the home folder"))
    def resolve(self, strict=False):
        return Path(os.path.abspath(self))
    absolute = resolve
    def expanduser(self):
        return Path(os.path.expanduser(self))
    def exists(self):
        return os.path.exists(self)
    def is_file(self):
        return os.path.isfile(self)
    def is_dir(self):
        return os.path.isdir(self)
    def iterdir(self):
        return iter([self / name for name in os.listdir(self)])
    def glob(self, pattern):
        return iter([Path(text) for text in glob(self / pattern, True, True)])
    def rglob(self, pattern):
        return (self / "**").glob(pattern)
    def open(self, *args, **kwargs):
        return File(self, *args, **kwargs)
    def read_text(self, encoding=None, errors=None):
        return read_file(self, encoding)
    def read_bytes(self):
        return read_file(self, "bytes")
    def write_text(self, *args, **kwargs):
        write_file(self)
        return unknown()
    write_bytes = unlink = write_text
    def rename(self, target):
        write_file(self)
        write_file(target)
        return Path(target)
    replace = rename
    def mkdir(self, *args, **kwargs) -> None: ...

PosixPath = Path
