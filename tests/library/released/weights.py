"""The tree that `weights.safetensors` holds. Commit 500ded0 wrote it with `params.save(stored(), path)`."""

import torch

from typed_nn import nn


def template():
    words = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5))
    words[1].weight = words[0].weight
    vision = nn.Sequential(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.LocallyConnected2d(2, 1, (3, 3), 2))
    dtypes = (torch.float64, torch.float16, torch.bfloat16, torch.int32, torch.uint8, torch.bool)
    return {
        "words": words,
        "towers": (vision, nn.LSTM(2, 2), nn.MultiheadAttention(2, 1), nn.SparseLinear(4, 2)),
        "tensors": [torch.zeros(2, 3, dtype=dtype) for dtype in dtypes],
        "step": 0,
        "name": "a template",
    }


def tensors(tree):
    states = [module.state_dict().values() for module in (tree["words"], *tree["towers"])]
    return [tensor for group in (*states, tree["tensors"]) for tensor in group]


def stored():
    """Its numbers come from no generator, so that every release of torch gives the same."""
    tree = template() | {"step": 500, "name": "not in the file"}
    for at, tensor in enumerate(tensors(tree), 1):
        tensor.copy_((torch.arange(tensor.numel()) + at).view_as(tensor))
    return tree
