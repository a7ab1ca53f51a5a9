import pytest

from tests.overlays.real_runs import agree

pytest.importorskip("omegaconf")

BASE = """
width: 4
rate: 1e-1
day: 2020-01-01
name: small
sizes: {small: 2, large: 9}
model:
  width: ${width}
  same: ${.width}
  outer: ${..sizes.large}
  chosen: ${sizes.${name}}
  shape: ["${width}", 3]
  kernel: [3, 5]
  second: ${model.kernel[1]}
  label: w${width}_${name}
  escaped: \\${width}
  doubled: ${mul:2,${width}}
  sum: "${eval:'${width} + 1'}"
  total: ${total:[1, 2, ${width}]}
  sibling: ${beside:width}
  fallback: ${oc.select:nothing.here,7}
  variable: ${oc.decode:${oc.env:NO_SUCH_VARIABLE,6}}
  text: ${oc.env:NO_SUCH_VARIABLE,123}
alias: ${model}
needed: ???
layers:
  - {size: 3}
  - {size: "${width}"}
"""

READING = """
import copy, torch
from collections.abc import Mapping, Sequence
from omegaconf import DictConfig, ListConfig, OmegaConf, open_dict

OmegaConf.register_new_resolver("mul", lambda a, b: a * b)
OmegaConf.register_new_resolver("eval", eval)
OmegaConf.register_new_resolver("total", sum)
OmegaConf.register_new_resolver("beside", lambda key, *, _parent_: _parent_[key])
more = {"sizes": {"small": 3}, "width": "???"}
cfg = OmegaConf.merge(OmegaConf.load("base.yaml"), more, OmegaConf.from_cli())
m = cfg.model
x = torch.ones(cfg.width, int(cfg.rate * 20), len(cfg.day), m.width, m.same, m.outer)
x = torch.ones(m.chosen, m.second, len(m.label), len(m.escaped))
x = torch.ones(m.doubled, m.sum, m.total, m.sibling)
x = torch.ones(m.fallback, m.variable, len(m.text), cfg.alias.outer)
x = torch.ones(*m.shape, *m.kernel, len(m.shape), m.shape[-1])
x = torch.ones([layer.size for layer in cfg.layers])
x = torch.ones(cfg.get("needed", 2), cfg.get("none", 3), getattr(cfg, "none", 4))
x = torch.ones(1 + ("needed" in cfg), 1 + hasattr(cfg, "none"))
x = torch.ones([1 + isinstance(cfg, kind) for kind in (dict, Mapping, DictConfig)])
x = torch.ones([1 + isinstance(m.kernel, kind) for kind in (list, Sequence, ListConfig)])
x = torch.ones([1 + isinstance(m.shape, kind) for kind in (list, Sequence, ListConfig)])
x = torch.ones(OmegaConf.select(cfg, "layers[1].size"), OmegaConf.select(cfg, "a.b", default=2))
x = torch.ones(1 + (m.kernel == [3, 5]))
x = torch.nn.Conv2d(3, 2, m.kernel)(torch.ones(1, 3, 9, 9))
x = (lambda small, large: torch.ones(small, large))(**cfg.sizes)
other = copy.deepcopy(cfg)
other.width = 2
with open_dict(cfg):
    cfg.extra = {"a": (1, 2), "b": "${width}"}
m.kernel.append(2)
cfg.layers.append({"size": 7})
cfg.layers[0].size = 5
OmegaConf.update(cfg, "sizes", {"large": 8})
OmegaConf.update(cfg, "new.inner", 3)
x = torch.ones(other.model.width, cfg.model.width, cfg.extra.b, *cfg.extra.a, len(cfg.model.kernel))
x = torch.ones(cfg.sizes.small, cfg.sizes.large, cfg.new.inner, *[one.size for one in cfg.layers])
plain = OmegaConf.to_container(cfg.model, resolve=True)
x = torch.ones(plain["outer"], *plain["shape"], len(OmegaConf.to_container(cfg.model)["width"]))
x = torch.ones(1 + isinstance(plain["kernel"], list))
OmegaConf.resolve(cfg)
cfg.width = 1
del cfg.sizes["small"]
x = torch.ones(cfg.model.width, len(cfg.sizes), cfg.pop("width"), OmegaConf.create("a: {b: 2}").a.b)
"""

STRUCTURED = """
import enum, torch
from dataclasses import dataclass, field
from typing import List, Optional
from omegaconf import II, MISSING, OmegaConf

class Size(enum.Enum):
    SMALL = 2
    LARGE = 6

@dataclass
class Layer:
    width: int = 3
    depth: int = II("depth")

@dataclass
class Settings:
    depth: int = 2
    label: str = "a"
    size: Size = Size.SMALL
    head: Layer = field(default_factory=Layer)
    tail: Optional[Layer] = None
    body: Layer = MISSING
    more: List[Layer] = field(default_factory=list)
    def area(self):
        return self.head.width * self.depth

given = {"depth": "5", "label": 123, "size": "LARGE", "tail": {"width": 4}}
given |= {"body": {"depth": 1}, "more": [{"depth": 7}]}
cfg = OmegaConf.merge(OmegaConf.structured(Settings), given, OmegaConf.from_dotlist(["head.width=8"]))
x = torch.ones(cfg.depth, len(cfg.label), cfg.size.value, cfg.head.depth)
x = torch.ones(cfg.tail.width, cfg.tail.depth, cfg.body.width, cfg.more[0].width, cfg.more[0].depth)
x = torch.ones(OmegaConf.to_object(cfg).area(), OmegaConf.structured(Settings(depth=9)).head.depth)
"""


@pytest.mark.parametrize(
    "words", ["width=3 name=large model.kernel=[1,2]", pytest.param("", marks=pytest.mark.sweep)]
)
def test_entries_have_the_values_that_omegaconf_gives(words, tmp_path):
    (tmp_path / "base.yaml").write_text(BASE)
    agree(READING, tmp_path, *words.split())


@pytest.mark.sweep
def test_a_schema_converts_and_fills_in(tmp_path):
    agree(STRUCTURED, tmp_path)
