from _checker import has_accelerator

def is_available():
    return has_accelerator("mps")
