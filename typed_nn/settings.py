"""The `[tool.typed-nn]` table of pyproject.toml, for the commands and the mypy plugin alike."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from typed_nn.checker.commands import Command, Model, Plan, parse_command, parse_model
from typed_nn.checker.report import CODES

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_KEYS = ("baseline", "disable", "exclude", "min-coverage", "models", "runs", "strict", "stubs")


class SettingsError(ValueError):
    """The settings cannot be used. The text names the file and the cause."""


class Settings(NamedTuple):
    """`root` is the project's folder, and `file` the pyproject.toml that holds the table, if one does."""

    root: Path
    file: Path | None = None
    stubs: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    strict: bool = False
    disable: tuple[str, ...] = ()
    min_coverage: float | None = None
    baseline: Path | None = None
    runs: tuple[Command, ...] = ()
    models: tuple[Model, ...] = ()

    def plan(self) -> Plan:
        return Plan(str(self.root), self.runs, self.models)

    def search_path(self) -> list[str]:
        """The root, then Python's path, whose first entry only tells how the command was started."""
        python_path = sys.path if sys.flags.safe_path else sys.path[1:]
        return list(dict.fromkeys([str(self.root), *map(os.path.abspath, python_path)]))

    def excludes(self, path: str | os.PathLike[str]) -> bool:
        """Whether `exclude`, whose patterns read like those of a .gitignore in `root`, covers the path."""
        if not self.exclude:
            return False
        absolute = Path(os.path.abspath(path))
        if not absolute.is_relative_to(self.root):
            return False
        relative = absolute.relative_to(self.root).as_posix()
        return _compile(self.exclude).match_file(f"{relative}/" if absolute.is_dir() else relative)


def load_settings(start: Path) -> Settings:
    """Read the nearest `[tool.typed-nn]` at or above `start`, a file or a folder, within its repository."""
    start = Path(os.path.abspath(start))
    first = start if start.is_dir() else start.parent
    root = None
    for folder in (first, *first.parents):
        file = folder / "pyproject.toml"
        if os.path.isfile(file):
            root = root or folder
            try:
                if (table := _read_table(file)) is not None:
                    return _settings_from(table, file)
            except (OSError, ValueError) as error:
                raise SettingsError(f"{file}: {error}") from error
        if os.path.exists(folder / ".git"):
            return Settings(root or folder)
    return Settings(root or first)


def known_code(code: str) -> str:
    """Give `code` back, or raise ValueError with the nearest error code."""
    if code not in CODES:
        raise ValueError(_unknown("error code", code, CODES))
    return code


@cache
def _compile(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)


def _read_table(file: Path) -> dict[str, object] | None:
    import tomllib

    tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool")
    if not isinstance(tools, dict):
        return None
    if "typed_nn" in tools:
        raise ValueError("the table is named [tool.typed-nn], not [tool.typed_nn]")
    table = tools.get("typed-nn")
    if table is not None and not isinstance(table, dict):
        raise ValueError("tool.typed-nn must be a table")
    return table


def _settings_from(table: dict[str, object], file: Path) -> Settings:
    for key in table:
        if key not in _KEYS:
            raise ValueError(_unknown("[tool.typed-nn] setting", key, _KEYS))
    root = file.parent
    stubs = tuple(os.path.abspath(root / folder) for folder in _strings(table, "stubs"))
    for folder in stubs:
        if not os.path.isdir(folder):
            raise ValueError(f'"stubs" names {folder}, which is not a folder')
    exclude = _strings(table, "exclude")
    if exclude:
        _compile(exclude)  # A malformed pattern should fail here, where the file can be named.
    strict = table.get("strict", False)
    if not isinstance(strict, bool):
        raise ValueError(f'"strict" must be true or false, not {strict!r}')
    baseline = table.get("baseline")
    if baseline is not None and not isinstance(baseline, str):
        raise ValueError(f'"baseline" must be the path of a file, not {baseline!r}')
    return Settings(
        root=root,
        file=file,
        stubs=stubs,
        exclude=exclude,
        strict=strict,
        disable=tuple(known_code(code) for code in _strings(table, "disable")),
        min_coverage=_percentage(table, "min-coverage"),
        baseline=None if baseline is None else root / baseline,
        runs=tuple(parse_command(text, str(root)) for text in _strings(table, "runs")),
        models=_models(table, root),
    )


def _strings(table: dict[str, object], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f'"{key}" must be a list of strings, not {value!r}')
    return tuple(value)


def _models(table: dict[str, object], root: Path) -> tuple[Model, ...]:
    entries = table.get("models", [])
    models = []
    for entry in entries if isinstance(entries, list) else [entries]:
        match entry:
            case {"build": str(target), "input": [_, *_] as shapes, **others} if not others:
                models.append(parse_model(target, _strings({"input": shapes}, "input"), str(root)))
            case _:
                example = '{ build = "model.py:Net(10)", input = ["b,3,h,w"] }'
                raise ValueError(f'"models" must be a list of tables like {example}, not {entry!r}')
    return tuple(models)


def _percentage(table: dict[str, object], key: str) -> float | None:
    value = table.get(key)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 100:
        raise ValueError(f'"{key}" must be a number from 0 to 100, not {value!r}')
    return value


def _unknown(what: str, name: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    names = list(choices)
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0)[0]
    return f'unknown {what} "{name}"; the nearest is "{nearest}" (of {", ".join(names)})'
