import torch
from _checker import (
    require_scalar,
    tree_apply,
    tree_combine,
    tree_copy,
    tree_flatten,
    tree_forget,
    tree_from_vector,
    tree_map,
    tree_match,
    tree_replace,
    tree_restore,
    tree_to_vector,
)
from _checker import sample as sample

def apply(layers, inputs, *, seed=None):
    return tree_apply("apply", layers, inputs, seed is not None)

def forget_shape(tree):
    return tree_forget(tree)

def flatten(tree):
    return tree_flatten(tree)

def replace(tree, tensors):
    return tree_replace(tree, tensors)

def to_vector(tree):
    return tree_to_vector(tree)

def from_vector(tree, vector):
    return tree_from_vector(tree, vector)

def map(function, tree, *others):
    return tree_map(function, tree, others)

def zeros_like(tree):
    return tree_copy(tree)

def ones_like(tree):
    return tree_copy(tree)

def abs(tree):
    return tree_map(torch.abs, tree, ())

def add(tree, other):
    return tree_combine("params.add", torch.add, tree, other)

def sub(tree, other):
    return tree_combine("params.sub", torch.sub, tree, other)

def mul(tree, other):
    return tree_combine("params.mul", torch.mul, tree, other)

def div(tree, other):
    return tree_combine("params.div", torch.div, tree, other)

def equal(tree, other) -> bool: ...

def _check_update(subject, tree, step, grads):
    require_scalar(subject, step, "takes a number as its step, but gets")
    tree_match(subject, tree, grads, "the gradients")

def update(tree, step, grads):
    _check_update("params.update", tree, step, grads)
    return tree_copy(tree)

def update_(tree, step, grads):
    _check_update("params.update_", tree, step, grads)
    return tree

def vjp(layer, x):
    y = tree_apply("params.vjp", layer, x)
    derivatives = tree_copy(layer), tree_copy(x)
    def pullback(dy):
        tree_match("the pullback of params.vjp", y, dy, "dy")
        return tree_copy(derivatives)
    return y, pullback

def grad(function):
    def gradient(tree, /, *args, **kwargs):
        loss = function(tree_copy(tree), *args, **kwargs)
        require_scalar("params.grad", loss, "takes a function that returns Tensor[()], but it returns")
        return tree_copy(tree)
    return gradient

def jvp(function, tree, tangents):
    tree_match("params.jvp", tree, tangents, "the tangents")
    y = function(tree_copy(tree))
    return y, tree_copy(y)

def abstract(tree):
    return tree_copy(tree, True)

def save(tree, path) -> None: ...
def load(like, path):
    return tree_restore(tree_copy(like))
