import pytest

from tests.overlays.real_runs import agree

pytest.importorskip("hydra")

CONFIGS = {
    "config": """
defaults:
  - model: small
  - model@teacher: large
  - data: digits
  - extras: [a, b]
  - optional local: default
  - pair: ${data}_${model}
  - stored: first
  - common
  - _self_
  - experiment: null
batch: 2
data: {side: 5}
choice: ${hydra:runtime.choices.model}
hydra: {run: {dir: out}}
""",
    "other": "defaults: [config, {override data: photos}]\nbatch: 7",
    "common": "batch: 9\nseed: 3",
    "model/base": "_target_: __main__.Net\nwidth: 1\nhidden: [2, 3]",
    "model/small": "defaults: [base, {head: linear}]\nwidth: 4",
    "model/large": "defaults: [_self_, base, {/data@inputs: photos}, {head: linear}]\nwidth: 8",
    "model/head/linear": "_target_: torch.nn.Linear\n_args_: [2, '${data.classes}']",
    "model/head/wide": "_target_: torch.nn.Linear\nin_features: 2\nout_features: 11",
    "data/digits": "side: 28\nclasses: 10",
    "data/photos": "side: 32\nclasses: 6",
    "extras/a": "a: 2",
    "extras/b": "# @package moved.here\nb: 3",
    "pair/digits_small": "n: 1",
    "pair/digits_large": "n: 2",
    "pair/photos_small": "n: 3",
    "pair/photos_large": "n: 4",
    "added/one": "n: 6",
    "experiment/big": """# @package _global_
defaults:
  - override /model: large
  - override /data: photos
batch: 3
model: {hidden: [5]}
""",
}

PROGRAM = """
import os, hydra, torch
from dataclasses import dataclass
from hydra.core.config_store import ConfigStore
from hydra.utils import get_class, instantiate, to_absolute_path
from omegaconf import OmegaConf

@dataclass
class Stored:
    n: int = 2

ConfigStore.instance().store(group="stored", name="first", node=Stored)
ConfigStore.instance().store(group="stored", name="second", node=Stored(n=5))

class Net:
    def __init__(self, width, hidden, head, inputs=None, scale=1):
        self.shape, self.head, self.hidden = (width, *hidden, scale), head, hidden

@hydra.main(version_base="1.1", config_path="conf", config_name="config")
def main(cfg):
    x = torch.ones(cfg.batch, cfg.get("seed", 1), cfg.data.side, cfg.data.classes, len(cfg))
    x = torch.ones(cfg.teacher.width, cfg.teacher.inputs.side, cfg.extras.a, cfg.moved.here.b)
    x = torch.ones(cfg.pair.n, cfg.stored.n, len(cfg.choice), OmegaConf.select(cfg, "added.n", default=1))
    net = instantiate(cfg.model, scale=2)
    x = torch.ones(net.shape)
    x = net.head(torch.ones(2))
    x = torch.ones(instantiate(cfg.model, _partial_=True)(width=6).shape)
    x = torch.ones(1 + isinstance(net.hidden, list))
    x = torch.ones(1 + isinstance(instantiate(cfg.model, _convert_="all").hidden, list))
    x = instantiate(instantiate(cfg.model, _recursive_=False).head, bias=False).weight
    x = instantiate({"_target_": "torch.nn.Linear", "out_features": 3}, 4).weight
    x = instantiate(OmegaConf.create({"parts": [{"_target_": "torch.ones", "_args_": [2, 3]}]})).parts[0]
    x = get_class("torch.nn.Linear")(2, 5).weight
    x = torch.ones(OmegaConf.load(to_absolute_path("conf/common.yaml")).seed)

main()
with hydra.initialize(version_base=None, config_path="conf"):
    x = torch.ones(hydra.compose("config", overrides=["data=photos", "choice=1"]).data.classes)
"""


@pytest.mark.parametrize(
    "words",
    [
        "experiment=big data=digits +added=one stored=second model.width=3 ~seed",
        *(
            pytest.param(words, marks=pytest.mark.sweep)
            for words in (
                "",
                "experiment=big",
                "-cn other model/head=wide ++data.side=3 ++model.inputs=null",
                "model=large model.hidden=[4,${batch}] data={classes:3} +added.n=4",
            )
        ),
    ],
)
def test_configs_are_composed_and_instantiated_as_by_hydra(words, tmp_path):
    for name, text in CONFIGS.items():
        path = tmp_path / "conf" / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    agree(PROGRAM, tmp_path, *words.split())
