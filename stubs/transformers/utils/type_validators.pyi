def _field(default=None, **options):
    return default

def interval(*args, **kwargs):
    return _field

positive_int_field = _field
activation_fn_key = _field
probability = _field
