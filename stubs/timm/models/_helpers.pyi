from _checker import unknown

def load_checkpoint(model, *args, **kwargs):
    return unknown("the keys that were not loaded")
