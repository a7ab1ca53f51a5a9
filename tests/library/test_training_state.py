"""Saving and loading what is not weights: optimizers, schedulers and plain values."""

import collections
import dataclasses
import enum
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import optim
from torch.optim import lr_scheduler as schedules

from tests.library import resuming
from tests.library.layer_samples import assert_same
from tests.library.resuming import start, train
from typed_nn import ShapeError, nn, params

# The second is what `SequentialLR` says to itself in torch 2.5.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:The epoch parameter")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.safetensors"


def assert_same_run(left, right):
    assert (left["step"], left["losses"]) == (right["step"], right["losses"])
    assert_same(left["model"].state_dict(), right["model"].state_dict())
    assert left["optimizer"].param_groups[0]["lr"] == right["optimizer"].param_groups[0]["lr"]


def test_ten_steps_and_ten_in_a_new_process_are_twenty(path):
    params.save(train(start(0), 10), path)
    subprocess.run([sys.executable, resuming.__file__, path, str(torch.get_num_threads())], check=True)
    resumed, straight = params.load(start(2), path), train(start(0), 20)
    assert_same_run(resumed, straight)
    assert_same(resumed["optimizer"].state_dict()["state"], straight["optimizer"].state_dict()["state"])
    assert resumed["scheduler"].state_dict() == straight["scheduler"].state_dict()


class Decay:
    factor = 1.0

    def __call__(self, step):
        self.factor *= 0.9
        return self.factor


def two_groups(model):
    groups = [{"params": model[0].parameters(), "lr": 0.1}, {"params": model[1:].parameters()}]
    return optim.AdamW(groups, amsgrad=True)


OPTIMIZERS = {
    name: lambda model, name=name: getattr(optim, name)(model.parameters())
    for name in ("Adadelta", "Adafactor", "Adagrad", "Adamax", "ASGD", "NAdam", "RAdam", "RMSprop", "Rprop")
} | {
    "SGD": lambda model: optim.SGD(model.parameters(), 0.01, momentum=0.9),
    "LBFGS": lambda model: optim.LBFGS(model.parameters(), 0.01, max_iter=2),
    "groups": two_groups,
    "tensor rate": lambda model: optim.Adam(model.parameters(), torch.tensor(0.01)),
}
SCHEDULERS = {
    "lambda": lambda o: schedules.LambdaLR(o, lambda step: 1 / (step + 1)),
    "callable": lambda o: schedules.LambdaLR(o, Decay()),
    "milestones": lambda o: schedules.MultiStepLR(o, [2, 4, 4]),
    "one cycle": lambda o: schedules.OneCycleLR(o, 0.1, total_steps=8),
    "cyclic": lambda o: schedules.CyclicLR(o, 0.01, 0.1, 2, mode="exp_range", gamma=0.9),
    "restarts": lambda o: schedules.CosineAnnealingWarmRestarts(o, 2, 2),
    "plateau": lambda o: schedules.ReduceLROnPlateau(o, patience=1),
    "in turn": lambda o: schedules.SequentialLR(o, [schedules.LinearLR(o), schedules.StepLR(o, 1)], [4]),
    "chained": lambda o: schedules.ChainedScheduler([schedules.LinearLR(o), schedules.StepLR(o, 2)]),
}


@pytest.mark.parametrize("name", [*OPTIMIZERS, *SCHEDULERS])
def test_each_kind_resumes_and_leaves_the_template_as_it_was(name, path):
    kind = {"optimizer": OPTIMIZERS[name]} if name in OPTIMIZERS else {"scheduler": SCHEDULERS[name]}
    params.save(train(start(0, **kind), 3), path)
    like = start(1, **kind)
    assert_same_run(train(params.load(like, path), 3), train(start(0, **kind), 6))
    assert_same_run(train(like, 2), train(start(1, **kind), 2))


def test_an_abstract_template(path):
    params.save(train(start(0), 3), path)
    assert_same_run(train(params.load(params.abstract(train(start(1), 1)), path), 3), train(start(0), 6))


