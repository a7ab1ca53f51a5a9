"""Where Hydra finds configs: in folders, and in the `ConfigStore`."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.library.outside import disk, files
from typed_nn.checker.library.packages.omegaconf import loading, nodes
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Dict, Marker, Value
from typed_nn.checker.values.tuples import is_tuple

STORED = Marker("STORED")  # In the process, with a path: (node, package). Alone: any path may be stored.
_HEADER = re.compile(r"(?:\s*#\s*@.*\n)*?\s*#\s*@package +(\S+)")


class NotKnown(Exception):
    """A config that cannot be read may set any entry."""


class Config(NamedTuple):
    node: Dict
    package: str | None


def stem(path: str) -> str:
    return path.removesuffix(".yaml").removesuffix(".yml")


class Repository:
    def __init__(self, run: Run, folders: list[str]) -> None:
        self.run = run
        self.folders = folders
        self.is_whole = True  # No other place is searched.

    def _stored_paths(self) -> list[str]:
        return [str(key[1]) for key in self.run.importer.process.store if is_tuple(key) and key[0] is STORED]

    def _listing(self, group: str) -> list[str]:
        found = (disk.locate(self.run, os.path.join(folder, group)) for folder in self.folders)
        return [entry.name for path in found if path for entry in disk.listing(self.run, path) or ()]

    def has_group(self, group: str) -> bool:
        found = (disk.locate(self.run, os.path.join(folder, group)) for folder in self.folders)
        return any(path and os.path.isdir(path) for path in found) or any(
            path.startswith(f"{group}/") for path in self._stored_paths()
        )

    def options(self, group: str) -> list[str]:
        names = [stem(name) for name in self._listing(group) if stem(name) != name]
        return names + [
            os.path.basename(one) for one in self._stored_paths() if os.path.dirname(one) == group
        ]

    def load(self, path: str) -> Config | None:
        """A new copy of a config, or None if there is surely none."""
        written = self._from_file(path)
        stored = self._from_store(path)
        if written and stored:
            nodes.merged(self.run, stored.node, written.node)
            return Config(stored.node, written.package)
        if not written and not stored:
            imports.run_deferred(self.run)
            stored = self._from_store(path)
            if not stored and STORED in self.run.importer.process.store:
                raise NotKnown
        return written or stored

    def _from_store(self, path: str) -> Config | None:
        entry = self.run.importer.process.store.get((STORED, stem(path)), MISSING)
        match flow.collapse(self.run, entry):
            case found if found is MISSING:
                return None
            case (node, str() | None as package) if isinstance(copy := nodes.adopt(self.run, node), Dict):
                return Config(copy, package)
        raise NotKnown

    def _from_file(self, path: str) -> Config | None:
        for folder in self.folders:
            name = os.path.join(folder, path if stem(path) != path else f"{path}.yaml")
            if disk.is_absent(self.run, name):
                continue
            text = files.read_file(self.run, name, is_config=True)
            node: Value = loading.parse(self.run, text)
            node = Dict(self.run.heap, {}) if node is None else node
            if not isinstance(text, str) or not isinstance(node, Dict):
                raise NotKnown
            header = _HEADER.match(text)
            return Config(node, header[1] if header else None)
        return None
