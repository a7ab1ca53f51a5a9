"""`vjp`, `grad` and `jvp` against autograd and finite differences."""

import pytest
import torch

from tests.library.layer_samples import ALL, assert_same, for_each, on_each_device, tensors_in, total
from typed_nn import ShapeError, nn, params
from typed_nn.params._kernels import _unfused_cells


def in_double(sample, device):
    return sample.build().to(device, torch.float64), sample.inputs(device, torch.float64)


def by_autograd(layer, inputs):
    leaves = [*layer.parameters(), *(x.clone().requires_grad_(x.is_floating_point()) for x in inputs)]
    total(layer(*leaves[-len(inputs) :])).backward()
    return [torch.zeros_like(leaf) if leaf.grad is None else leaf.grad for leaf in leaves]


def loss(tree):
    layer, inputs = tree
    return total(layer(*inputs))


@on_each_device
@for_each(ALL)
def test_vjp_and_grad_agree_with_autograd(sample, device):
    layer, inputs = in_double(sample, device)
    state = {name: tensor.clone() for name, tensor in layer.state_dict().items()}
    y, pullback = params.vjp(layer, inputs if len(inputs) > 1 else inputs[0])
    pulled = pullback(params.grad(total)(y))
    gradient = params.grad(loss)((layer, inputs))
    assert type(pulled[0]) is type(gradient[0]) is type(layer)
    assert all(parameter.grad is None for parameter in layer.parameters())
    assert_same(dict(layer.state_dict()), state)

    torch.testing.assert_close(y, layer(*inputs))
    expected = by_autograd(layer, inputs)
    torch.testing.assert_close(params.flatten(pulled), expected)
    torch.testing.assert_close(params.flatten(gradient), expected)


@on_each_device
@for_each(ALL)
def test_jvp_and_grad_agree_with_finite_differences(sample, device):
    tree = in_double(sample, device)
    direction = params.map(
        lambda leaf: torch.randn_like(leaf) if leaf.is_floating_point() else leaf * 0, tree
    )
    ahead, behind = (loss(params.update(tree, step, direction)) for step in (1e-6, -1e-6))
    slope = (ahead - behind) / 2e-6

    y, dy = params.jvp(lambda tree: tree[0](*tree[1]), tree, direction)
    assert [t.shape for t in tensors_in(dy)] == [t.shape for t in tensors_in(y)]
    torch.testing.assert_close(total(dy), slope, rtol=1e-5, atol=1e-6)
    along = params.to_vector(params.grad(loss)(tree)) @ params.to_vector(direction)
    torch.testing.assert_close(along, slope, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("name", ["LSTM", "GRU", "MultiheadAttention"])
def test_layers_that_have_fused_float32_kernels(name, training):
    layer, x = getattr(nn, name)(4, 2, batch_first=True).train(training), torch.randn(2, 3, 4)

    def loss(layer):
        return total(layer(x, x, x, need_weights=False) if name == "MultiheadAttention" else layer(x))

    expected = torch.autograd.grad(loss(layer), list(layer.parameters()))
    torch.testing.assert_close(params.flatten(params.grad(loss)(layer)), list(expected))
    _, slope = params.jvp(loss, layer, params.ones_like(layer))
    torch.testing.assert_close(slope, params.to_vector(expected).sum(), rtol=1e-4, atol=1e-4)


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="this torch has no fp32_precision")
def test_a_precision_of_the_users_is_left_alone(request):
    conv, before = torch.backends.cudnn.conv, torch.backends.cudnn.conv.fp32_precision
    request.addfinalizer(lambda: setattr(conv, "fp32_precision", before))
    conv.fp32_precision = "ieee"
    layer, x = nn.GRU(2, 2), torch.ones(1, 2)
    _, slope = params.jvp(loss, (layer, [x]), params.ones_like((layer, [x])))
    torch.testing.assert_close(slope, params.to_vector(params.grad(loss)((layer, [x]))).sum())
    assert conv.fp32_precision == "ieee"


def switches():
    backends = torch.backends
    cells = torch._C._dispatch_has_kernel_for_dispatch_key("aten::_thnn_fused_gru_cell", "AutogradCUDA")
    return backends.cudnn.enabled, backends.mkldnn.enabled, backends.mha.get_fastpath_enabled(), not cells


@pytest.mark.parametrize(("name", "has_cudnn"), [("LSTM", False), ("GRU", False), ("Linear", True)])
def test_reverse_mode_does_without_cudnn_for_recurrent_layers_alone(name, has_cudnn):
    layer, x, seen = getattr(nn, name)(2, 2), torch.ones(1, 2), []
    layer.register_forward_hook(lambda *_: seen.append(torch.backends.cudnn.enabled))
    params.vjp({"inner": nn.Sequential(layer)}, {"inner": x})
    params.grad(loss)((layer, [x]))
    params.grad(lambda x, layer: total(layer(x)))(x, layer=layer)
    assert seen == [has_cudnn] * 3
    assert all(switches())


