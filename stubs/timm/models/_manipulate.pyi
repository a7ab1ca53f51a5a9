from _checker import only_initialises

def named_apply(fn, module, name="", depth_first=True, include_root=False):
    if only_initialises(fn):
        return module
    if include_root and not depth_first:
        fn(module=module, name=name)
    for key, child in module.named_children():
        named_apply(fn, child, name + "." + key if name else key, depth_first, True)
    if include_root and depth_first:
        fn(module=module, name=name)
    return module
