def rank_zero_only(fn, default=None):
    return fn
