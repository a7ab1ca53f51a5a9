from _checker import unknown

def _filled(tensor, *args, **kwargs):
    return tensor

def _scaled_by_fans(tensor, *args, **kwargs):
    assert tensor.ndim >= 2 or tensor.numel() == 0, f"takes a weight with at least 2 axes, but gets {tensor}"
    return tensor

def calculate_gain(nonlinearity, param=None):
    return float(unknown())

uniform_ = _filled
normal_ = _filled
trunc_normal_ = _filled
constant_ = _filled
ones_ = _filled
zeros_ = _filled
eye_ = _filled
dirac_ = _filled
xavier_uniform_ = _scaled_by_fans
xavier_normal_ = _scaled_by_fans
kaiming_uniform_ = _scaled_by_fans
kaiming_normal_ = _scaled_by_fans
orthogonal_ = _filled
sparse_ = _filled
