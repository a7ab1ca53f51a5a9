"""From the name of a pretrained model to its files: built-in facts, a folder, or the local cache."""

from __future__ import annotations

import json
import os
import re

from typed_nn.checker import limits
from typed_nn.checker.commands import model_cache
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking, config_values, configs, disk, paths
from typed_nn.checker.library.packages.transformers.facts import FILES
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Value
from typed_nn.rules.reasons import Cause

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def _folder(run: Run, name: str) -> str | None:
    if not asking.command_of(run) or disk.written(run, name) is not MISSING:
        return None
    if (local := disk.locate(run, name)) or not _HUB_NAME.fullmatch(name):
        return local
    cached = os.path.join(model_cache(), "models--" + name.replace("/", "--"))
    commit = (disk.head(run, os.path.join(cached, "refs", "main"), 64) or b"").strip()
    return os.path.join(cached, "snapshots", commit.decode()) if commit.isalnum() else None


def _text(run: Run, name: str, file: str) -> str | bytes | None:
    if file in FILES.get(name, ()):
        return json.dumps(FILES[name][file])
    folder = _folder(run, name) if file.endswith(".json") else None
    if folder is None:
        return None
    path = folder if folder.endswith(".json") and os.path.isfile(folder) else os.path.join(folder, file)
    return disk.read(run, path, limits.CONFIG_BYTES)


@native("_checker.hub_file")
def _hub_file(run: Run, model: Value, file: Value) -> Value:
    """The entries of one of a model's JSON files, or with "tokenizer", the facts of that."""
    name = paths.text_of(run, flow.collapse(run, model))
    text = _text(run, name, file) if name and isinstance(file, str) else None
    try:
        data = configs.parse_json(text) if text else None
    except (ValueError, RecursionError):
        data = None
    if isinstance(data, dict):
        return config_values.as_value(run, data, None)
    run.diagnostics.gaps += 1
    return run.unknown(Cause.RUN_TIME, f"the sizes of {f'`{name}`' if name else 'a model'} are not known")
