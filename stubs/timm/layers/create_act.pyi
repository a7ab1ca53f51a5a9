from timm.layers.create_act import get_act_layer

_has_silu = True
_has_hardswish = True
_has_hardsigmoid = True
_has_mish = True

def create_act_layer(name, inplace=None, **kwargs):
    """timm tries `inplace` and catches the TypeError. It changes no shape."""
    layer = get_act_layer(name)
    return None if layer is None else layer(**kwargs)
