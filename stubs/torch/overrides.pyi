def has_torch_function(args):
    return False

def has_torch_function_unary(arg):
    return False

def has_torch_function_variadic(*args):
    return False
