"""Saving and loading."""

import errno
import json
import os
import pickle
import resource
import signal
import stat
import subprocess
import sys

import pytest
import safetensors.torch
import torch

from tests.library.layer_samples import ALL, assert_same, for_each, on_each_device
from typed_nn import ShapeError, nn, params


@pytest.fixture
def path(tmp_path):
    return tmp_path / "weights.safetensors"


def tied_model():
    model = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5))
    model[1].weight = model[0].weight
    return model


@on_each_device
@for_each(ALL)
def test_a_layer_comes_back(sample, device, path):
    layer, inputs = params.add(sample.build(), 0.25).to(device), sample.inputs(device)
    layer(*inputs)
    params.save(layer, path)
    assert_same(safetensors.torch.load_file(path, device), dict(layer.state_dict()))
    for like in (sample.build().to(device), params.abstract(layer)):
        assert_same(params.load(like, path).to(device).eval()(*inputs), layer.eval()(*inputs))


def test_a_tree_comes_back_and_the_template_stays(path):
    grid = torch.arange(6.0).view(2, 3)
    tree = {"net": [tied_model()], "views": (grid.T, grid[0]), "step": torch.tensor(3), "name": "kept"}
    params.save(tree, str(path))
    like = params.zeros_like(tree)
    loaded = params.load(like, path)
    assert_same(params.flatten(loaded), params.flatten(tree))
    assert loaded["net"][0][0].weight is loaded["net"][0][1].weight
    assert isinstance(loaded["net"][0][0].weight, nn.Parameter) and loaded["name"] == "kept"
    assert not params.to_vector(like).any()
    names = {"net.0.0.weight", "net.0.1.weight", "net.0.1.bias", "views.0", "views.1", "step"}
    assert safetensors.torch.load_file(path).keys() == names


def test_a_lone_tensor(path):
    params.save(torch.ones(2), path)
    assert_same(params.load(torch.zeros(2), path), torch.ones(2))


def test_a_file_from_others_with_one_name_for_a_tie_and_another_dtype(path):
    model = tied_model().half()
    safetensors.torch.save_model(model, str(path))
    assert_same(params.flatten(params.load(tied_model(), path)), params.flatten(model.float()))


def test_extra_state_and_unsaved_buffers(path):
    class Counter(nn.Module):
        def __init__(self, count):
            super().__init__()
            self.count = count
            self.table = nn.Buffer(torch.ones(2), persistent=False)

        def get_extra_state(self):
            return torch.tensor(self.count)

        def set_extra_state(self, state):
            self.count = int(state)

    params.save([Counter(7)], path)
    (loaded,) = params.load([Counter(0)], path)
    assert (loaded.count, loaded.table.tolist()) == (7, [1, 1])
    with pytest.raises(ValueError, match=r"no data for 0\.table"):
        params.load(params.abstract([Counter(0)]), path)


def test_extra_state_that_is_no_tensor(path):
    class Tagger(nn.Module):
        def __init__(self, labels):
            super().__init__()
            self.labels = labels

        def get_extra_state(self):
            return {"labels": self.labels}

        def set_extra_state(self, state):
            self.labels = state["labels"]

    params.save(nn.Sequential(Tagger(["noun", "verb"])), path)
    assert params.load(nn.Sequential(Tagger([])), path)[0].labels == ["noun", "verb"]
    with pytest.raises(ShapeError, match=r"0\._extra_state is in the file, but not in the tree"):
        params.load(nn.Sequential(), path)
    with pytest.raises(TypeError, match=r"_extra_state\.labels is of type object"):
        params.save(Tagger(object()), path)


def test_weights_alone_are_a_file_of_version_1(path):
    params.save({"net": nn.Linear(2, 3), "gates": [torch.ones(1)]}, path)
    with safetensors.safe_open(path, framework="pt") as file:
        assert file.metadata() == {"format": "pt", "typed_nn.version": "1"}


def test_all_mismatches_are_listed_at_once(path):
    params.save({"a": nn.Linear(2, 3), "old": torch.zeros(1)}, path)
    with pytest.raises(ShapeError) as error:
        params.load({"a": nn.Linear(2, 4), "new": torch.zeros(1)}, path)
    assert str(error.value).split("\n  ")[1:] == [
        "a.weight is Tensor[3, 2] in the file, not Tensor[4, 2]",
        "a.bias is Tensor[3] in the file, not Tensor[4]",
        "new is missing from the file",
        "old is in the file, but not in the tree",
    ]


