from _checker import forget, surely, unknown
from torch import Tensor

class Function:
    @classmethod
    def apply(cls, *args, **kwargs):
        forget(getattr(cls, "backward", None))
        if hasattr(cls, "setup_context"):
            return cls.forward(*args, **kwargs)
        return cls.forward(unknown("the context of a custom function"), *args, **kwargs)

def Variable(data, *args, **kwargs):
    return data

def grad(outputs, inputs, grad_outputs=None, *args, allow_unused=False, **kwargs):
    if allow_unused or kwargs.get("is_grads_batched"):
        return unknown()
    if surely(isinstance(outputs, Tensor)):
        outputs.backward(grad_outputs)
    return tuple(each.clone() for each in (inputs if not hasattr(inputs, "shape") else (inputs,)))
