"""Ask git which files belong to a project."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

# In a hook, these describe the repository of the commit, and would mislead git in any other folder.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_UNREADABLE = "warning: could not open directory"


class GitError(Exception):
    """Git gives no list for a folder. The text says why."""


class Listing(NamedTuple):
    """`names` holds the entries of each folder. `unreadable` has git's words on those it cannot read."""

    names: dict[str, set[str]]
    unreadable: list[str]


def list_files(top: str) -> Listing:
    """What git tracks under a folder, and what it would add. A nested repository is a single entry."""
    real = Path(os.path.realpath(top))
    root = repository_root(real)
    if root is None:
        raise GitError("this folder is in no git repository")
    if root != real and _git(real.parent, "check-ignore", "--no-index", "--", f"./{real.name}").stdout:
        raise GitError("git ignores this folder")
    listed = _git(real, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names: dict[str, set[str]] = {}
    for path in filter(None, os.fsdecode(listed.stdout).split("\0")):
        folder = top
        for name in path.removesuffix("/").split("/"):
            names.setdefault(folder, set()).add(name)
            folder = os.path.join(folder, name)
    warnings = os.fsdecode(listed.stderr).splitlines()
    return Listing(names, [line.removeprefix("warning: ") for line in warnings if _UNREADABLE in line])


def repository_root(folder: Path) -> Path | None:
    return next((one for one in (folder, *folder.parents) if os.path.exists(one / ".git")), None)


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _OF_ONE_REPOSITORY}
    # A repository's settings can name a program as its monitor, and the checker runs none of a project's.
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=", *arguments]
    try:
        done = subprocess.run(command, env={**environment, "LC_ALL": "C"}, input=b"", capture_output=True)
    except OSError as error:
        raise GitError(f"git cannot be run ({error.strerror})") from error
    if done.returncode not in ((0, 1) if arguments[0] == "check-ignore" else (0,)):
        said = os.fsdecode(done.stderr).splitlines() or [f"status {done.returncode}"]
        raise GitError(f"git fails ({next((line for line in said if line.startswith('fatal: ')), said[0])})")
    return done
