import os
import random
import subprocess

import pytest

from tests.cli.workspace import CORRECT, WRONG
from typed_nn.cli.discovery import find_files
from typed_nn.settings import load_settings


@pytest.fixture(autouse=True)
def own_git_settings(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    return os.fsdecode(subprocess.run(["git", *identity, *arguments], capture_output=True, check=True).stdout)


@pytest.fixture
def repository(project):
    """One that ignores `models/`, and tracks a file there all the same."""
    git("init")
    project.write(".gitignore", "models/\n")
    project.write("a.py", CORRECT)
    project.write("models/tracked.py", WRONG)
    project.write("models/junk.py")
    git("add", "--force", ".gitignore", "a.py", "models/tracked.py")
    return project


def found(project, *paths):
    files, failures, _ = find_files(paths or ["."], load_settings(project.root))
    assert not failures
    return [os.path.relpath(file) for file in files]


def test_environments_and_hidden_folders_are_skipped(project):
    skipped = ("env/a.py", "conda/a.py", ".tox/a.py", "lib/site-packages/a.py", ".ipynb_checkpoints/n.ipynb")
    for name in (*skipped, "env/pyvenv.cfg", "conda/conda-meta/history", "notes.txt", ".#b.py"):
        project.write(name)
    for name in ("b.py", "envs/cartpole.py", "n.ipynb"):
        project.write(name)
    assert found(project) == ["b.py", "envs/cartpole.py", "n.ipynb"]


@pytest.mark.parametrize("has_git", [True, False])
def test_gitignores_mean_what_they_mean_to_git(project, monkeypatch, has_git):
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
    if not has_git:
        monkeypatch.setenv("PATH", "")
    assert found(project) == by_git
    assert found(project, "pkg/sub") == [name for name in by_git if name.startswith("pkg/sub/")]


def test_a_tracked_file_is_checked_whatever_ignores_it(repository):
    assert found(repository) == ["a.py", "models/tracked.py"]
    assert repository.check().places == ["models/tracked.py:2"]
    assert repository.check("--exclude", "models/").status == 0
    assert found(repository, "models") == ["models/junk.py", "models/tracked.py"]


def test_the_repositorys_and_the_users_own_excludes_count(repository):
    repository.write(".git/info/exclude", "local.py\n")
    repository.write("../config/git/ignore", "scratch/\n")
    for name in ("local.py", "pkg/local.py", "scratch/b.py", "pkg/new.py"):
        repository.write(name)
    assert found(repository) == ["a.py", "models/tracked.py", "pkg/new.py"]
    assert found(repository, "pkg") == ["pkg/new.py"]


def test_odd_names_and_deleted_files(repository):
    names = ["-x/:(top)é.py", 'a "b"\t\n.py', os.fsdecode(b"caf\xe9.py"), "models/[*].py"]
    for name in names:
        repository.write(name)
    git("--literal-pathspecs", "add", "--force", names[-1])
    os.remove("a.py")
    assert found(repository) == sorted([*names, "models/tracked.py"])
    assert found(repository, "./-x") == names[:1]


def test_submodules_and_nested_repositories_have_their_own_rules(repository):
    for name in ("models/submodule", "libs/clone"):
        git("init", name)
        repository.write(f"{name}/.gitignore", "*_gen.py\n")
        for file in ("a_gen.py", "kept_gen.py", "models/b.py"):
            repository.write(f"{name}/{file}")
        git("-C", name, "add", "--force", "kept_gen.py")
    git("-C", "models/submodule", "commit", "--message", "Start")
    git("add", "--force", "models/submodule")
    inner = [
        f"{top}/{file}"
        for top in ("libs/clone", "models/submodule")
        for file in ("kept_gen.py", "models/b.py")
    ]
    assert found(repository) == ["a.py", *inner, "models/tracked.py"]


def test_a_worktree_also_from_inside_a_hook(repository, monkeypatch):
    git("commit", "--message", "Start")
    git("worktree", "add", "../tree")
    repository.write("../tree/pkg/models/tracked.py")
    repository.write("../tree/pkg/models/junk.py")
    monkeypatch.chdir("../tree")
    git("add", "--force", "pkg/models/tracked.py")
    assert found(repository) == ["a.py", "models/tracked.py", "pkg/models/tracked.py"]
    monkeypatch.setenv("GIT_DIR", git("rev-parse", "--absolute-git-dir").strip())
    assert found(repository, "pkg") == ["pkg/models/tracked.py"]


def test_a_link_to_a_folder_is_skipped_as_the_folder_would_be(repository):
    repository.write("../outside/o.py")
    os.mkdir("pkg")
    os.symlink("../../outside", "pkg/models")
    assert found(repository) == ["a.py", "models/tracked.py"]
    os.rename("pkg/models", "pkg/shared")
    assert found(repository) == ["a.py", "models/tracked.py", "pkg/shared/o.py"]


def test_git_starts_no_program_of_the_repository(repository):
    repository.write("monitor", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    git("config", "core.fsmonitor", "./monitor")
    assert found(repository) == ["a.py", "models/tracked.py"]
    assert not os.path.exists("ran")


@pytest.mark.parametrize("cause", ["in no git repository", "git cannot be run", "git fails (fatal: "])
def test_without_gits_answer_what_is_skipped_is_named(repository, monkeypatch, cause):
    if "no git" in cause:
        os.rename(".git", "../away")
    elif "run" in cause:
        monkeypatch.setenv("PATH", "")
    else:
        repository.write(".git/index", "damaged")
    (notice,) = repository.check("--format", "json").json["notices"]
    assert cause in notice["message"]
    assert notice["message"].endswith("so all that .gitignore covers is skipped: models/")
    for name in ("text", "pretty", "github", "sarif"):
        assert cause in repository.check("--format", name).out
    os.remove(".gitignore")
    ran = repository.check("--format", "json")
    assert (ran.status, ran.json["notices"]) == (1, [])


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(200))
def test_random_repositories_give_what_git_lists(project, seed):
    choose = random.Random(seed)
    git("init")
    folders = ["", "a/", "b/", "a/b/", "a/b/a/", "b/c/"]
    files = choose.sample([f"{folder}{name}.py" for folder in folders for name in "xyz"], 12)
    patterns = ["a/", "/b", "b/*", "x.py", "*", "*.py", "!y.py", "!*/", "!b/", "**/c", "a/**", "/z.py"]
    for name in files:
        project.write(name)
    for name in (".git/info/exclude", "../config/git/ignore", ".gitignore", "a/.gitignore"):
        project.write(name, "\n".join(choose.sample(patterns, 2)))
    git("add", "--force", *files[:4])
    listed = git("ls-files", "--cached", "--others", "--exclude-standard", "*.py")
    assert found(project) == sorted(listed.split())


def test_what_is_named_outright_is_checked(project):
    git("init")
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
    files, failures, _ = find_files(["pkg", "missing.py", "empty", "pipe.py"], load_settings(project.root))
    assert files == [str(project.root / "pkg/a.py")]
    assert [(os.path.relpath(failure.span.path), failure.text[:18]) for failure in failures] == [
        ("pkg/link.py", "a broken link, or "),
        ("missing.py", "no such file or fo"),
        ("empty", "this folder holds "),
        ("pipe.py", "not a regular file"),
    ]
