import pytest

from tests.cli.workspace import Workspace


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    root = tmp_path / "my project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    for name in ("GITHUB_WORKSPACE", "FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    return Workspace(root, capsys)
