"""From defaults lists to the configs that are merged, in order, each with the package that it goes to.

Lists are read from their ends. So an `override` is met before the entry that it changes, and of two the later
one wins. The command line's choices are there from the start, and so win over all.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from typed_nn.checker import limits
from typed_nn.checker.evaluator.operations import mappings, strings
from typed_nn.checker.library.packages.hydra.repository import Config, NotKnown, Repository, stem
from typed_nn.checker.library.packages.omegaconf import nodes
from typed_nn.checker.values.objects import MISSING, Collection, Dict, Value
from typed_nn.rules.reasons import Cause

_SELF = "_self_"
_MOST_CONFIGS = 500


class Rejected(Exception):
    """Hydra would stop with this text."""


class Entry(NamedTuple):
    """An item of a defaults list. One that names a config by its path `is_fixed`."""

    group: str
    option: object
    package: str | None = None
    keywords: tuple[str, ...] = ()
    is_fixed: bool = False


class Parent(NamedTuple):
    """The group and the package of the config that a list stands in."""

    group: str = ""
    package: str = ""

    def group_of(self, entry: Entry) -> str:
        return entry.group[1:] if entry.group.startswith("/") else f"{self.group}/{entry.group}".strip("/")

    def package_of(self, entry: Entry, header: str | None = None) -> str:
        package = entry.package
        if package is None and header not in (None, "_group_"):
            package = f"_global_.{header}"
        elif package is None:
            package = entry.group.strip("/").replace("/", ".")
        elif "_group_" in package:
            package = f"_global_.{package}"
        package = package.replace("_group_", self.group_of(entry).replace("/", "."))
        package = package.replace("_name_", str(entry.option)).replace("_here_", "")
        return f"{self.package}.{package}".rpartition("_global_")[2].strip(".")

    def key_of(self, entry: Entry) -> str:
        """How an override names the entry."""
        group, package = self.group_of(entry), self.package_of(entry)
        return group if package == group.replace("/", ".") else f"{group}@{package or '_global_'}"


def entry_for(key: str, option: object) -> Entry:
    *keywords, name = key.split() or [""]
    group, at, package = name.partition("@")
    return Entry(group, option, package if at else None, tuple(keywords))


def _fixed(text: str) -> Entry:
    path, at, package = text.partition("@")
    group, slash, name = path.rpartition("/")
    return Entry(group or slash, name, package if at else None, is_fixed=True)


class Defaults:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.overrides: dict[str, object] = {}
        self.appended: list[Entry] = []
        self.choices: dict[str, object] = {}  # Of the groups that were met.
        self.is_open = False  # A group that must be chosen was not.
        self._room = _MOST_CONFIGS

    def expand(self, name: str | None) -> list[tuple[str, Value]]:
        if name is None:
            return self._with_defaults(Config(Dict(self.repository.run.heap, {}), None), Parent(), 0)
        return self._of_option(_fixed(name)._replace(package=None), Parent(), 0)

    def _entries(self, config: Config) -> list[Entry]:
        run = self.repository.run
        listed = nodes.child(run, config.node, "defaults")
        mappings.put(run, config.node, "defaults", MISSING)
        if listed is not MISSING and listed is not None and not isinstance(listed, Collection):
            raise NotKnown
        entries = []
        for item in listed.items if isinstance(listed, Collection) else ():
            match strings.constant(item):
                case str(text):
                    entries.append(_fixed(text))
                case dict(pairs) if len(pairs) == 1:
                    entries += [entry_for(str(key), option) for key, option in pairs.items()]
                case _:
                    raise NotKnown
        return entries if _fixed(_SELF) in entries else [*entries, _fixed(_SELF)]

    def _with_defaults(self, config: Config, parent: Parent, depth: int) -> list[tuple[str, Value]]:
        entries = self._entries(config) + (self.appended if not depth else [])
        if nodes.find(self.repository.run, config.node, ["hydra", "searchpath"]) is not MISSING:
            self.repository.is_whole = False
        # Hydra's own settings hold no sizes.
        entries = [entry for entry in entries if not parent.group_of(entry).startswith("hydra/")]
        for entry in entries:
            if "override" in entry.keywords:
                self.overrides.setdefault(parent.key_of(entry), entry.option)
        parts: dict[int, list[tuple[str, Value]]] = {}
        # An entry that is an interpolation waits for the choices of the others.
        for at in sorted(range(len(entries)), key=lambda at: ("${" in str(entries[at]), -at)):
            if entries[at] == _fixed(_SELF):
                parts[at] = [(parent.package, config.node)]
            elif "override" not in entries[at].keywords:
                parts[at] = self._of_entry(entries[at], parent, depth + 1)
        return [part for at in sorted(parts) for part in parts[at]]

    def _of_entry(self, entry: Entry, parent: Parent, depth: int) -> list[tuple[str, Value]]:
        key, option = parent.key_of(entry), entry.option
        option = option if entry.is_fixed else self.overrides.get(key, option)
        if isinstance(option, str):
            option = re.sub(r"\$\{([^}]*)\}", self._chosen, option)
        if not entry.is_fixed:
            self.choices[key] = option
        if option == nodes.MANDATORY:
            return self._of_any_option(entry, parent)
        options = option if isinstance(option, list) else [] if option is None else [option]
        return [
            part for one in options for part in self._of_option(entry._replace(option=one), parent, depth)
        ]

    def _chosen(self, reference: re.Match[str]) -> str:
        option = self.choices.get(reference[1], nodes.MANDATORY)
        if option == nodes.MANDATORY:
            raise NotKnown
        return str(option)

    def _of_any_option(self, entry: Entry, parent: Parent) -> list[tuple[str, Value]]:
        """Only the group's own package is unknown, if none of its options reaches further."""
        group, package, run = parent.group_of(entry), parent.package_of(entry), self.repository.run
        configs = [self.repository.load(f"{group}/{name}") for name in self.repository.options(group)]
        for config in configs or [None]:
            if not config or parent.package_of(entry, config.package) != package:
                raise NotKnown
            if any(one.keywords or one.package or "/" in one.group for one in self._entries(config)):
                raise NotKnown
        self.is_open = True
        return [(package, run.unknown(Cause.OPTION, f"the run chooses no `{group}`"))]

    def _of_option(self, entry: Entry, parent: Parent, depth: int) -> list[tuple[str, Value]]:
        self._room -= 1
        if self._room < 0 or depth > limits.CONFIG_DEPTH:
            raise NotKnown
        group = parent.group_of(entry)
        path = f"{group}/{entry.option}".strip("/")
        config = self.repository.load(path)
        if config:
            return self._with_defaults(config, Parent(group, parent.package_of(entry, config.package)), depth)
        if "optional" in entry.keywords or group.partition("/")[0] == "hydra":
            return []
        # A config that only the files name may come from a plugin, or from code that is not followed.
        is_asked_for = entry in self.appended or (not entry.is_fixed and self.repository.options(group))
        if not self.repository.is_whole or not (is_asked_for or (not depth and self.repository.options(""))):
            raise NotKnown
        raise Rejected(f"there is no config {stem(path)}.yaml")
