"""Projects that can be made in any size, to show how the checker's cost grows with each kind of input."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable

from programs import IMPORTS, models

ANNOTATED_IMPORTS = f"{IMPORTS}from jaxtyping import Float\n"
ANNOTATED_CLASS = """

class Head{n}(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.mix = nn.Linear(width, width)
        self.out = nn.Linear(width // heads, {n})

    def forward(self, x: Float[torch.Tensor, "b t width"]) -> Float[torch.Tensor, "b t {n}"]:
        parts = self.mix(x).view(x.shape[0], x.shape[1], self.heads, -1)
        return self.out(parts.mean(dim=2))
"""
SCRIPT = """import argparse

parser = argparse.ArgumentParser()
{options}
args = parser.parse_args()
y = nn.Linear(args.size_1, 10)(torch.zeros(8, args.size_1)).relu()
"""
# Reads each entry once, into a layer of its own.
USE_OF_CONFIG = """
def use(config):
    for name in config["layers"]:
        layer = config["layers"][name]
        nn.Linear(layer["inputs"], layer["outputs"])(torch.zeros(8, layer["inputs"]))

"""
HYDRA_MAIN = """
@hydra.main(config_path=".", config_name="config", version_base=None)
def main(config):
    use(config)

if __name__ == "__main__":
    main()
"""


def layers(count: int) -> dict[str, str]:
    """Each layer has sizes of its own, so no result can be reused."""
    listed = "".join(f"    nn.Linear({n}, {n + 1}),\n" for n in range(1, count + 1))
    return {"model.py": f"{IMPORTS}net = nn.Sequential(\n{listed})\ny = net(torch.zeros(8, 1))\n"}


def nested(depth: int) -> dict[str, str]:
    body = "    x = torch.cat([x, x[:, :1]], dim=1).relu()\n" * 10
    calls = "".join(f"def f{n + 1}(x):\n{body}    return f{n}(x)\n" for n in range(depth))
    return {"model.py": f"{IMPORTS}def f0(x):\n    return x\n{calls}y = f{depth}(torch.zeros(8, 1))\n"}


def classes(count: int) -> dict[str, str]:
    return {"model.py": ANNOTATED_IMPORTS + "".join(ANNOTATED_CLASS.format(n=n + 1) for n in range(count))}


def slices(count: int) -> dict[str, str]:
    """Each length is a formula over the one before it, with one more `max` in it."""
    header = 'def crop(x: Float[torch.Tensor, "b t"], start: int, stop: int):\n'
    body = "    x = x[:, start:stop]\n" * count
    return {"model.py": f"{ANNOTATED_IMPORTS}{header}{body}    return x\n"}


def cells(count: int) -> dict[str, str]:
    steps = (f"%time x{n + 1} = nn.Linear({n + 1}, {n + 2})(x{n})\nx{n + 1}.shape" for n in range(count))
    return _notebook([f"{IMPORTS}x0 = torch.zeros(8, 1)", *steps])


def percent_lines(count: int) -> dict[str, str]:
    """Each looks like a magic, and is a remainder."""
    remainders = "".join("    7\n    % 4,\n" for _ in range(count))
    return _notebook([f"{IMPORTS}sizes = [\n{remainders}]\nx = torch.zeros(sizes[0]).relu()"])


def runs(count: int) -> dict[str, str]:
    commands = [f"train.py --size_1 {n + 1}" for n in range(count)]
    return {**options(1), "pyproject.toml": f"runs = {json.dumps(commands)}\n"}


def options(count: int) -> dict[str, str]:
    added = (f'parser.add_argument("--size_{n}", type=int, default={n})' for n in range(1, count + 1))
    return {"train.py": IMPORTS + SCRIPT.format(options="\n".join(added))}


def json_entries(count: int) -> dict[str, str]:
    config = {"layers": {f"layer_{n}": {"inputs": n, "outputs": 10} for n in range(1, count + 1)}}
    script = _reading_config("import json", 'use(json.load(open("config.json")))')
    return {**script, "config.json": json.dumps(config, indent=1)}


def yaml_entries(count: int) -> dict[str, str]:
    script = _reading_config("import yaml", 'use(yaml.safe_load(open("config.yaml")))')
    return {**script, **_yaml(count, "10")}


def omegaconf_entries(count: int) -> dict[str, str]:
    loaded = 'OmegaConf.merge(OmegaConf.load("config.yaml"), OmegaConf.from_cli())'
    return {
        **_reading_config("from omegaconf import OmegaConf", f"use({loaded})"),
        **_yaml(count, "${width}"),
    }


def hydra_entries(count: int) -> dict[str, str]:
    return {**_reading_config("import hydra", HYDRA_MAIN), **_yaml(count, "${width}")}


def _notebook(sources: Iterable[str]) -> dict[str, str]:
    code = [{"cell_type": "code", "source": source} for source in sources]
    return {"notes.ipynb": json.dumps({"cells": code})}


def _reading_config(imports: str, main: str) -> dict[str, str]:
    return {"train.py": f"{IMPORTS}{imports}\n{USE_OF_CONFIG}{main}\n"}


def _yaml(count: int, outputs: str) -> dict[str, str]:
    entries = (f"  layer_{n}:\n    inputs: {n}\n    outputs: {outputs}\n" for n in range(1, count + 1))
    return {"config.yaml": "width: 10\nlayers:\n" + "".join(entries)}


# What grows, how to make a project of it, and the smaller of the two sizes.
KINDS: tuple[tuple[str, Callable[[int], dict[str, str]], int], ...] = (
    ("layers", layers, 200),
    ("call depth", nested, 4),
    ("files", models, 20),
    ("annotated classes", classes, 50),
    ("chained slices", slices, 5),
    ("notebook cells", cells, 100),
    ("lines with % in a bracket", percent_lines, 300),
    ("runs", runs, 20),
    ("argparse options", options, 100),
    ("JSON entries", json_entries, 100),
    ("YAML entries", yaml_entries, 100),
    ("OmegaConf entries", omegaconf_entries, 100),
    ("Hydra entries", hydra_entries, 100),
)
