from _checker import unknown

def _filled(tensor, *args, **kwargs):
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
xavier_uniform_ = _filled
xavier_normal_ = _filled
kaiming_uniform_ = _filled
kaiming_normal_ = _filled
orthogonal_ = _filled
sparse_ = _filled