def test_an_optimizer_of_bare_tensors(path):
    def build():
        point = torch.ones(2, requires_grad=True)
        return point, optim.SGD([point], 0.25)

    params.save(build(), path)
    point, optimizer = params.load(build(), path)
    point.sum().backward()
    optimizer.step()
    assert point.tolist() == [0.75, 0.75]


def test_an_optimizer_without_its_model_keeps_its_parameters(path):
    trained, fresh = train(start(0), 2)["optimizer"], start(1)
    params.save([trained], path)
    (loaded,) = params.load([fresh["optimizer"]], path)
    assert loaded.state[fresh["model"][0].weight]["step"] == 2
    assert not fresh["optimizer"].state


def test_a_schedule_goes_on_reading_the_trainer_that_it_belongs_to(path):
    class Trainer:
        def __init__(self):
            self.boost = 1
            self.state = start(0, scheduler=lambda o: schedules.LambdaLR(o, lambda _: self.boost))

    trainer = Trainer()
    params.save(trainer.state, path)
    trainer.state, trainer.boost = params.load(trainer.state, path), 2
    assert train(trainer.state, 1)["scheduler"].get_last_lr() == [0.02]


def test_other_objects_with_a_state_dict(path):
    @dataclasses.dataclass
    class Average:
        start: float

        def __post_init__(self):
            self.shadow = [torch.full((2,), self.start)]

        def state_dict(self):
            return {"shadow": self.shadow}

        def load_state_dict(self, state):
            self.shadow[0].copy_(state["shadow"][0])

    params.save([Average(3.0), torch.amp.GradScaler("cpu", init_scale=8)], path)
    like = [Average(0.0), torch.amp.GradScaler("cpu")]
    average, scaler = params.load(like, path)
    assert (average.shadow[0].tolist(), scaler.get_scale()) == ([3, 3], 8)
    assert (like[0].shadow[0].tolist(), like[1].get_scale()) == ([0, 0], 2**16)


@pytest.mark.parametrize(
    ("optimizer", "message"),
    [
        (lambda model: optim.SGD(model.parameters()), "optimizer is Adam in the file, not SGD"),
        (
            lambda model: optim.Adam(model[0].parameters()),
            r"groups of \[6\] parameters in the file, not of \[2\]",
        ),
        (
            lambda model: optim.Adam(list(model.parameters())[::-1]),
            r"steps model\.0\.weight in the file where it steps model\.4\.bias in the tree",
        ),
    ],
)
def test_another_optimizer_is_refused(optimizer, message, path):
    params.save(train(start(0), 1), path)
    with pytest.raises(ShapeError, match=message):
        params.load(start(0, optimizer), path)


def test_moments_are_not_narrowed(path):
    saved, like = train(start(0), 1), start(0)
    saved["optimizer"].state[saved["model"][0].bias]["exp_avg_sq"].fill_(1e6)
    params.save(saved, path)
    like["model"].half()
    with pytest.raises(ShapeError, match=r"optimizer\.state\.1\.exp_avg_sq has 1000000\.0 in the file"):
        params.load(like, path)


VALUES = [
    *(
        None,
        True,
        500,
        -(2**100),
        0.1,
        -0.0,
        float("inf"),
        float("nan"),
        1 - 2j,
        "",
        "naïve \ud800\n",
        b"\0\xff",
    ),
    *(["tuple", [1]], (1, (2.0,)), {1: "a", "1": "b", (2, None): []}, {3}, frozenset({"a"})),
    *(collections.Counter("aab"), collections.OrderedDict(b=1, a=2), collections.deque([1])),
    *(Path("runs/a"), torch.bfloat16, torch.device("cuda", 1), torch.Size([2, 3])),
    *(
        np.float32(0.1),
        np.float64(0.1),
        np.bool_(True),
        np.str_(""),
        np.arange(6, dtype=">u2").reshape(2, 3).T,
    ),
    *(np.array(["cat", "dog"]), np.array(1j), np.zeros((0, 2)), np.array(["2020-01-01"], "M8[D]")),
    np.zeros(1, [("id", "i4"), ("score", "f4")]),
    np.random.default_rng(0).bit_generator.state,
]


