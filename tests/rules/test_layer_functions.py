"""Calls of torch.nn.functional, right and wrong, with real torch as the judge of which is which."""

from random import Random

import pytest
import torch

from tests.rules.calling import abstract, call
from tests.rules.layer_calls import Call, assert_agrees, assert_sound_when_blurred, bools, doubles, longs
from tests.rules.layer_calls import floats as f
from typed_nn.rules.needs import Needs, Violation
from typed_nn.rules.values import Device

NONE = {"reduction": "none"}
ATTENTION = "scaled_dot_product_attention"


def multi_head(query, key, heads=2, **options):
    weights = (f(12, 4), f(12), None, None, False, 0.0, f(4, 4), f(4))
    return Call("multi_head_attention_forward", query, key, key, 4, heads, *weights, **options)


VALID = [
    Call("linear", f(5, 2, 3), f(4, 3), f(4)),
    Call("linear", f(2, 3), f(3)),
    Call("linear", f(2, 3), f(4, 3), f(2, 1)),
    Call("bilinear", f(2, 3), f(2, 4), f(5, 3, 4), f(5)),
    Call("conv_tbc", f(7, 2, 3), f(3, 3, 4), f(4), 1),
    Call("batch_norm", f(2, 3, 4), f(3), f(3), f(3), f(3), training=True),
    Call("batch_norm", f(1, 3), f(3), f(3), training=False),
    Call("batch_norm", f(2, 3).half(), f(3), f(3), f(3), f(3)),
    Call("instance_norm", f(2, 3, 4), weight=f(3)),
    Call("group_norm", f(2, 6, 4), 3, f(6), f(6)),
    Call("layer_norm", f(2, 3, 4), (3, 4), f(3, 4), f(3, 4)),
    Call("rms_norm", doubles(2, 4), (4,), f(4)),
    Call("local_response_norm", f(2, 3, 4), 2),
    Call("normalize", f(2, 3), dim=-1),
    Call("embedding", longs(2, 3), f(5, 4), padding_idx=-5),
    Call("embedding_bag", longs(2, 3), f(5, 4)),
    Call("embedding_bag", longs(6), f(5, 4), longs(3), include_last_offset=True),
    Call("one_hot", longs(2, 3), 7),
    Call("glu", f(2, 6, 3), 1),
    Call("prelu", f(2, 3, 4), f(3)),
    Call("prelu", f(2, 3), f(1)),
    Call("dropout", longs(2), 0.5, False),
    Call("dropout1d", f(2, 3)),
    Call("gumbel_softmax", f(2, 3)),
    Call("lp_pool2d", f(2, 5, 7), 2, 2, ceil_mode=True),
    Call("max_pool2d", f(2, 5, 7), 2, return_indices=True),
    Call("adaptive_avg_pool2d", f(2, 5, 7), (None, 3)),
    Call("fractional_max_pool2d", f(2, 9, 7), 2, output_ratio=(0.5, 0.6)),
    Call("max_unpool2d", f(2, 3, 3), longs(2, 3, 3), 2),
    Call("max_unpool1d", f(1, 2, 3), longs(1, 2, 3), 2, output_size=(1, 2, 7)),
    Call("pad", f(2, 5), (-1, -2, 1, 0)),
    Call("grid_sample", f(2, 3, 4, 5), f(2, 6, 7, 2)),
    Call("affine_grid", f(2, 2, 3), (2, 3, 4, 5)),
    Call("pixel_shuffle", f(2, 8, 3, 4), 2),
    Call("pixel_unshuffle", f(2, 6, 4), 2),
    Call("channel_shuffle", f(2, 6, 4), 3),
    Call("pairwise_distance", f(2, 3), f(3), keepdim=True),
    Call("cosine_similarity", f(2, 1, 3), f(4, 3), dim=-1),
    Call(ATTENTION, f(2, 4, 5, 3), f(2, 4, 6, 3), f(2, 4, 6, 7), bools(5, 6)),
    Call(ATTENTION, f(5, 3), f(2, 6, 3), f(6, 7)),
    Call(ATTENTION, f(2, 4, 5, 3), f(2, 2, 6, 3), f(2, 2, 6, 3), enable_gqa=True),
    multi_head(f(3, 2, 4), f(5, 2, 4), attn_mask=bools(4, 3, 5), key_padding_mask=bools(2, 5)),
    multi_head(f(3, 4), f(5, 4), average_attn_weights=False),
    multi_head(f(3, 2, 4), f(3, 2, 4), attn_mask=bools(9, 9), is_causal=True, need_weights=False),
    Call("cross_entropy", f(2, 3, 4), longs(2, 4), f(3), **NONE),
    Call("cross_entropy", f(2, 3), doubles(2, 3), **NONE),
    Call("cross_entropy", f(3), longs(1), **NONE),
    Call("cross_entropy", f(3), longs(), **NONE),
    Call("cross_entropy", f(1, 3), longs(1), **NONE),
    Call("nll_loss", f(2, 3), longs(2), reduce=False),
    Call("linear_cross_entropy", f(2, 4), f(3, 4), longs(2), **NONE),
    Call("multi_margin_loss", f(2, 3), longs(2), **NONE),
    Call("multilabel_margin_loss", f(2, 3), longs(2, 3), **NONE),
    Call("multilabel_soft_margin_loss", f(2, 3), f(2, 3), f(3), **NONE),
    Call("ctc_loss", f(5, 2, 4), longs(2, 2) + 1, (5, 5), (2, 2), **NONE),
    Call("mse_loss", f(2, 3), doubles(3), **NONE),
    Call("huber_loss", f(2), doubles(2)),
    Call("kl_div", f(2, 3), f(2, 3), reduction="batchmean"),
    Call("gaussian_nll_loss", f(2, 3), f(2, 3), f(2), **NONE),
    Call("binary_cross_entropy", f(2, 3), f(2, 3), f(3), **NONE),
    Call("binary_cross_entropy_with_logits", f(2, 3), doubles(2, 3), pos_weight=f(3)),
    Call("soft_margin_loss", f(2, 3), f(3), **NONE),
    Call("margin_ranking_loss", f(2), f(2), f(1), **NONE),
    Call("cosine_embedding_loss", f(2, 3), f(2, 3), f(2), **NONE),
    Call("triplet_margin_loss", f(2, 3), f(2, 3), f(1, 3), **NONE),
]

