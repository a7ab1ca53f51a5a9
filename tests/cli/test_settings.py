import pytest

from typed_nn.settings import Settings, SettingsError, load_settings


def test_every_setting_is_read(project):
    (project.root / "shapes").mkdir()
    project.configure(
        'stubs = ["shapes"]',
        'exclude = ["old/"]',
        "strict = true",
        'disable = ["shape-fit"]',
        "min-coverage = 87.5",
        'baseline = "ci/known.json"',
    )
    root = project.root
    assert load_settings(project.write("pkg/deep/model.py")) == Settings(
        root,
        root / "pyproject.toml",
        stubs=(str(root / "shapes"),),
        exclude=("old/",),
        strict=True,
        disable=("shape-fit",),
        min_coverage=87.5,
        baseline=root / "ci/known.json",
    )


def test_the_nearest_table_wins_and_a_file_without_one_is_passed_over(project):
    project.configure("strict = true")
    project.write("plain/pyproject.toml", "[tool.ruff]\n")
    project.write("own/pyproject.toml", "[tool.typed-nn]\n")
    assert load_settings(project.root / "plain").strict
    assert not load_settings(project.root / "own").strict


def test_the_search_ends_at_the_repository(project):
    project.write("../pyproject.toml", "[tool.typed-nn]\nstrict = true\n")
    assert load_settings(project.write("pkg/a.py")) == Settings(project.root)


def test_a_file_saved_on_windows(project):
    project.write("pyproject.toml", '\ufeff[tool.typed-nn]\r\n\texclude = ["modèles/"]\r\n')
    assert load_settings(project.root).excludes(project.root / "modèles/a.py")


@pytest.mark.parametrize(
    ("path", "excluded"),
    [
        ("old/a.py", True),
        ("pkg/old/a.py", True),
        ("older/a.py", False),
        ("pkg/a_pb2.py", True),
        ("pkg/keep_pb2.py", False),
        ("top.py", True),
        ("pkg/top.py", False),
        ("../old/a.py", False),
    ],
)
def test_exclude_reads_like_a_gitignore(project, path, excluded):
    project.configure('exclude = ["old/", "*_pb2.py", "!keep_pb2.py", "/top.py"]')
    assert load_settings(project.root).excludes(project.root / path) is excluded


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("min_coverage = 3", 'setting "min_coverage"; the nearest is "min-coverage"'),
        ("excludes = []", 'the nearest is "exclude"'),
        ('disable = ["shape-dtypes"]', 'error code "shape-dtypes"; the nearest is "shape-dtype"'),
        ('exclude = "old"', '"exclude" must be a list of strings'),
        ('exclude = ["!"]', "pattern"),
        ('strict = "yes"', '"strict" must be true or false'),
        ("min-coverage = 101", "from 0 to 100"),
        ("min-coverage = true", "from 0 to 100"),
        ("min-coverage = nan", "from 0 to 100"),
        ("baseline = 1", "path of a file"),
        ('stubs = ["nowhere"]', "nowhere, which is not a folder"),
        ("strict = ", "line 2"),
        ("[tool.typed_nn]", "is named [tool.typed-nn]"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_cause(project, line, cause):
    project.configure(line)
    with pytest.raises(SettingsError) as caught:
        load_settings(project.root)
    assert cause in str(caught.value)
    assert str(project.root / "pyproject.toml") in str(caught.value)
