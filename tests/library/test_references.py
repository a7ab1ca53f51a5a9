"""A new tree computes with its own weights, however its modules refer to them."""

import dataclasses
import functools
import threading
import types
import weakref

import pytest
import torch
import torch.nn.functional as F

from tests.library.layer_samples import assert_same
from typed_nn import nn, params

X = torch.tensor([1.0, 2.0])


class Net(nn.Module):
    def __init__(self, refer):
        super().__init__()
        self.layer = nn.Linear(2, 2, bias=False)
        self.run = refer(self)

    def project(self, x):
        return self.layer(x)

    def forward(self, x):
        return self.run(x)


class Helper:
    __slots__ = ("layers",)

    def __init__(self, layer):
        self.layers = {"only": [layer]}

    def __call__(self, x):
        return self.layers["only"][0](x)


@dataclasses.dataclass
class Record:
    layer: object

    def __post_init__(self):
        self.run = lambda x: self.layer(x)


def recursive(net):
    def run(x, depth=2):
        return run(x, depth - 1) if depth else net.layer(x)

    return run


def through(holder, get):
    return lambda x: get(holder)(x)


WAYS = {
    "closure": lambda net: lambda x: net.layer(x),
    "default": lambda net: lambda x, layer=net.layer: layer(x),
    "keyword default": lambda net: lambda x, *, weight=net.layer.weight: weight @ x,
    "recursive": recursive,
    "partial": lambda net: functools.partial(F.linear, weight=net.layer.weight),
    "partial method": lambda net: functools.partial(net.project),
    "tensor method": lambda net: net.layer.weight.matmul,
    "decorated": lambda net: torch.enable_grad()(net.project),
    "cached": lambda net: functools.lru_cache(net.project),
    "object": lambda net: Helper(net.layer),
    "object's method": lambda net: Helper(net.layer).__call__,
    "dataclass": lambda net: Record(net.layer).run,
    "namespace": lambda net: through(types.SimpleNamespace(net=net), lambda holder: holder.net.layer),
    "key": lambda net: through({net.layer: 1}, lambda holder: next(iter(holder))),
    "set": lambda net: through({net.layer}, lambda holder: next(iter(holder))),
    "weak": lambda net: through(weakref.ref(net), lambda holder: holder().layer),
    "weak method": lambda net: through(weakref.WeakMethod(net.project), lambda holder: holder()),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_refer_to_a_layer(way, tmp_path):
    torch.manual_seed(0)
    net, other = Net(WAYS[way]), Net(WAYS[way])
    before = net.layer.weight @ X
    params.save(other, tmp_path / "net")
    assert_same(params.load(net, tmp_path / "net")(X), other(X))
    assert_same(params.replace(net, params.flatten(other))(X), other(X))
    assert_same(params.mul(params.map(torch.neg, net), 2)(X), -2 * before)
    assert_same(params.grad(lambda net: net(X).sum())(net).layer.weight, X.expand(2, 2))
    assert_same(net(X), before)


SCRIPT = """
scale = 1
net = Net(lambda net: None)
net.run = lambda x: scale * abs(net.layer(x))
"""


def test_a_function_that_names_the_model_as_a_global_variable():
    script = {"Net": Net}
    exec(SCRIPT, script)
    before, quadrupled = script["net"](X), params.mul(params.mul(script["net"], 2), 2)
    script["scale"] = 2
    assert_same(quadrupled(X), 8 * before)
    assert_same(script["net"](X), 2 * before)


def test_what_does_not_refer_to_the_tree_stays_shared():
    seen, teacher, lock = [], nn.Linear(2, 2), threading.Lock()
    net = Net(lambda net: lambda x: seen.append((teacher, lock, net.layer)))
    net.log = lambda: seen
    twin = params.mul(net, 2)
    twin(X)
    assert seen == [(teacher, lock, twin.layer)]
    assert twin.log is net.log


def test_an_optimizer_follows_its_parameters_with_moments_of_its_own():
    layer = nn.Linear(2, 1)
    optimizer = torch.optim.SGD(layer.parameters(), 0.5, momentum=1)
    layer(X).backward()
    optimizer.step()
    zeroed, its_optimizer = params.zeros_like((layer, optimizer))
    zeroed(X).backward()
    its_optimizer.step()
    assert (zeroed.bias, optimizer.state[layer.bias]["momentum_buffer"]) == (-1, 1)


def test_what_cannot_be_copied_is_refused():
    net = Net(lambda net: (net.layer for _ in range(3)))
    with pytest.raises(TypeError, match=r"Net\.run holds a generator that refers to its modules"):
        params.mul(net, 2)
