"""These only fill a tensor."""

def _filled(tensor, *args, **kwargs):
    return tensor

trunc_normal_ = _filled
trunc_normal_tf_ = _filled

def variance_scaling_(tensor, *args, **kwargs) -> None: ...
def lecun_normal_(tensor) -> None: ...
