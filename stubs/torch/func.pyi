import torch
from _checker import surely, unknown

def _is_plain(values, dims):
    return all(dim is None or (surely(torch.is_tensor(value)) and isinstance(dim, int)) for value, dim in zip(values, dims))

def vmap(func, in_dims=0, out_dims=0, *settings, **options):
    """Followed where the mapped arguments and the results are plain tensors."""
    def mapped(*args, **kwargs):
        dims = in_dims if isinstance(in_dims, tuple | list) else (in_dims,) * len(args)
        if not surely(_is_plain(args, dims)) or not isinstance(out_dims, int):
            return unknown("a function under vmap")(*args, **kwargs)
        counts = [value.shape[dim] for value, dim in zip(args, dims) if dim is not None]
        for count in counts:
            assert count == counts[0], f"maps over axes of one size, but gets {counts[0]} and {count}"
        result = func(*[value if dim is None else value.select(dim, 0).clone() for value, dim in zip(args, dims)], **kwargs)
        def stacked(one):
            if not surely(torch.is_tensor(one)):
                return unknown("a result of vmap that is no tensor")
            return one.new_empty((counts[0], *one.shape)).movedim(0, out_dims)
        return tuple(map(stacked, result)) if type(result) is tuple else stacked(result)
    return mapped

def grad(func, argnums=0, has_aux=False):
    def gradient(*args, **kwargs):
        result = func(*args, **kwargs)
        if has_aux or not isinstance(argnums, int) or not surely(torch.is_tensor(args[argnums])):
            return unknown("a gradient of something that is no tensor")
        if surely(torch.is_tensor(result)):
            assert result.ndim == 0, f"differentiates a scalar, but the function gives {result}"
        return args[argnums].clone()
    return gradient
