from _checker import surely

def deprecate_kwarg(old_name, version, new_name=None, **options):
    def decorate(function):
        def renaming(*args, **kwargs):
            if surely(old_name in kwargs):
                kwargs.setdefault(new_name, kwargs.pop(old_name))
            return function(*args, **kwargs)
        renaming.__wrapped__ = function
        return renaming if new_name else function
    return decorate
