import io
import json
import zipfile

import pytest

from tests.checker.expectations import mismatches
from tests.overlays.real_runs import agree

torch = pytest.importorskip("torch")
np = pytest.importorskip("numpy")

LAYERS = [
    *("Linear(2, 3, bias=False)", "Bilinear(2, 3, 4)", "ConvTranspose2d(2, 4, 3, groups=2)", "PReLU(3)"),
    *("BatchNorm2d(3)", "BatchNorm1d(3, affine=False)", "SyncBatchNorm(3)", "GroupNorm(1, 3)", "RMSNorm(3)"),
    *("InstanceNorm2d(3)", "InstanceNorm1d(3, track_running_stats=True)", "LayerNorm(3, bias=False)"),
    *("LSTM(2, 4, 2, bidirectional=True, proj_size=3)", "GRU(2, 3, bias=False)", "GRUCell(2, 3)"),
    *("MultiheadAttention(4, 2)", "MultiheadAttention(4, 2, kdim=3, add_bias_kv=True, bias=False)"),
    *("Transformer(4, 2, 2, 1, 8, batch_first=True)", "Embedding(5, 2)", "EmbeddingBag(5, 2)"),
    *("AdaptiveLogSoftmaxWithLoss(16, 9, [3])", "CrossEntropyLoss(torch.ones(3))", "NLLLoss(torch.ones(3))"),
    *("BCEWithLogitsLoss(pos_weight=torch.ones(3))", "DataParallel(nn.Linear(2, 3))"),
    *("ParameterList([torch.ones(2), nn.Parameter(torch.ones(3))])", "ParameterDict({'a': torch.ones(2)})"),
    "ModuleDict({'a': nn.ModuleList([nn.Linear(2, 2)] * 2)})",
]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_has_torchs_keys(layer, tmp_path):
    real = eval(f"nn.{layer}", {"nn": torch.nn, "torch": torch}).state_dict()
    entries = ", ".join(f"{key!r}: torch.ones({tuple(value.shape)})" for key, value in real.items())
    code = f"""layer = nn.{layer}
layer.load_state_dict(dict({{{entries}}}))
torch.ones(1 if list(layer.state_dict()) == {list(real)} else 2)  # shape: [1]
"""
    assert not mismatches({"main.py": code}, tmp_path)


def test_files_on_disk_and_within_a_run(tmp_path):
    save_file = pytest.importorskip("safetensors.torch").save_file
    save_file({"b": torch.ones(2, 3), "a": torch.ones(4).half()}, tmp_path / "w.safetensors", {"k": "v"})
    np.save(tmp_path / "x.npy", np.ones((5, 3), np.float32, order="F"))
    np.savez_compressed(tmp_path / "data.npz", x=np.ones((6, 2)), y=np.ones(6, bool))
    source = """
import numpy as np, torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
first, second = load_file("w.safetensors").values()
with safe_open("w.safetensors", "np") as file:
    named, part = file.get_tensor(file.keys()[0]), file.get_slice("b")[:, :1]
y = torch.nn.Linear(3, 2)(torch.from_numpy(np.load("x.npy")))
data = np.load("data.npz")
x, labels = data["x"], data[data.files[1]]
save_file({"a": torch.ones(1).half(), "b": torch.ones(7)}, "new.safetensors")
first, second = load_file("new.safetensors").values()
torch.save({"x": x, "y": [y]}, "last.pt")
again = torch.load("last.pt", weights_only=False)["y"][0]
"""
    agree(source, tmp_path)


def _safetensors(header):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text


def _npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def _npz(count, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name in ("x", *range(count)):
            archive.writestr(f"{name}.npy", _npy(np.ones(2)))
    return content.getvalue()


UNREADABLE = {
    "empty": b"",
    "a pointer": b"version https://git-lfs.github.com/spec/v1\n",
    "a huge header": b"\xff" * 64,
    "deep": _safetensors(b"[" * 100_000),
    "no dict": _safetensors([1]),
    "no entry": _safetensors({"x": 1}),
    "a negative size": _safetensors({"x": {"dtype": "F32", "shape": [-2], "data_offsets": [0, 8]}}),
    "packed": _safetensors({"x": {"dtype": "F4", "shape": [2], "data_offsets": [0, 1]}}),
    "a pickle": _npy(np.array([{}, {}])),
    "cut": _npz(1)[:-30],
    "many arrays": _npz(300),
    "bzip2": _npz(1, zipfile.ZIP_BZIP2),
}


@pytest.mark.parametrize("content", UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_file_is_unknown(content, tmp_path):
    (tmp_path / "data.bin").write_bytes(content)
    code = """from safetensors.torch import load_file
load_file("data.bin")["x"] + torch.ones(3)
np.load("data.bin")["x"] + np.ones(3)
torch.load("data.bin")["x"] + torch.ones(3)
torch.ones(2)  # shape: [2]
"""
    assert not mismatches({"main.py": code}, tmp_path)
