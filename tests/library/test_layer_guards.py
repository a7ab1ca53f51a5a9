"""A typed layer rejects what torch would, sooner and in plainer words, and nothing else but a misfit."""

import random
import warnings

import pytest
import torch
from torch.nn.utils import parametrizations, prune, rnn

from tests.library.layer_samples import ALL, FROM_TORCH, assert_same, for_each
from typed_nn import ShapeError, guards, nn
from typed_nn.nn import _checking

Z = torch.zeros


@pytest.mark.parametrize(
    ("layer", "inputs", "message"),
    [
        (nn.Linear(256, 4), [Z(2, 400)], "Linear takes 256 features, but gets Tensor[2, 400]"),
        (nn.Conv2d(3, 4, 3), [Z(2, 1, 8, 8)], "Conv2d takes 3 channels, but gets Tensor[2, 1, 8, 8]"),
        (nn.Conv2d(3, 4, 3), [Z(8, 8)], "takes [N, C, H, W] or [C, H, W]"),
        (nn.Conv2d(3, 4, 3, dilation=3), [Z(3, 8, 6)], "dilated to 7, that is larger than width 6"),
        (nn.Conv1d(3, 4, 3, stride=0), [Z(3, 8)], "needs stride >= 1"),
        (nn.ConvTranspose2d(3, 4, 3, 2), [Z(3, 4, 4), [9, 12]], "a width of 9 to 10"),
        (nn.MaxPool2d(2), [Z(1, 11, 4)], "does not fit height 11: (11 - 2) % 2 = 1 row is dropped"),
        (nn.AvgPool2d([2, 3]), [Z(1, 4, 8)], "does not fit width 8"),
        (nn.AdaptiveAvgPool1d(2), [Z(1, 1, 4, 4)], "takes [N, C, L] or [C, L]"),
        (nn.Upsample((4, 6)), [Z(1, 1, 4)], "Upsample"),
        (nn.BatchNorm2d(3), [Z(2, 4, 2, 2)], "BatchNorm2d takes 3 channels"),
        (nn.BatchNorm1d(3), [Z(1, 3)], "more than 1 value per channel"),
        (nn.InstanceNorm1d(3, affine=True), [Z(2, 4, 5)], "takes 3 channels"),
        (nn.LayerNorm((4, 5)), [Z(5, 4)], "takes Tensor[..., 4, 5]"),
        (nn.GroupNorm(2, 4), [Z(2, 6, 3)], "takes 4 channels"),
        (nn.Embedding(4, 2), [Z(3)], "float32"),
        (nn.MultiheadAttention(4, 2), [Z(3, 2, 4), Z(5, 2, 4), Z(6, 2, 4)], "Tensor[6, 2, 4]"),
        (nn.LSTM(3, 4), [Z(5, 2, 3), (Z(1, 2, 4), Z(1, 3, 4))], "Tensor[1, 3, 4]"),
        (nn.GRU(3, 4), [Z(5, 2, 7)], "takes 3 features"),
        (nn.GRU(3, 4), [rnn.pack_sequence([Z(5, 7), Z(2, 7)])], "takes 3 features"),
        (nn.SparseLinear(5, 3), [Z(4, 3)], "Tensor[4, 3]"),
        (nn.LocallyConnected2d(1, 2, (5, 6), 3), [Z(1, 6, 5)], "Tensor[1, 6, 5]"),
    ],
    ids=lambda value: type(value).__name__ if isinstance(value, nn.Module) else "",
)
def test_the_error_names_the_layer_and_the_cause(layer, inputs, message):
    for _ in range(2):
        with pytest.raises(ShapeError) as error:
            layer(*inputs)
        assert str(error.value).startswith(type(layer).__name__)
        assert message in str(error.value)


def test_the_error_says_where_in_the_model_the_layer_is():
    model = nn.Sequential()
    model.add_module("head", nn.Sequential(nn.Flatten(), nn.Linear(256, 10)))
    with pytest.raises(ShapeError, match=r"^head\[1\] \(Linear\) takes 256 features"):
        model(Z(2, 16, 5, 5))


def test_only_tensors_with_plain_sizes_are_guarded():
    assert _checking.guarding(Z(1), None, (Z(1),))
    assert not _checking.guarding([1.0])
    assert not _checking.guarding(torch.nn.UninitializedParameter())


def test_a_dtype_that_the_rules_do_not_know_is_left_to_torch():
    layer = nn.Linear(3, 2).to(torch.float8_e5m2)
    with pytest.raises(ShapeError, match="takes 3 features"):
        layer(Z(4, dtype=torch.float8_e5m2))
    assert nn.Upsample(4)(Z(1, 1, 2, dtype=torch.float8_e5m2, device="meta")).shape == (1, 1, 4)


def test_a_tuple_in_place_of_a_tensor():
    with pytest.raises(TypeError, match="Linear takes a tensor, but gets tuple"):
        nn.Sequential(nn.GRU(2, 2), nn.Linear(2, 2))(Z(3, 2))


def test_a_rejected_call_leaves_the_statistics_alone():
    norm = nn.BatchNorm1d(3)
    with pytest.raises(ShapeError):
        norm(Z(2, 4))
    assert norm.num_batches_tracked == 0