INVALID = [
    (Call("linear", f(2, 400), f(10, 256)), "takes 256 features, but gets Tensor[2, 400]"),
    (Call("linear", f(), f(4, 1)), "takes 1 feature, but gets the scalar Tensor[()]"),
    (Call("linear", f(2, 3), f(4, 3), f(5)), "cannot add a bias Tensor[5] to its result Tensor[2, 4]"),
    (Call("linear", doubles(2, 3), f(4, 3)), "has float32 weights, but gets float64 Tensor[2, 3]"),
    (Call("bilinear", f(2, 3), f(1, 4), f(5, 3, 4)), "differ only in their last axis"),
    (Call("conv2d", f(2, 1, 5, 5), f(4, 3, 3, 3)), "takes 3 channels, but gets Tensor[2, 1, 5, 5]"),
    (Call("conv2d", f(5, 5), f(4, 1, 3, 3)), "takes [N, C, H, W] or [C, H, W], but gets Tensor[5, 5]"),
    (Call("conv2d", f(3, 4, 9), f(4, 3, 7, 3), padding=1), "7 that is larger than height 4 + 2 * 1 = 6"),
    (Call("conv2d", f(3, 5, 5), f(4, 3, 3, 3), stride=0), "needs stride >= 1, but gets 0"),
    (Call("conv2d", f(3, 5, 5), f(4, 3, 3, 3), stride=(1, 1, 1)), "takes 1 or 2 sizes for stride"),
    (Call("conv2d", f(3, 5, 5), f(4, 3, 3, 3), padding=1.0), "takes an int for padding"),
    (Call("max_pool2d", f(3, 4, 4), 3, padding=2), "at most half its kernel of 3, but gets 2"),
    (Call("max_unpool1d", f(2, 3), longs(2, 3), 2, output_size=(9,)), "length of 5 to 7"),
    (Call("fractional_max_pool2d", f(2, 4, 4), 3, 3), "cannot place a kernel of 3 3 times"),
    (Call("batch_norm", f(2, 5, 4), f(3), f(3)), "takes 3 channels, but gets Tensor[2, 5, 4]"),
    (Call("batch_norm", f(1, 3, 1), f(3), f(3), training=True), "more than 1 value per channel"),
    (Call("batch_norm", doubles(2, 3), f(3), f(3)), "has float32 weights"),
    (Call("instance_norm", f(2, 3, 1, 1)), "more than 1 value per channel and instance"),
    (Call("group_norm", f(2, 6, 4), 4), "cannot split channels=6 into num_groups=4: 6 % 4 = 2"),
    (Call("layer_norm", f(2, 3, 4), (3,)), "takes 3 features, but gets Tensor[2, 3, 4]"),
    (Call("layer_norm", f(2, 3, 4), (4, 3)), "takes Tensor[..., 4, 3], but gets Tensor[2, 3, 4]"),
    (Call("normalize", f(3)), "gets dim 1"),
    (Call("embedding", f(2), f(5, 4)), "takes int64 or int32 indices, but gets float32 Tensor[2]"),
    (Call("embedding", longs(2), f(5, 4), 5), "padding_idx=5 is out of range"),
    (Call("embedding_bag", longs(6), f(5, 4)), "[indices] with offsets"),
    (Call("one_hot", longs(2).int(), 3), "takes int64 indices"),
    (Call("glu", f(2, 5)), "5 % 2 = 1"),
    (Call("prelu", f(2, 4), f(3)), "takes 3 channels"),
    (Call("gelu", longs(2)), "takes a floating tensor"),
    (Call("dropout", f(2), 1.5), "between 0 and 1"),
    (Call("dropout", longs(2)), "a floating input in training"),
    (Call("pad", f(2, 3), (1, 1, 1)), "two amounts for each axis"),
    (Call("pad", f(2, 3), (3, 0), "reflect"), "needs a size above 3 for reflect padding"),
    (Call("interpolate", f(3, 4, 4), (8, 8)), "resizes 1 side of Tensor[3, 4, 4], but gets 2 sizes"),
    (Call("interpolate", f(3, 4, 4), 8, mode="bilinear"), 'takes in mode="bilinear" [N, C, H, W]'),
    (Call("interpolate", longs(1, 3, 4, 4), 8), "a floating or uint8 input"),
    (Call("interpolate", f(1, 3, 4), 8, 2), "exactly one of size and scale_factor"),
    (Call("grid_sample", f(2, 3, 4, 5), f(2, 2, 6, 7)), "a grid that ends in 2 coordinates"),
    (Call("affine_grid", f(2, 3, 3), (2, 3, 4, 5)), "takes theta Tensor[2, 2, 3]"),
    (Call("pixel_shuffle", f(6, 3, 4), 2), "6 % 4 = 2"),
    (Call(ATTENTION, f(2, 5, 3), f(2, 3, 6), f(2, 3, 6)), "queries and keys of one width"),
    (Call(ATTENTION, f(4, 5, 3), f(2, 6, 3), f(2, 6, 3)), "cannot broadcast the leading axes"),
    (Call(ATTENTION, f(5, 3), f(6, 3), f(6, 3), bools(6, 5)), "cannot broadcast attn_mask Tensor[6, 5]"),
    (Call(ATTENTION, f(5, 3), f(6, 3), f(6, 3), longs(5, 6)), "a mask that is bool"),
    (multi_head(f(3, 2, 4), f(5, 2, 4), heads=3), "cannot split embed_dim=4 into num_heads=3"),
    (multi_head(f(2, 3, 4), f(2, 5, 4)), "one batch size on axis 1 (batch_first=False)"),
    (multi_head(f(3, 2, 4), f(5, 2, 4), key_padding_mask=bools(5, 2)), "key_padding_mask Tensor[2, 5]"),
    (multi_head(f(3, 2, 4), f(5, 2, 4), attn_mask=bools(2, 3, 5)), "attn_mask Tensor[4, 3, 5]"),
    (Call("cross_entropy", f(2, 3), longs(2, 1)), "takes class indices Tensor[2] for scores Tensor[2, 3]"),
    (Call("cross_entropy", f(2, 3), f(2, 1)), "for scores Tensor[2, 3], but gets Tensor[2, 1]"),
    (Call("cross_entropy", f(2, 5, 3), longs(2, 5)), "takes class indices Tensor[2, 3]"),
    (Call("cross_entropy", f(2, 3), f(2)), "takes int64 class indices as its target, but gets float32"),
    (Call("cross_entropy", f(2, 3), longs(2), f(4)), "a weight for each of the 3 classes"),
    (Call("ctc_loss", f(2, 5, 4), longs(2, 2), (2, 2), (1, 1)), "a batch of 5, but gets targets"),
    (Call("mse_loss", f(2, 3), f(2)), "cannot broadcast"),
    (Call("mse_loss", f(2), f(2), reduction="max"), "'none', 'mean' or 'sum' for reduction"),
    (Call("binary_cross_entropy", f(2, 1), f(2)), "takes a target of its input's shape"),
    (Call("binary_cross_entropy", f(2), doubles(2)), "one dtype"),
    (Call("binary_cross_entropy_with_logits", f(2), longs(2)), "takes a floating target"),
    (Call("triplet_margin_loss", f(2, 3), f(3), f(3)), "a positive with 2 axes"),
]


