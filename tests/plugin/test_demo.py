import shutil
import subprocess
import sys
from pathlib import Path

DEMO = Path(__file__).parents[2] / "examples" / "demo"


def test_the_demo_passes_only_on_the_expected_findings(tmp_path, torch_cache):
    demo = shutil.copytree(DEMO, tmp_path / "demo", ignore=shutil.ignore_patterns(".*"))
    command = [sys.executable, demo / "show.py", "--cache-dir", torch_cache]

    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "takes 256 features, but gets Tensor[B, 400]" in done.stdout

    shutil.copy(demo / "lenet.py", demo / "broken_lenet.py")
    assert subprocess.run(command, capture_output=True, check=False).returncode == 1
