from _checker import unchanged

disable = unchanged
allow_in_graph = unchanged

def is_compiling():
    return False
