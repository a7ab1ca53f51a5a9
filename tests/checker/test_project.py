"""What `Project` promises its fronts."""

import itertools

import pytest

from typed_nn.checker.project import Project

FILES = {
    "registry.py": "WIDTHS = {'base': 4}\n",
    "wide.py": "from registry import WIDTHS\nWIDTHS['base'] = 8\n",
    "plain.py": "import torch\nfrom registry import WIDTHS\nreveal_type(torch.ones(WIDTHS['base']))\n",
    "widened.py": "import torch, wide, registry\nreveal_type(torch.ones(registry.WIDTHS['base']))\n",
    "patches.py": "import torch\ntorch.nn.Linear.forward = lambda self, x: x\n"
    "torch.set_default_dtype(torch.half)\n",
    "layer.py": "import torch\nreveal_type(torch.nn.Linear(2, 3)(torch.ones(2, dtype=torch.float32)))\n",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def revealed(project, path):
    report = project.check(str(path))
    assert not report.findings
    return [reveal.text for reveal in report.reveals]


@pytest.mark.parametrize("order", list(itertools.permutations(["plain", "widened", "patches", "layer"]))[::3])
def test_results_do_not_depend_on_what_was_checked_before(folder, order):
    project = Project()
    results = {name: revealed(project, folder / f"{name}.py") for name in order}
    assert results == {
        "plain": ["Tensor[4]"],
        "widened": ["Tensor[8]"],
        "patches": [],
        "layer": ["Tensor[3]"],
    }


def test_a_report_lists_the_files_that_it_depends_on(folder):
    report = Project().check(str(folder / "widened.py"))
    assert report.reads == tuple(str(folder / name) for name in ("registry.py", "wide.py", "widened.py"))
    assert str(folder / "__init__.py") in report.absent


@pytest.mark.parametrize(("steps", "is_followed"), [(1, True), (20, False)])
def test_a_lookup_in_a_registry_reads_other_models_only_if_they_could_fill_it(tmp_path, steps, is_followed):
    register = "def register(build):\n" + "    WIDTHS[build.__name__] = 4\n" * steps + "    return build\n"
    files = {
        "__init__.py": "from . import tiny, large\n",
        "registry.py": f"WIDTHS = {{}}\n{register}def width(name):\n    return WIDTHS[name]\n",
        "tiny.py": "from .registry import register\n@register\ndef tiny(): ...\n",
        "large.py": "import torch\nfrom . import registry\nreveal_type(torch.ones(registry.width('tiny')))\n",
    }
    (zoo := tmp_path / "zoo").mkdir()
    for name, text in files.items():
        (zoo / name).write_text(text)
    report = Project().check(str(zoo / "large.py"))
    assert [reveal.text for reveal in report.reveals] == ["Tensor[4]" if is_followed else "Tensor[...]"]
    assert (str(zoo / "tiny.py") in report.reads) == is_followed


def test_new_text_reaches_the_importers(folder):
    project = Project()
    assert revealed(project, folder / "plain.py") == ["Tensor[4]"]
    project.update(str(folder / "registry.py"), "WIDTHS = {'base': 5}")
    assert revealed(project, folder / "plain.py") == ["Tensor[5]"]
    project.update(str(folder / "registry.py"), None)
    assert revealed(project, folder / "plain.py") == ["Tensor[4]"]


def test_a_model_that_lacks_arguments_is_not_summarized(tmp_path):
    (tmp_path / "m.py").write_text(
        "import torch\nclass Net(torch.nn.Module):\n    def __init__(self, n): ...\n"
    )
    with pytest.raises(ValueError, match=r"do not suit Net\.__init__"):
        Project().summarize(f"{tmp_path / 'm.py'}:Net", [("2,3", None)])


def test_a_file_is_checked_once_its_imports_reach_tensors(tmp_path):
    (tmp_path / "main.py").write_text("from data import load\nload().view(7, 7)\n")
    project, main, data = Project(), str(tmp_path / "main.py"), str(tmp_path / "data.py")
    report = project.check(main)
    assert (report.operations, data in report.absent) == (0, True)
    project.update(data, "from deeper import load")
    (tmp_path / "deeper.py").write_text("import torch\ndef load():\n    return torch.ones(4)\n")
    assert [finding.span.line for finding in project.check(main).findings] == [2]


def test_a_lost_shape_has_the_remedy_for_its_cause_and_the_place_where_it_arose():
    source = (
        "import torch, own_ops\n"
        "def f(argument):\n"
        "    scale = own_ops.load()\n"
        "    torch.ones(2) * scale\n"
        "    torch.ones(2) * argument()\n"
        "    torch.ones(2) * getattr(f, 'no rule for')\n"
    )
    report = Project(texts={"/m.py": source}).check("/m.py", observe=True)
    assert [
        (one.span.line, one.lost_at.line, one.remedy.split()[0]) for one in report.observations if one.remedy
    ] == [
        (4, 3, "install"),
        (5, 2, "annotate"),
        (6, 6, "state"),
    ]


def test_a_setting_that_one_file_patches_in_a_package_does_not_reach_the_next(tmp_path):
    package = tmp_path / "site-packages" / "zoo"
    package.mkdir(parents=True)
    (package / "sizes.py").write_text("WIDTH = 2\n")
    (package / "__init__.py").write_text(
        "import torch\nfrom .sizes import WIDTH\ndef make():\n    return torch.ones(WIDTH)\n"
    )
    texts = {
        "/app/first.py": "import torch, zoo.sizes\nzoo.sizes.WIDTH = 5\nzoo.make()\n",
        "/app/second.py": "import torch, zoo\nreveal_type(zoo.make())\n",
    }
    project = Project(search_path=[str(package.parent)], texts=texts)
    project.check("/app/first.py")
    assert project.check("/app/second.py").reveals[0].text == "Tensor[2]"


def test_a_stub_overlays_an_installed_package_and_may_use_its_source(tmp_path):
    files = {
        "site-packages/zoo/__init__.py": "import torch\nfrom .nets import Net\nfrom .hub import create\n",
        "site-packages/zoo/hub.py": "import _registry\ndef create(name):\n    return _registry.get(name)\n",
        "site-packages/zoo/nets.py": "from torch import nn\nclass Net(nn.Linear): pass\n",
        "stubs/zoo/hub.pyi": "from zoo.nets import Net\ndef create(name):\n    return Net(4, len(name))\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    project = Project(
        stub_folders=[str(tmp_path / "stubs")],
        search_path=[str(tmp_path / "site-packages")],
        texts={"/app/main.py": "import torch, zoo\nreveal_type(zoo.create('tiny!')(torch.ones(4)))\n"},
    )
    assert project.check("/app/main.py").reveals[0].text == "Tensor[5]"
