"""The hook that this repository offers, through pre-commit itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.cli.workspace import SCRIPTS

HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
IDENTITY = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")


def test_a_commit_that_breaks_another_file_is_stopped(project, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {
        "PATH": SCRIPTS + os.pathsep + os.environ["PATH"],
        "PRE_COMMIT_HOME": str(tmp_path / "store"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }

    def run(*command, cwd=project.root):
        return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)

    def commit(cwd):
        run("git", "add", "--all", cwd=cwd)
        return run("git", *IDENTITY, "commit", "--message", "Change", cwd=cwd)

    provider = tmp_path / "provider"
    provider.mkdir()
    shutil.copy(HOOKS, provider)
    for repository in (provider, project.root):
        run("git", "init", cwd=repository)
    commit(provider)
    revision = run("git", "rev-parse", "HEAD", cwd=provider).stdout.strip()
    config = f"repos:\n- repo: {provider}\n  rev: '{revision}'\n  hooks:\n  - id: typed-nn\n"
    project.write(".pre-commit-config.yaml", config)
    project.write("sizes.py", "N = 6\n")
    project.write("model.py", "import torch\nfrom sizes import N\ntorch.zeros(N).view(2, 3)\n")
    assert run(sys.executable, "-m", "pre_commit", "install").returncode == 0

    accepted = commit(project.root)
    assert accepted.returncode == 0, accepted.stderr
    assert "Passed" in accepted.stderr

    project.write("sizes.py", "N = 7\n")
    refused = commit(project.root)
    assert refused.returncode == 1
    assert "model.py:3: error:" in refused.stderr
