"""Decorators that document, or choose a kernel, and so change no shape."""

def passed_over(*args, **kwargs):
    return lambda decorated: decorated