def test_values_that_the_tree_cannot_hold(path):
    params.save([torch.zeros(1), torch.ones(1), torch.ones(1)], path)
    tied = torch.zeros(1)
    with pytest.raises(
        ShapeError, match=r"1 is tied to 0, but they differ in the file\n  2 is torch\.float32"
    ):
        params.load([tied, tied, torch.tensor([1])], path)


@pytest.mark.parametrize(
    ("value", "saved", "wanted"),
    [
        (300, torch.int64, torch.uint8),
        (-1, torch.int8, torch.uint8),
        (200, torch.uint8, torch.int8),
        (-1, torch.int64, torch.uint64),
        (2**31, torch.int64, torch.int32),
        (70_000, torch.int32, torch.float16),
        (2**53 + 1, torch.int64, torch.float64),
        (1e6, torch.float32, torch.float16),
        (-(2.0**20), torch.bfloat16, torch.float16),
        (1e300, torch.float64, torch.float32),
        (1e300j, torch.complex128, torch.complex64),
        (1e3, torch.float32, torch.float8_e4m3fn),
    ],
)
def test_a_number_that_the_dtype_cannot_hold(value, saved, wanted, path):
    params.save({"x": torch.tensor([1, value], dtype=saved)}, path)
    with pytest.raises(ShapeError, match=f"x has .* in the file, which {wanted} cannot hold"):
        params.load({"x": torch.zeros(2, dtype=wanted)}, path)


