"""Saving and loading."""

import os
import pickle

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
    safetensors.torch.save_file({"tensor": torch.ones(1)}, path, {"typed_nn.version": "2"})
    with pytest.raises(ValueError, match="format version 2"):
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


def test_a_save_that_fails_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def disk_full(descriptor):
        raise OSError("no space left")

    params.save(torch.ones(2), path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="no space"):
        params.save(torch.zeros(2), path)
    assert list(path.parent.iterdir()) == [path]
    assert_same(params.load(torch.zeros(2), path), torch.ones(2))
