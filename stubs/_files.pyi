"""What `open` gives."""

import os

from _checker import is_constant, read_file, unknown, write_file

class File:
    def __init__(self, file, mode="r", buffering=-1, encoding=None, *args, **kwargs):
        self.name = os.fspath(file)
        self._is_at_start = is_constant(mode) and mode in ("r", "rt", "rb")
        self._encoding = "bytes" if self._is_at_start and mode == "rb" else encoding
        # What is added to a file of unknown name is a log, and no config.
        if not self._is_at_start and (is_constant(self.name) or not is_constant(mode) or mode != "a"):
            write_file(file)
    def _take(self, is_config):
        was_at_start, self._is_at_start = self._is_at_start, False
        return read_file(self.name, self._encoding, is_config) if was_at_start else unknown("the rest of a file")
    def read(self, size=None):
        text = self._take(False)
        return text if size is None else unknown("a part of a file")
    def readlines(self):
        return self.read().splitlines(True)
    def readline(self, size=None):
        return self.read(1)
    def __iter__(self):
        return iter(self.readlines())
    def __next__(self):
        return self.read(1)
    def __enter__(self):
        return self
    def __exit__(self, *error) -> None: ...
    def close(self) -> None: ...
    def flush(self) -> None: ...
    def write(self, text): ...
    def writelines(self, lines) -> None: ...
    def seek(self, offset, whence=0):
        return self.read(1)
