from _checker import is_constant, surely

class partial:
    def __init__(self, func, /, *args, **keywords):
        self.func, self.args, self.keywords = func, args, keywords
    def __call__(self, /, *args, **keywords):
        return self.func(*self.args, *args, **{**self.keywords, **keywords})

def partialmethod(func, /, *args, **keywords):
    return lambda self, /, *more, **others: func(self, *args, *more, **{**keywords, **others})

def update_wrapper(wrapper, wrapped, *args, **kwargs):
    wrapper.__wrapped__ = wrapped
    wrapper.__name__ = wrapped.__name__
    return wrapper

def wraps(wrapped, *args, **kwargs):
    return lambda wrapper: update_wrapper(wrapper, wrapped)

def cache(function):
    """Calls on constants are remembered: that is how a program keeps shared objects."""
    made = {None: None}  # An empty dict of a module would count as a registry.
    def cached(*args, **kwargs):
        if not surely(all(is_constant(one) for one in (*args, *kwargs.values()))):
            return function(*args, **kwargs)
        key = (args, *kwargs.items())
        if key not in made:
            made[key] = function(*args, **kwargs)
        return made[key]
    return update_wrapper(cached, function)

def lru_cache(maxsize=128, typed=False):
    return cache(maxsize) if callable(maxsize) else cache

def reduce(function, iterable, *initial):
    items = [*initial, *iterable]
    total = items[0]
    for item in items[1:]:
        total = function(total, item)
    return total