@pytest.mark.parametrize("sample", VALID, ids=repr)
def test_a_valid_call_is_exact_and_stays_sound_when_less_is_known(sample):
    real = sample.real()
    assert real is not None
    assert_agrees(sample, real)
    assert_sound_when_blurred(sample, real, Random(repr(sample)), times=60)


@pytest.mark.parametrize(("sample", "text"), INVALID, ids=[repr(sample) for sample, _ in INVALID])
def test_an_invalid_call_is_rejected_for_its_cause(sample, text):
    assert sample.real() is None
    with pytest.raises(Violation) as caught:
        call(sample.name, *abstract(sample.args), **abstract(sample.kwargs))
    assert text in caught.value.fault.text


def test_a_fault_carries_the_layers_size_and_the_inputs():
    with pytest.raises(Violation) as caught:
        call("torch.nn.functional.linear", *abstract((f(2, 400), f(10, 256))))
    assert caught.value.fault.sizes == (256, 400)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("linear", (f(2, 3), f(4, 3))),
        ("conv1d", (f(2, 3), f(4, 2, 1))),
        ("embedding", (longs(2), f(4, 3))),
        ("batch_norm", (f(2, 3), f(3), f(3))),
        ("cross_entropy", (f(2, 3), longs(2))),
    ],
)
def test_an_input_on_another_device_is_rejected(name, args):
    first, *rest = abstract(args)
    with pytest.raises(Violation) as caught:
        call(f"torch.nn.functional.{name}", first.with_device(Device("cuda")), *rest)
    assert caught.value.fault.code == "shape-device"


def test_autocast_lets_floating_dtypes_mix():
    needs = Needs()
    needs.autocast = True
    result = call("torch.nn.functional.linear", *abstract((f(2, 3).bfloat16(), f(4, 3))), needs=needs)
    assert (result.shape, repr(result.dtype)) == ((2, 4), "floating")


@pytest.mark.sweep
def test_opinfo_samples_stay_sound_when_less_is_known():
    from torch.testing._internal.common_methods_invocations import op_db

    random, checked = Random(0), 0
    for op in op_db:
        name = op.name.removeprefix("nn.functional.")
        if name == op.name or not hasattr(torch.nn.functional, name):
            continue
        for dtype in {torch.float32, torch.int64} & op.supported_dtypes("cpu"):
            for given in op.sample_inputs("cpu", dtype):
                if name == "embedding_bag" and given.input.is_floating_point():
                    continue  # Only its dtypes tell this deprecated order of arguments.
                sample = Call(name, given.input, *given.args, **given.kwargs)
                real = sample.real()
                if real is not None and all(x.numel() for x in sample.args if torch.is_tensor(x)):
                    checked += 1
                    assert_sound_when_blurred(sample, real, random, times=5)
    assert checked > 5000
