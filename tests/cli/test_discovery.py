import os
import subprocess

from typed_nn.cli.discovery import find_files
from typed_nn.settings import load_settings


def found(project, *paths):
    files, failures = find_files(paths or ["."], load_settings(project.root))
    assert not failures
    return [os.path.relpath(file) for file in files]


def test_environments_and_hidden_folders_are_skipped(project):
    skipped = ("env/a.py", "conda/a.py", ".tox/a.py", "lib/site-packages/a.py", ".ipynb_checkpoints/n.ipynb")
    for name in (*skipped, "env/pyvenv.cfg", "conda/conda-meta/history", "notes.txt", ".#b.py"):
        project.write(name)
    for name in ("b.py", "envs/cartpole.py", "n.ipynb"):
        project.write(name)
    assert found(project) == ["b.py", "envs/cartpole.py", "n.ipynb"]


def test_gitignores_mean_what_they_mean_to_git(project):
    subprocess.run(["git", "init", "-q"], check=True)
    project.write(
        ".gitignore",
        b"\xef\xbb\xbfbuild/\r\n*_gen.py\r\n/top.py\r\n# caf\xe9\r\n!\r\nodd\\\r\nout/*\r\n!out/kept.py",
    )
    project.write("pkg/.gitignore", "!wanted_gen.py\nlocal.py\n")
    for folder in (".", "pkg", "pkg/sub", "build", "pkg/build", "out", "with space"):
        for name in ("a.py", "a_gen.py", "wanted_gen.py", "top.py", "local.py", "kept.py"):
            project.write(f"{folder}/{name}")
    listing = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore", "*.py"]
    by_git = sorted(subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines())
    assert found(project) == by_git
    assert found(project, "pkg/sub") == [name for name in by_git if name.startswith("pkg/sub/")]


def test_what_is_named_outright_is_checked(project):
    project.configure('exclude = ["old/"]')
    project.write(".gitignore", "build/\n")
    for name in ("a.py", "old/b.py", "build/lib/c.py", "script"):
        project.write(name)
    assert found(project) == ["a.py"]
    assert found(project, "old", "build/lib", "script") == ["build/lib/c.py", "old/b.py", "script"]
    assert found(project, "old/b.py") == ["old/b.py"]


def test_links_are_followed_and_each_file_is_checked_once_under_its_own_name(project):
    project.write("real/m.py")
    project.write("../outside/o.py")
    for link, target in {"a.py": "real/m.py", "b": "real", "real/loop": "..", "c": "../outside"}.items():
        os.symlink(target, link)
    assert found(project, ".", "real/m.py") == ["c/o.py", "real/m.py"]


def test_paths_that_lead_nowhere_are_failures(project):
    project.write("pkg/a.py")
    project.write("empty/notes.txt")
    os.symlink("gone.py", "pkg/link.py")
    os.mkfifo("pipe.py")
    files, failures = find_files(["pkg", "missing.py", "empty", "pipe.py"], load_settings(project.root))
    assert files == [str(project.root / "pkg/a.py")]
    assert [(os.path.relpath(failure.span.path), failure.text[:18]) for failure in failures] == [
        ("pkg/link.py", "a broken link, or "),
        ("missing.py", "no such file or fo"),
        ("empty", "this folder holds "),
        ("pipe.py", "not a regular file"),
    ]
