"""How programs are started: the runs and models that the settings and the command line name."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple


class Command(NamedTuple):
    """A script with its arguments. `folder` is where it is started, which only a named run tells."""

    text: str
    script: str
    arguments: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    folder: str | None = None
    is_module: bool = False  # It is started with `-m`.

    @property
    def is_named(self) -> bool:
        """Whether the user gave it. If so, a program that refuses it shows a mistake in it."""
        return self.folder is not None


class Model(NamedTuple):
    """The expression `build`, in the file `path`, called on inputs given as (shape, dtype)."""

    text: str
    path: str
    build: str
    inputs: tuple[tuple[str, str | None], ...]


class Plan(NamedTuple):
    """A project's runs and models. Its programs' data is read under `root`."""

    root: str | None = None
    commands: tuple[Command, ...] = ()
    models: tuple[Model, ...] = ()


def model_cache() -> str:
    """The folder where Hugging Face's libraries keep what they have downloaded."""
    caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    home = os.environ.get("HF_HOME", os.path.join(caches, "huggingface"))
    return os.path.abspath(os.path.expanduser(os.environ.get("HF_HUB_CACHE", os.path.join(home, "hub"))))


def default_command(script: str) -> Command:
    return Command(f"python {shlex.quote(os.path.basename(script))}", script)


def parse_command(text: str, folder: str) -> Command:
    """Read `[NAME=value] [python] (script.py | -m module) [arguments]`. Raises ValueError."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise ValueError(f"the run `{text}` cannot be read: {str(error).lower()}") from error
    environment = []
    while words and re.match(r"\w+=", words[0]):
        name, _, value = words.pop(0).partition("=")
        environment.append((name, value))
    if words and re.fullmatch(r"python[\d.]*", words[0]):
        del words[0]
    match words:
        case ["-m", name, *arguments]:
            script = _file_of_module(name, folder, "__main__.py")
        case [name, *arguments] if name.endswith(".py"):
            script = os.path.abspath(os.path.join(folder, name))
        case _:
            raise ValueError(f"the run `{text}` must start with a Python file, or with -m and a module")
    if script is None or not os.path.isfile(script):
        raise ValueError(f"the run `{text}` names {name}, which is not found in {folder}")
    return Command(text, script, tuple(arguments), tuple(environment), folder, words[0] == "-m")


def parse_model(target: str, inputs: Sequence[str], folder: str) -> Model:
    """Raises ValueError."""
    place, build = split_target(target)
    is_file = place.endswith(".py")
    path = os.path.join(folder, place) if is_file else _file_of_module(place, folder, "__init__.py")
    if path is None or not os.path.isfile(path):
        raise ValueError(f"the model `{target}` names {place}, which is not found in {folder}")
    return Model(target, os.path.abspath(path), build, tuple(map(parse_input, inputs)))


def split_target(target: str) -> tuple[str, str]:
    """The file or module, and the expression. Raises ValueError."""
    place, _, text = target.partition(".py:")
    place, _, text = (place + ".py", "", text) if text else target.partition(":")
    if not place or not text:
        raise ValueError(f"{target!r} must read like model.py:Net(10) or package.module:build()")
    return place, text


def parse_input(text: str) -> tuple[str, str | None]:
    """The shape and the dtype of `b,t:int64`."""
    shape, _, dtype = (part.strip() for part in text.partition(":"))
    if shape[:1] + shape[-1:] in ("[]", "()"):
        shape = shape[1:-1]
    sizes = ",".join(size.strip() for size in shape.split(",")).removesuffix(",")
    return sizes, dtype.removeprefix("torch.") or None


def _file_of_module(name: str, folder: str, in_package: str) -> str | None:
    stems = (os.path.join(top, *name.split(".")) for top in (folder, os.path.join(folder, "src")))
    files = (file for stem in stems for file in (os.path.join(stem, in_package), f"{stem}.py"))
    return next(filter(os.path.isfile, files), None)
