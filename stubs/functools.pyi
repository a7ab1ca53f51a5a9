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
    """Only a call without arguments is remembered: that is how a program keeps one shared object."""
    made = []
    def cached(*args, **kwargs):
        if args or kwargs:
            return function(*args, **kwargs)
        if not made:
            made.append(function())
        return made[0]
    return update_wrapper(cached, function)

def lru_cache(maxsize=128, typed=False):
    return cache(maxsize) if callable(maxsize) else cache

def reduce(function, iterable, *initial):
    items = [*initial, *iterable]
    total = items[0]
    for item in items[1:]:
        total = function(total, item)
    return total
