"""The layers' stubs against torch's `module_db`, and against real layers for those that it leaves out."""

import inspect
from collections import Counter

import pytest
import torch

from tests.rules import module_db
from tests.rules.calling import STUBS
from typed_nn.checker.project import Project


@pytest.mark.parametrize("limit", [2, pytest.param(None, marks=pytest.mark.sweep)])
def test_no_sample_is_wrong_or_falsely_rejected(limit):
    outcomes = list(module_db.outcomes(limit=limit))
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    assert [each.detail for each in outcomes if each.verdict in (module_db.WRONG, module_db.REJECTED)] == []
    assert verdicts[module_db.EXACT] >= 0.97 * (verdicts[module_db.EXACT] + verdicts[module_db.UNKNOWN])
    assert verdicts[module_db.CAUGHT] > verdicts[module_db.MISSED]


OTHER_LAYERS = [
    ("AdaptiveLogSoftmaxWithLoss(16, 10, [4, 8])", "zeros(3, 16), zeros(3).long()"),
    ("AlphaDropout(0.1)", "zeros(2, 3)"),
    ("ChannelShuffle(2)", "zeros(2, 4, 3)"),
    ("CosineSimilarity()", "zeros(2, 3), zeros(2, 3)"),
    ("Dropout2d()", "zeros(2, 3, 4, 4)"),
    ("EmbeddingBag(5, 3, padding_idx=-1)", "zeros(4).long(), zeros(2).long()"),
    ("Flatten(0, 1)", "zeros(2, 3, 4)"),
    ("Fold((4, 5), 2)", "zeros(2, 12, 12)"),
    ("Identity(3, bias=False)", "zeros(2, 3)"),
    ("LazyBatchNorm1d()", "zeros(2, 3)"),
    ("LazyInstanceNorm2d()", "zeros(2, 3, 4, 4)"),
    ("LazyLinear(4)", "zeros(2, 3)"),
    ("LSTM(3, 5, 2, bidirectional=True, proj_size=4)", "zeros(7, 2, 3)"),
    ("MaxUnpool2d(2)", "zeros(1, 2, 3, 3), zeros(1, 2, 3, 3).long()"),
    ("MultiheadAttention(4, 2, add_bias_kv=True, kdim=3, vdim=5)", "zeros(6, 4), zeros(7, 3), zeros(7, 5)"),
    ("PairwiseDistance(keepdim=True)", "zeros(2, 3), zeros(2, 3)"),
    ("PixelShuffle(2)", "zeros(1, 8, 3, 3)"),
    ("PixelUnshuffle(2)", "zeros(1, 2, 4, 6)"),
    ("SyncBatchNorm(3)", "zeros(2, 3, 4)"),
    ("TransformerDecoder(torch.nn.TransformerDecoderLayer(4, 2, 8), 2)", "zeros(3, 2, 4), zeros(5, 2, 4)"),
    ("TripletMarginLoss(reduction='none')", "zeros(2, 3), zeros(2, 3), zeros(2, 3)"),
    ("TripletMarginWithDistanceLoss()", "zeros(2, 3), zeros(2, 3), zeros(2, 3)"),
    ("Unflatten(1, (2, 3))", "zeros(4, 6)"),
    ("Unfold(2, stride=2)", "zeros(2, 3, 4, 6)"),
    ("Upsample(scale_factor=(2, 1.5))", "zeros(1, 2, 3, 3)"),
    ("UpsamplingBilinear2d(size=(4, 5))", "zeros(1, 2, 3, 3)"),
    ("UpsamplingNearest2d(scale_factor=2)", "zeros(1, 2, 3, 3)"),
]


@pytest.fixture(scope="module")
def project():
    return Project(texts={module_db.PATH: ""})


@pytest.mark.parametrize(("layer", "inputs"), OTHER_LAYERS)
def test_a_layer_outside_module_db_is_exact(project, layer, inputs):
    lines = ["from torch import zeros", f"layer = torch.nn.{layer}", f"result = layer({inputs})"]
    real = {"torch": torch}
    exec("\n".join(lines), real)
    assert module_db.judge(project, lines, real["layer"], real["result"]) == (module_db.EXACT, "")


def test_every_public_layer_has_a_stub():
    layers = [name for name, value in vars(torch.nn).items() if inspect.isclass(value)]
    described = set(STUBS.module("torch.nn").names())
    assert set(layers) - described <= {"Container", "LinearCrossEntropyOptions"}