def test_values_come_back_with_their_types(path):
    params.save({"net": nn.Linear(1, 1), **dict(enumerate(VALUES))}, path)
    loaded = params.load({"net": nn.Linear(1, 1), **dict.fromkeys(range(len(VALUES)))}, path)
    assert [repr(loaded[at]) for at in range(len(VALUES))] == list(map(repr, VALUES))
    assert {"net.weight", "net.bias"} < safetensors.torch.load_file(path).keys()


class Phase(enum.Enum):
    WARMUP = 1
    DECAY = 2


class Score(NamedTuple):
    epoch: int
    value: float


class Settings(dict):
    def __init__(self, **items):
        super().__init__(items)
        self.__dict__ = self


@dataclasses.dataclass(frozen=True, slots=True)
class Progress:
    gate: torch.Tensor
    phase: Phase
    scores: list
    curves: dict
    recent: collections.deque
    settings: Settings


def progress(phase, scores, curves, recent, rate):
    curves, recent = collections.defaultdict(list, curves), collections.deque(recent, maxlen=2)
    return Progress(torch.ones(1), phase, scores, curves, recent, Settings(rate=rate))


def test_classes_come_from_the_template(path):
    saved = progress(Phase.DECAY, [Score(1, 0.5), Score(2, 0.7)], {"loss": [3.0]}, [1, 2], 0.1)
    params.save(saved, path)
    like = progress(Phase.WARMUP, [Score(0, 0)], {}, [], 1.0)
    before, loaded = repr(like), params.load(like, path)
    assert (repr(loaded), loaded.settings.rate) == (repr(saved), 0.1)
    assert repr(like) == before


def test_a_class_that_the_template_lacks_is_named(path):
    params.save({"scores": [Score(1, 0.5)]}, path)
    with pytest.warns(UserWarning, match=r"scores\.0 comes as a dict"):
        assert params.load({"scores": []}, path) == {"scores": [{"epoch": 1, "value": 0.5}]}


def test_one_list_in_two_places_of_the_template(path):
    params.save({"gate": torch.ones(1), "train": [1], "test": [2]}, path)
    loaded = params.load({"gate": torch.ones(1), **dict.fromkeys(["train", "test"], [])}, path)  # noqa: RUF024
    assert (loaded["train"], loaded["test"]) == ([1], [2])


def test_what_cannot_be_saved_is_named_and_comes_from_the_template(path):
    def build(step):
        model = nn.Linear(1, 1)
        model.optimizer = optim.SGD(model.parameters())
        log = {"lock": threading.Lock(), "step": step, "rows": np.array([None])}
        return {"model": model, "log": log, "predict": lambda x: model(x)}

    saved, like = build(5), build(0)
    with pytest.warns(UserWarning, match="params.save left out") as caught:
        params.save(saved, path)
    assert str(caught[0].message).split("\n  ")[1:] == [
        "log.lock is of type lock",
        "log.rows is an array of objects",
        "predict is of type function",
        "model.optimizer is in a module; put it beside that module in the tree too",
    ]
    assert caught[0].filename == __file__
    loaded = params.load(like, path)
    assert (loaded["log"]["step"], loaded["log"]["lock"]) == (5, like["log"]["lock"])
    assert loaded["predict"](torch.ones(1)) == saved["model"](torch.ones(1))
    assert loaded["model"].optimizer.param_groups[0]["params"][0] is loaded["model"].weight


def test_what_only_one_side_has_is_named(path):
    state = train(start(0), 1)
    params.save({"model": state["model"], "run": {"optimizer": state["optimizer"], "step": 1}}, path)
    with pytest.warns(UserWarning, match="did not restore") as caught:
        loaded = params.load({"model": start(1)["model"], "run": {"step": 0}, "epoch": 7}, path)
    assert str(caught[0].message).split("\n  ")[1:] == [
        "epoch is not in the file",
        "run.optimizer is in the file, but not in the tree",
    ]
    assert (loaded["run"], loaded["epoch"]) == ({"step": 1}, 7)


def test_a_file_of_weights_alone_has_no_optimizer(path):
    state = start(0)
    params.save({"model": state["model"]}, path)
    with pytest.warns(UserWarning, match=r":\n  optimizer is not in the file$"):
        loaded = params.load({"model": state["model"], "optimizer": state["optimizer"], "step": 3}, path)
    assert loaded["step"] == 3
