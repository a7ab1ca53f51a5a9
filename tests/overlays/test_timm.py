import importlib.util

import pytest

from tests.checker.expectations import mismatches
from tests.overlays.real_runs import agree

# The real runs import it in a process of their own.
pytestmark = pytest.mark.skipif(not importlib.util.find_spec("timm"), reason="timm is not installed")

INTERFACE = """
import timm, torch
from timm.data import resolve_data_config, resolve_model_data_config
from timm.models import create_model, register_model

net = timm.create_model("resnet10t.c3_in1k", num_classes=0, in_chans=1, global_pool="catavgmax").eval()
x = torch.zeros(2, 1, 64, 64)
pooled, maps, width = net(x), net.forward_features(x), torch.zeros(net.num_features)
net.reset_classifier(7, "avg")
logits, weight = net(x), net.get_classifier().weight
image = torch.zeros(resolve_data_config({}, model=net)["input_size"])
image = torch.zeros(resolve_model_data_config(net)["input_size"])
image = torch.zeros(resolve_data_config(net.pretrained_cfg)["input_size"])

pyramid = create_model("resnet10t", features_only=True, out_indices=(1, 3))
fine, coarse = pyramid(torch.zeros(2, 3, 64, 64))
sizes = torch.zeros(pyramid.feature_info.channels() + pyramid.feature_info.reduction()[:1])

vit = create_model("vit_tiny_patch16_224.augreg_in21k", img_size=32, depth=1, drop_path_rate=0.1)
logits, tokens = vit(torch.zeros(2, 3, 32, 32)), vit.forward_features(torch.zeros(2, 3, 32, 32))

@register_model
def resnet18(pretrained=False, **kwargs):
    return torch.nn.Linear(3, 5)

own = create_model("resnet18")(torch.zeros(3))
"""

FAMILY = """
import timm, torch
net = timm.create_model({name!r}, num_classes=7, drop_path_rate=0.1)
x = torch.zeros(2, *net.pretrained_cfg["input_size"])
logits, maps = net(x), net.forward_features(x)
count = torch.empty(0, sum(one.numel() for one in net.parameters()), len(net.state_dict()))
last = timm.create_model({name!r}, features_only=True)(x)[-1]
"""


@pytest.mark.sweep
def test_the_interface(tmp_path):
    agree(INTERFACE, tmp_path)


def test_pretrained_weights_change_no_shape(tmp_path):
    code = """import timm
net = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True)
net(torch.ones(2, 3, 64, 64))  # shape: [2, 1000]
net = timm.create_model("resnet18", pretrained=True, in_chans=1)
net(torch.ones(2, 3, 64, 64))  # error: [shape] takes 1 channel
"""
    assert not mismatches({"main.py": code}, tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    [
        *("tf_efficientnet_b0_ns", "mobilenetv3_small_050", "convnext_atto", "gernet_s"),
        *("swin_tiny_patch4_window7_224", "eva02_tiny_patch14_224", "deit_tiny_patch16_224", "resnetv2_18"),
    ],
)
def test_a_family(name, tmp_path):
    agree(FAMILY.format(name=name), tmp_path)
