from _checker import surely, unknown

def handle_legacy_interface(**weights):
    """A builder also takes `pretrained=True`, and its first arguments by position."""
    def decorate(builder):
        def build(*args, **kwargs):
            if args:
                if not surely(len(args) <= 2):
                    return unknown("a model whose arguments are given by position")
                kwargs.update(zip(("weights", "progress"), args))
            for name, (flag, default) in weights.items():
                if surely(flag in kwargs) or surely(isinstance(kwargs.get(name), bool)):
                    is_wanted = kwargs.pop(flag if surely(flag in kwargs) else name)
                    kwargs[name] = (default(kwargs) if callable(default) else default) if is_wanted else None
            return builder(**kwargs)
        build.__name__, build._default_weights = builder.__name__, weights["weights"][1]
        return build
    return decorate
