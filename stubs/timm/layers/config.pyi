"""The environment chooses between two forms of attention, which give the same shapes."""

def use_fused_attn(experimental=False):
    return not experimental