def test_the_pooling_fit_can_be_waived():
    x = torch.randn(1, 7, 7)
    floored = torch.nn.MaxPool2d(2)(x)
    assert_same(nn.MaxPool2d(2, exact=False)(x), floored)
    assert nn.MaxPool2d(2, ceil_mode=True)(x).shape == (1, 4, 4)
    assert "exact=False" in repr(nn.AvgPool2d(2, exact=False))
    with guards(False):
        assert_same(nn.MaxPool2d(2)(x), floored)
    with pytest.raises(ShapeError):
        nn.MaxPool2d(2)(x)


@pytest.mark.parametrize(
    ("index", "error"), [(5, IndexError), (-1, IndexError), (1.5, ValueError), (torch.nan, ValueError)]
)
def test_sparse_linear_rejects_a_bad_index(index, error):
    with pytest.raises(error, match=f"SparseLinear .* but gets {index}"):
        nn.SparseLinear(5, 3)(torch.tensor([[0, 1.0], [index, 1.0]]))


def test_locally_connected_rejects_a_kernel_that_is_too_large():
    with pytest.raises(ShapeError, match=r"LocallyConnected2d .* width 4"):
        nn.LocallyConnected2d(1, 1, (6, 4), 5)
    with pytest.raises(ValueError, match="kernel_size must be an int or a pair"):
        nn.LocallyConnected2d(1, 1, 6, (1, 2, 3))


def test_guards_follow_a_layer_that_changes():
    layer = nn.Linear(5, 3)
    layer(Z(5))
    layer.weight.data = Z(3, 4)
    assert layer(Z(4)).shape == (3,)
    with pytest.raises(ShapeError, match="takes 4 features"):
        layer(Z(5))

    pool = nn.MaxPool1d(2)
    pool(Z(1, 6))
    pool.stride = 3
    with pytest.raises(ShapeError, match="does not fit"):
        pool(Z(1, 6))

    norm = nn.BatchNorm1d(3).eval()
    norm(Z(1, 3))
    with pytest.raises(ShapeError):
        norm.train()(Z(1, 3))


def test_guards_do_not_compute_a_parametrized_weight_again():
    def output(library):
        torch.manual_seed(0)
        return parametrizations.spectral_norm(library.Conv1d(8, 8, 3))(torch.ones(8, 5))

    assert_same(output(nn), output(torch.nn))


def test_a_subclass_may_take_more_than_torchs_layer():
    class Causal(nn.Conv1d):
        def _conv_forward(self, input, weight, bias):
            return super()._conv_forward(nn.functional.pad(input, (2, 0)), weight, bias)

    class AnyRank(nn.BatchNorm2d):
        def _check_input_dim(self, input):
            pass

    assert Causal(1, 1, 3)(Z(1, 1)).shape == (1, 1)
    assert AnyRank(3)(Z(2, 3)).shape == (2, 3)


def test_a_pruned_layer_is_guarded():
    with pytest.raises(ShapeError, match="takes 5 features"):
        prune.identity(nn.Linear(5, 3), "weight")(Z(4))


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
@pytest.mark.parametrize("layout", [torch.strided, torch.jagged])
def test_nested_tensors_pass(layout):
    x = torch.nested.nested_tensor([Z(2, 5), Z(4, 5)], layout=layout)
    assert [row.shape for row in nn.Linear(5, 3)(x).unbind()] == [(2, 3), (4, 3)]


def test_packed_sequences_pass():
    packed = rnn.pack_sequence([Z(2, 3), Z(5, 3)], enforce_sorted=False)
    output, _ = nn.LSTM(3, 4, batch_first=True)(packed, (Z(1, 2, 4), Z(1, 2, 4)))
    assert output.data.shape == (7, 4)


def test_the_memory_of_accepted_shapes_is_bounded(monkeypatch):
    monkeypatch.setattr(_checking, "_REMEMBERED", 8)
    layer = nn.Linear(1, 1)
    for batch in range(30):
        layer(Z(batch, 1))
    assert 0 < len(_checking._accepted) <= 8


def _nearby(shape, chance):
    shape = [
        chance.choice([0, 1, 1, 2, size + 1, max(size - 1, 1)]) if chance.random() < 0.2 else size
        for size in shape
    ]
    change = chance.random()
    return shape[1:] if change < 0.15 else [chance.choice([1, 2]), *shape] if change < 0.3 else shape


def _outcome(layer, inputs):
    try:
        layer(*inputs)
    except (RuntimeError, ValueError, AssertionError, IndexError) as error:
        return error
    return None


@pytest.mark.parametrize("tries", [25, pytest.param(1500, marks=pytest.mark.sweep)])
@for_each(FROM_TORCH)
def test_guards_agree_with_torch_on_random_shapes(sample, tries):
    chance = random.Random(0)
    ours, theirs = sample.build(), sample.build(torch.nn)
    ours.exact = False
    dtype = sample.inputs()[0].dtype
    for _ in range(tries):
        training = chance.random() < 0.5
        shapes = [_nearby(shape, chance) for shape in sample.shapes]
        inputs = [Z(shape, dtype=dtype) for shape in shapes]
        with warnings.catch_warnings(action="ignore"):
            got, wanted = (_outcome(layer.train(training), inputs) for layer in (ours, theirs))
        if wanted is None:
            assert got is None, shapes
        elif all(x.numel() for x in inputs):
            assert isinstance(got, ShapeError), shapes


@for_each(ALL)
def test_meta_tensors_pass(sample):
    expected = torch.utils._pytree.tree_map(lambda tensor: tensor.shape, sample.build()(*sample.inputs()))
    output = sample.build().to("meta")(*sample.inputs("meta"))
    assert torch.utils._pytree.tree_map(lambda tensor: tensor.shape, output) == expected