@pytest.mark.parametrize(
    ("values", "saved", "wanted"),
    [
        ([0, 255], torch.int64, torch.uint8),
        ([0, 1], torch.bool, torch.float16),
        (7, torch.int64, torch.complex64),
        ([0.1, 1e-10, 65510, -torch.inf, torch.inf, torch.nan], torch.float32, torch.float16),
        ([0.5, 448], torch.float8_e4m3fn, torch.bfloat16),
        ([], torch.float64, torch.float16),
    ],
)
def test_numbers_that_fit_are_converted(values, saved, wanted, path):
    tensor = torch.tensor(values).to(saved)
    params.save(tensor, path)
    loaded = params.load(torch.zeros(tensor.shape, dtype=wanted), path)
    torch.testing.assert_close(loaded, tensor.to(wanted), rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("dtype", [torch.complex64, torch.complex128])
def test_complex_weights(dtype, path):
    tree = nn.Linear(2, 3, dtype=dtype), torch.tensor(1 + 2j, dtype=dtype).conj()
    params.save(tree, path)
    assert_same(params.flatten(params.load(params.zeros_like(tree), path)), params.flatten(tree))


@pytest.mark.parametrize(
    ("tree", "error", "message"),
    [
        ({"__metadata__": torch.ones(1)}, ValueError, "cannot name a tensor __metadata__"),
        ({"links": torch.eye(2).to_sparse()}, TypeError, "cannot write links: .*sparse_coo"),
        ({"raw": torch.empty(1, dtype=torch.bits8)}, TypeError, "cannot write raw: .*bits8"),
    ],
)
def test_what_safetensors_cannot_hold_leaves_the_old_file(tree, error, message, path):
    params.save(torch.ones(2), path)
    with pytest.raises(error, match=message):
        params.save(tree, path)
    assert_same(params.load(torch.zeros(2), path), torch.ones(2))


@pytest.mark.parametrize("name", ["BatchNorm1d", "InstanceNorm1d"])
def test_a_norm_without_its_count_of_batches(name, path):
    def build():
        return torch.nn.Sequential(getattr(torch.nn, name)(2, track_running_stats=True))

    trained, like, by_torch = build(), build(), build()
    trained(torch.randn(3, 2, 4))
    state = {name: value for name, value in trained.state_dict().items() if "tracked" not in name}
    safetensors.torch.save_file(state, path)
    by_torch.load_state_dict(state)
    for template in (like, params.abstract(like)):
        assert_same(params.load(template, path).state_dict(), by_torch.state_dict())


def test_shards_as_the_hub_writes_and_caches_them(tmp_path):
    hub = pytest.importorskip("huggingface_hub")
    model, blobs, snapshot = tied_model(), tmp_path / "blobs", tmp_path / "snapshot"
    blobs.mkdir()
    snapshot.mkdir()
    hub.save_torch_model(model, blobs, max_shard_size=60)
    for at, file in enumerate(list(blobs.iterdir())):
        (snapshot / file.name).symlink_to(file.rename(blobs / str(at)))
    assert len(list(snapshot.glob("*.safetensors"))) == 2
    for source in (snapshot, snapshot / "model.safetensors.index.json"):
        assert_same(params.load(params.abstract(model), source).state_dict(), model.state_dict())


@pytest.mark.parametrize(
    ("index", "error", "message"),
    [
        ({"weight_map": {"tensor": "gone.safetensors"}}, FileNotFoundError, "shard gone.safetensors"),
        (
            {"weight_map": {"other": "weights.safetensors"}},
            ValueError,
            "other is in weights.safetensors, but",
        ),
        ({"weight_map": {"tensor": "../weights.safetensors"}}, ValueError, "outside its folder"),
        ({"hidden_size": 8}, ValueError, "not an index of shards"),
    ],
)
def test_a_bad_index(index, error, message, path):
    params.save(torch.ones(1), path)
    path.with_name("index.json").write_text(json.dumps(index), encoding="utf-8-sig")
    with pytest.raises(error, match=message):
        params.load(torch.ones(1), path.with_name("index.json"))


def test_a_folder_must_leave_no_choice(path):
    params.save(torch.ones(1), path)
    assert params.load(torch.zeros(1), path.parent) == 1
    params.save(torch.ones(1), path.with_stem("best"))
    with pytest.raises(IsADirectoryError, match=r"holds best\.safetensors, weights\.safetensors"):
        params.load(torch.zeros(1), path.parent)


def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(path, request):
    before = os.umask(0o027)
    request.addfinalizer(lambda: os.umask(before))
    params.save(torch.ones(1), path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    path.chmod(0o464)
    params.save(torch.ones(1), path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o464


@pytest.mark.parametrize("keep", [0, 4, 30, -1])
def test_a_cut_off_file(keep, path):
    params.save(nn.Linear(2, 3), path)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(ValueError, match="is cut off, or is not a safetensors file"):
        params.load(nn.Linear(2, 3), path)


@pytest.mark.parametrize("write", [torch.save, lambda state, path: path.write_bytes(pickle.dumps(state))])
def test_a_pickle_is_refused(write, path):
    write(nn.Linear(2, 3).state_dict(), path)
    with pytest.raises(ValueError, match="not a safetensors file"):
        params.load(nn.Linear(2, 3), path)


def test_a_later_format_is_refused(path):
    safetensors.torch.save_file({"tensor": torch.ones(1)}, path, {"typed_nn.version": "3"})
    with pytest.raises(ValueError, match="format version 3"):
        params.load(torch.ones(1), path)


def test_bad_paths_and_trees(path):
    with pytest.raises(FileNotFoundError, match=path.name):
        params.load(torch.ones(1), path)
    with pytest.raises(IsADirectoryError):
        params.load(torch.ones(1), path.parent)
    with pytest.raises(FileNotFoundError, match="no folder"):
        params.save(torch.ones(1), path / "below")
    with pytest.raises(ValueError, match="weight is on the meta device"):
        params.save(nn.Linear(1, 1, device="meta"), path)


def test_a_write_that_the_system_refuses_is_an_os_error(path):
    params.save(torch.ones(2), path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(OSError, match=path.name) as error:
            params.save(torch.zeros(100_000), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert error.value.errno == errno.EFBIG
    assert list(path.parent.iterdir()) == [path]
    assert_same(params.load(torch.zeros(2), path), torch.ones(2))


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_save_that_fails_leaves_the_old_file_and_nothing_else(failure, path, monkeypatch):
    def fail(descriptor):
        raise failure

    params.save(torch.ones(2), path)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(failure):
        params.save(torch.zeros(2), path)
    assert list(path.parent.iterdir()) == [path]
    assert_same(params.load(torch.zeros(2), path), torch.ones(2))


KILLED_AFTER_4096_BYTES = """
import resource, signal, sys, torch
from typed_nn import params
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
params.save(torch.zeros(100_000), sys.argv[1])
"""


def test_a_process_that_is_killed_while_it_writes_leaves_the_old_file(path):
    params.save(torch.ones(2), path)
    done = subprocess.run([sys.executable, "-B", "-c", KILLED_AFTER_4096_BYTES, path], capture_output=True)
    assert done.returncode == -signal.SIGXFSZ
    assert len(list(path.parent.iterdir())) > 1, "it died before it began to write"
    assert_same(params.load(torch.zeros(2), path), torch.ones(2))
