def add(a, b):
    return a + b

def sub(a, b):
    return a - b

def mul(a, b):
    return a * b

def truediv(a, b):
    return a / b

def floordiv(a, b):
    return a // b

def matmul(a, b):
    return a @ b

def getitem(a, b):
    return a[b]

def index(a):
    return int(a)

def itemgetter(*keys):
    return lambda value: value[keys[0]] if len(keys) == 1 else tuple(value[key] for key in keys)

def attrgetter(*paths):
    def read(value, path):
        for name in path.split("."):
            value = getattr(value, name)
        return value
    return lambda value: read(value, paths[0]) if len(paths) == 1 else tuple(read(value, path) for path in paths)

def methodcaller(name, /, *args, **kwargs):
    return lambda value: getattr(value, name)(*args, **kwargs)

def mod(a, b):
    return a % b

def pow(a, b):
    return a**b

def neg(a):
    return -a
