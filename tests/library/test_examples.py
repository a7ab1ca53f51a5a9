"""The examples run, on real digits and real weights."""

import importlib
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import torch.nn.functional as F

from typed_nn import params


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    return importlib.import_module


def plain_resnet18(state, x):
    """An independent forward pass, from the checkpoint's names alone."""

    def conv_norm(x, conv, norm, stride):
        weight = state[f"{conv}.weight"]
        x = F.conv2d(x, weight, stride=stride, padding=weight.shape[-1] // 2)
        return F.batch_norm(
            x, *(state[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        )

    x = F.max_pool2d(conv_norm(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block in [f"layer{stage}.{index}" for stage in (1, 2, 3, 4) for index in (0, 1)]:
        shrinks = f"{block}.downsample.0.weight" in state
        y = conv_norm(x, f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1).relu()
        skip = conv_norm(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else x
        x = (conv_norm(y, f"{block}.conv2", f"{block}.bn2", 1) + skip).relu()
    return F.linear(x.mean((2, 3)), state["fc.weight"], state["fc.bias"])


def test_resnet_takes_any_image_size(example):
    model = example("resnet").ResNet18(1, 7).eval()
    images = torch.randn(2, 1, 33, 70)
    assert model.features(images).shape == (2, 512, 2, 3)
    torch.testing.assert_close(model(images), plain_resnet18(model.state_dict(), images))


def test_pretrained_resnet_gives_the_reference_logits(example):
    hub = pytest.importorskip("huggingface_hub")
    pytest.importorskip("PIL")
    script = example("pretrained_resnet")
    try:
        file = hub.hf_hub_download(script.MODEL, "model.safetensors")
    except (hub.errors.LocalEntryNotFoundError, hub.errors.HfHubHTTPError) as error:
        pytest.skip(f"huggingface.co cannot be reached: {error}")
    model, images = script.pretrained(), torch.randn(1, 3, 224, 224)
    assert len(params.to_vector(model)) == 11_689_512
    with torch.no_grad():
        torch.testing.assert_close(model(images), plain_resnet18(safetensors.torch.load_file(file), images))


def test_lenet_resumes_where_it_was_interrupted(example, monkeypatch, tmp_path, capsys):
    pytest.importorskip("mlxtend")
    script, save = example("train_mnist"), params.save
    # Noise and two batches an epoch, for speed.
    monkeypatch.setattr(
        script, "mnist_data", lambda: (np.arange(5000 * 784).reshape(5000, 784) % 251, np.arange(5000) % 10)
    )
    monkeypatch.setattr(script, "HELD_OUT", 4900)
    monkeypatch.setattr(script, "accuracy", lambda *_: 0)

    def run(name, epochs="3"):
        monkeypatch.setattr(sys, "argv", ["-", "--epochs", epochs, "--checkpoint", str(tmp_path / name)])
        script.main()
        return safetensors.torch.load_file(tmp_path / name)

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(params, "save", save_and_stop)
        run("resumed")
    capsys.readouterr()
    resumed = run("resumed")
    assert set(re.findall(r"epoch (\d)/3", capsys.readouterr().err)) == {"2", "3"}
    torch.testing.assert_close(resumed, run("straight"), rtol=0, atol=0)
    with pytest.raises(SystemExit):
        run("resumed", epochs="4")
    assert "is of a run with --seed 0 --epochs 3" in capsys.readouterr().err


@pytest.mark.sweep
def test_lenet_learns_real_digits(example, monkeypatch, capsys):
    pytest.importorskip("mlxtend")
    monkeypatch.setattr(sys, "argv", ["train_mnist.py"])
    example("train_mnist").main()
    assert float(re.search(r"([\d.]+)%$", capsys.readouterr().out)[1]) >= 95
