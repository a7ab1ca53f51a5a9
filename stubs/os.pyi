"""The environment. The functions of `os` and `os.path` on paths and files are natives."""

from _checker import is_constant, set_variable, unknown, variable

class _Environ:
    __immutable__ = True
    def __getitem__(self, key):
        return variable(key)
    def __setitem__(self, key, value):
        set_variable(key, value)
    def __delitem__(self, key):
        set_variable(key, unknown("an environment variable"))
    def __contains__(self, key):
        return is_constant(variable(key)) or unknown("an environment variable")
    def get(self, key, default=None):
        return variable(key, default)
    def setdefault(self, key, value):
        self[key] = variable(key, value)
        return self[key]
    def pop(self, key, default=None):
        value = variable(key, default)
        del self[key]
        return value
    def update(self, *sources, **entries):
        for key, value in dict(*sources, **entries).items():
            set_variable(key, value)
    def __getattr__(self, name):
        return unknown("the environment")

environ = _Environ()

def getenv(key, default=None):
    return variable(key, default)