def test_forward_mode_nests_and_puts_the_switches_back_after_an_error():
    def slope(x):
        _, dy = params.jvp(lambda x: x**3, x, torch.ones(()))
        assert not any(switches())
        return dy

    assert params.jvp(slope, torch.tensor(2.0), torch.ones(())) == (12, 12)
    with pytest.raises(ZeroDivisionError):
        params.jvp(lambda x: 1 / 0, torch.ones(1), torch.ones(1))
    assert all(switches())


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("name", ["LSTM", "GRU"])
def test_the_stand_ins_for_cudas_fused_cells(name, bias):
    """The operator is called as torch's cells call it on CUDA, and must agree with the cell on the CPU."""
    tree = getattr(nn, f"{name}Cell")(3, 4, bias), torch.randn(2, 3), torch.randn(2, 4), torch.randn(2, 4)
    direction = params.map(torch.randn_like, tree)

    def plain(tree):
        cell, x, h, c = tree
        return cell(x, (h, c)) if name == "LSTM" else (cell(x, h),)

    def fused(tree):
        cell, x, h, c = tree
        operator = getattr(torch.ops.aten, f"_thnn_fused_{name.lower()}_cell")
        gates = x @ cell.weight_ih.T, h @ cell.weight_hh.T
        return operator(*gates, c if name == "LSTM" else h, cell.bias_ih, cell.bias_hh)[:-1]

    with _unfused_cells("AutogradCPU"):
        torch.testing.assert_close(params.jvp(fused, tree, direction), params.jvp(plain, tree, direction))


def test_self_attention_has_a_derivative_for_each_place():
    layer, x = nn.MultiheadAttention(4, 2), torch.randn(3, 4)
    y, pullback = params.vjp(layer, (x, x, x))
    _, dx = pullback(params.grad(total)(y))
    torch.testing.assert_close(list(dx), by_autograd(layer, (x, x, x))[-3:])


def test_a_tied_weight_gets_the_sum():
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
    model[1].weight = model[0].weight
    x = torch.randn(3, 2)
    grads = params.grad(lambda model, x: total(model(x)))(model, x)
    assert grads[0].weight is grads[1].weight
    torch.testing.assert_close(params.flatten(grads), by_autograd(model, [x])[:-1])


def test_equal_gradients_are_not_tied():
    grads = params.grad(lambda pair: (pair[0] + pair[1]).sum())((torch.ones(2), torch.ones(2)))
    grads[0].zero_()
    assert grads[1].tolist() == [1, 1]


def test_other_modules_leave_no_graph_behind():
    critic = nn.Linear(2, 1)
    grads = params.grad(lambda layer: critic(layer(torch.ones(2))).sum())(nn.Linear(2, 2))
    assert isinstance(grads.weight, nn.Parameter)


def test_an_update_can_be_differentiated():
    def inner(layer):
        return layer.weight.square().sum()

    def outer(layer):
        return inner(params.update(layer, -0.1, params.grad(inner)(layer)))

    layer = nn.Linear(2, 2)
    torch.testing.assert_close(params.grad(outer)(layer).weight, 2 * 0.8**2 * layer.weight)


def test_gradients_for_each_example_under_vmap():
    layer, x = nn.Linear(2, 1), torch.randn(5, 2)
    gradient = params.grad(lambda layer, row: layer(row).sum())
    assert_same(torch.vmap(lambda row: gradient(layer, row).weight)(x), x[:, None])


def test_gradients_are_taken_under_no_grad_too():
    with torch.no_grad():
        _, pullback = params.vjp(nn.Linear(2, 1), torch.ones(2))
        assert pullback(torch.ones(1))[0].bias == 1


def test_mismatches():
    layer, x = nn.Linear(5, 3), torch.zeros(8, 5)
    with pytest.raises(ShapeError, match=r"Tensor\[8, 5\], not Tensor\[8, 3\]"):
        params.vjp(layer, x)[1](x)
    with pytest.raises(ShapeError, match=r"returns Tensor\[\(\)\], but it returns Tensor\[8, 3\]"):
        params.grad(lambda layer: layer(x))(layer)
    with pytest.raises(ShapeError, match=r"the tangents .* weight is Tensor\[5, 3\]"):
        params.jvp(lambda layer: layer(x), layer, nn.Linear(3, 5))
    with pytest.raises(ShapeError, match="takes 5 features"):
        params.vjp(layer, x.T)
