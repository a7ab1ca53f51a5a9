"""The stubs of torchvision and PIL against the real libraries."""

import ast
import inspect
import itertools
import struct
import sys
import types
import warnings
from functools import partial
from pathlib import Path

import pytest

from tests.checker import expectations
from tests.overlays import real_runs
from typed_nn.checker.commands import Plan
from typed_nn.checker.project import Project
from typed_nn.checker.source.stub_index import StubIndex

# torchvision's compiled operators need not match this build of torch.
sys.modules.setdefault("torchvision._meta_registrations", types.ModuleType("_meta_registrations"))
Image = pytest.importorskip("PIL.Image")
torchvision = pytest.importorskip("torchvision")

PRELUDE = """\
import numpy as np, torch, torchvision
import torchvision.transforms.functional as TF
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from torchvision import datasets, models, transforms as v1, tv_tensors
from torchvision.transforms import v2
from torchvision.utils import make_grid
def shown(value):
    return np.array(value) if isinstance(value, Image.Image) else value
def of_dtype(value, name):
    return torch.ones(2 if torch.as_tensor(value).dtype == getattr(torch, name) else 3)
"""
PICTURES = [f"Image.new({mode!r}, (30, 21))" for mode in ("RGB", "L", "RGBA")]
IMAGES = [
    *PICTURES,
    *("torch.rand(3, 21, 30)", "torch.rand(1, 33, 20)", "torch.rand(2, 3, 24, 24)"),
    "torch.zeros(3, 21, 30, dtype=torch.uint8)",
]
CONVERTED = [
    *IMAGES,
    *(f"Image.new({mode!r}, (5, 4))" for mode in ("1", "P", "I", "F", "LA", "CMYK")),
    *("np.zeros((6, 7, 3), 'uint8')", "np.zeros((6, 7), 'uint8')", "np.zeros((6, 7, 1), 'float64')"),
    *("np.zeros((3, 6, 7), 'float32')", "torch.rand(6, 7)", "torch.rand(6, 7, 3)"),
]
GEOMETRY = [
    *("Resize(16)", "Resize((8, 9))", "Resize([40])", "Resize(20, max_size=25)", "CenterCrop(40)"),
    *("CenterCrop((4, 5))", "RandomCrop(16)", "RandomCrop(32)", "RandomCrop(28, padding=4)"),
    *("RandomCrop((40, 8), pad_if_needed=True)", "RandomResizedCrop(12)", "Pad(2)", "Pad((1, 3))"),
    *("Pad((1, 2, 3, 4))", "RandomRotation(10)", "RandomHorizontalFlip()", "RandomAffine(5)"),
    *("RandomPerspective()", "GaussianBlur(3)", "Grayscale()", "Grayscale(3)"),
    *("Normalize([0.5], [0.5])", "Normalize((0.5, 0.5, 0.5), (1, 1, 1))", "Normalize([0.5], [1, 1, 1])"),
    *("Lambda(lambda image: image)", "RandomApply([{v}.CenterCrop(3)], p=1)"),
    *("RandomChoice([{v}.CenterCrop(3), {v}.Resize((3, 3))])", "RandomOrder([{v}.RandomVerticalFlip()])"),
    "Compose([{v}.Resize(10), {v}.CenterCrop(8), {v}.ToTensor()])",
]
CONVERSIONS = [
    *(f"{v}.{name}()" for v in ("v1", "v2") for name in ("ToTensor", "PILToTensor", "ToPILImage")),
    *("v2.ToImage()", "v2.ToDtype(torch.float16)", "v2.ConvertImageDtype()", "v2.functional.to_image"),
]
METHODS = [
    *("convert('L')", "convert('RGBA')", "convert('1')", "resize((8, 9))", "crop((1, 2, 6, 9))", "copy()"),
    *("rotate(90)", "transpose(Image.ROTATE_90)", "transpose(Image.Transpose.FLIP_LEFT_RIGHT)"),
    *("split()[-1]", "getchannel(0)", "filter(ImageFilter.BLUR)", "point(lambda level: level)"),
]
PAIR = "tv_tensors.Image(torch.rand(3, 9, 8)), tv_tensors.Mask(torch.zeros(9, 8, dtype=torch.int64))"
BATCH = "torch.rand(4, 3, 8, 8), torch.tensor([0, 1, 2, 1])"
MIXED = [
    *(f"v2.{name}({PAIR})[{at}]" for at in (0, 1) for name in (
        "Resize((4, 5))", "Normalize([0.5] * 3, [0.5] * 3)", "ToDtype(torch.float16)", "Grayscale()",
        "Compose([v2.RandomHorizontalFlip(), v2.RandomCrop(4), v2.ToDtype(torch.float32), v2.Pad(1)])",
    )),
    *(f"v2.{name}({BATCH})[{at}]" for at in (0, 1) for name in (
        "MixUp(num_classes=5)", "CutMix(num_classes=2)", "Resize(4)",
        "RandomChoice([v2.MixUp(num_classes=3), v2.CutMix(num_classes=3)])",
    )),
    f"v2.CenterCrop(4)({{'image': {PICTURES[0]}, 'label': 3}})['image']",
    f"v2.Compose([v2.ToImage(), v2.Resize((4, 5))])({PICTURES[0]}, {PICTURES[1]})[1]",
    f"torch.stack(v1.FiveCrop(8)({IMAGES[3]}))", f"v2.TenCrop((8, 7))({PICTURES[0]})[9]",
    f"v1.FiveCrop(25)({PICTURES[0]})[0]", f"TF.resized_crop({PICTURES[0]}, 0, 0, 10, 5, 10)",
    f"TF.crop({IMAGES[3]}, *v1.RandomCrop.get_params({IMAGES[3]}, (4, 5)))",
    f"v2.RGB()({IMAGES[4]})", f"v2.Resize(None, max_size=10)({PICTURES[0]})",
    f"torch.ones(TF.get_image_size({PICTURES[0]}))", f"torch.ones(v2.functional.get_size({IMAGES[3]}))",
    f"ImageOps.fit(ImageOps.grayscale({PICTURES[0]}), (3, 4))",
    f"ImageEnhance.Color({PICTURES[0]}).enhance(2)",
    f"Image.merge('RGB', {PICTURES[2]}.split()[:3])", f"np.stack([{PICTURES[0]}, {PICTURES[0]}])",
    f"np.asarray({PICTURES[1]}, dtype=np.float32)",
    *(f"Image.fromarray(np.zeros({shape}, {dtype!r}))" for shape, dtype in (
        ((4, 5), "uint8"), ((4, 5), "float64"), ((4, 5), "bool"), ((4, 5, 4), "uint8"), ((3, 6, 7), "uint8"),
    )),
    *(f"make_grid(torch.rand{shape}, nrow=4)" for shape in ((9, 1, 5, 6), (1, 3, 5, 6), (5, 6))),
    "make_grid([torch.rand(3, 4, 4), torch.rand(3, 4, 4)], padding=1)",
    "datasets.FakeData(5, (1, 8, 9), transform=v1.ToTensor())[0][0]", "datasets.FakeData()[0][0]",
]  # fmt: skip
WEIGHTS = [
    f"models.ResNet50_Weights.DEFAULT.transforms()({PICTURES[0]})",
    f"models.ResNet50_Weights.DEFAULT.transforms()({PICTURES[1]})",
    f"models.get_model_weights('efficientnet_b1').DEFAULT.transforms()({IMAGES[5]})",
    f"models.get_weight('Inception_V3_Weights.IMAGENET1K_V1').transforms()({IMAGES[6]})",
    f"models.segmentation.FCN_ResNet50_Weights.DEFAULT.transforms()({PICTURES[0]})",
    "torch.ones(len(models.AlexNet_Weights.DEFAULT.meta['categories']))",
    "models.__dict__['resnet18'](False, num_classes=7)(torch.rand(2, 3, 32, 32))",
    "models.get_model('squeezenet1_1', pretrained=False)(torch.rand(2, 3, 32, 32))",
]


def applied(transforms, images):
    return [f"{transform}({image})" for transform, image in itertools.product(transforms, images)]


def geometry(version):
    return [f"{version}.{transform.format(v=version)}" for transform in GEOMETRY]


def real_outcomes(expressions):
    names = {}
    exec(PRELUDE, names)
    for expression in expressions:
        try:
            with warnings.catch_warnings(action="ignore"):
                value = names["torch"].as_tensor(eval(f"shown({expression})", names))
        except (TypeError, ValueError, RuntimeError, IndexError):
            yield None, "bool"
        else:
            yield str(list(value.shape)), str(value.dtype).removeprefix("torch.")


def disagreements(expressions, folder):
    """Each expression must get its shape and its dtype, or a finding where it raises."""
    outcomes = list(real_outcomes(expressions))
    lines = [
        f"value = shown({expression})\nsame = of_dtype(value, {dtype!r})\n"
        for expression, (_, dtype) in zip(expressions, outcomes, strict=True)
    ]
    (folder / "main.py").write_text(PRELUDE + "".join(lines), encoding="utf-8")
    report = Project(plan=Plan(str(folder), ())).check(str(folder / "main.py"), observe=True)
    assert not report.failures
    said = {one.span.line: " | ".join(one.shapes) for one in report.observations if one.kind == "target"}
    said |= {one.span.line: "error" for one in report.findings if one.code != "shape-unknown"}
    found = []
    for line, expression, (shape, dtype) in zip(
        itertools.count(PRELUDE.count("\n") + 1, 2), expressions, outcomes
    ):
        claim = said.get(line, "").removeprefix("Tensor").removeprefix("ndarray")
        if claim != (shape or "error"):
            found.append(f"{expression}: {claim}, but it is {shape}")
        elif shape and said.get(line + 1) != "Tensor[2]":
            found.append(f"{expression}: not known to be {dtype}")
    return found


@pytest.mark.parametrize(
    "expressions",
    [
        pytest.param(applied(geometry("v1"), IMAGES[:1]), id="first"),
        pytest.param(applied(geometry("v2"), IMAGES[4:5]), id="second"),
        pytest.param(MIXED, id="mixed"),
        pytest.param(applied(geometry("v1"), IMAGES), id="all first", marks=pytest.mark.sweep),
        pytest.param(applied(geometry("v2"), IMAGES), id="all second", marks=pytest.mark.sweep),
        pytest.param(applied(CONVERSIONS, CONVERTED), id="conversions", marks=pytest.mark.sweep),
        pytest.param([f"{one}.{call}" for one in PICTURES for call in METHODS], id="methods"),
        pytest.param(WEIGHTS, id="weights", marks=pytest.mark.sweep),
    ],
)
def test_expressions(expressions, tmp_path):
    assert disagreements(expressions, tmp_path) == []


def test_headers(tmp_path):
    formats = {"png": "1 L LA P RGB RGBA", "jpg": "L RGB CMYK", "gif": "P", "bmp": "RGB RGBA"}
    paths = [tmp_path / f"{mode}.{suffix}" for suffix, modes in formats.items() for mode in modes.split()]
    for path in paths:
        Image.new(path.stem, (300, 7), 1).save(path)
    paths.append(tmp_path / "long.jpg")
    Image.new("RGB", (5, 260)).save(paths[-1], progressive=True, comment=b"x" * 9000)
    assert disagreements([f"Image.open({str(path)!r})" for path in paths], tmp_path) == []


def test_broken_headers_are_unknown(tmp_path):
    starts = (
        b"",
        b"\x89PNG",
        b"\xff\xd8\xff\xe0\x00\x00",
        b"GIF89a",
        b"BM" + bytes(60),
        b"\xff\xd8" + b"\xff" * 99,
    )
    for position, start in enumerate(starts):
        (tmp_path / f"{position}.png").write_bytes(start)
    lines = [f"x = v1.ToTensor()(Image.open('{position}.png'))\n" for position in range(len(starts))]
    (tmp_path / "main.py").write_text(PRELUDE + "".join(lines), encoding="utf-8")
    report = real_runs.claims(tmp_path, "main.py")
    assert {one["shapes"][0] for one in report["shapes"] if one["kind"] == "target"} == {"Tensor[?, ?, ?]"}


@pytest.mark.parametrize("module", ["datasets", "transforms", "transforms.v2", "transforms.functional"])
def test_parameters_are_the_real_ones(module):
    stub, real = StubIndex().module(f"torchvision.{module}"), sys.modules.get(f"torchvision.{module}")
    real = real or pytest.importorskip(f"torchvision.{module}")
    wrong, compared = [], 0
    for name in sorted(one for one in stub.described if not one.startswith("_")):
        node, target = stub.lookup(name)[1][0], getattr(real, name)
        if isinstance(node, ast.ClassDef):
            node = next((one for one in node.body if getattr(one, "name", "") == "__init__"), None)
            target = target.__init__
        if isinstance(node, ast.FunctionDef):
            parameters = inspect.signature(target).parameters.values()
            wanted = [one.name for one in parameters if one.kind is one.POSITIONAL_OR_KEYWORD]
            given = [one.arg for one in node.args.args]
            count = min(len(given), len(wanted)) if node.args.kwarg else None
            compared += 1
            if given[:count] != wanted[:count]:
                wrong.append(f"{name}: {given}, not {wanted}")
    assert compared
    assert wrong == []


def test_the_data_side_needs_no_installation(tmp_path, monkeypatch):
    monkeypatch.setattr(expectations, "Project", partial(Project, search_path=[]))
    page = Path(expectations.__file__).parent / "programs" / "vision.md"
    for position, program in enumerate(expectations.programs_in(page.read_text(encoding="utf-8"))):
        assert expectations.mismatches(program.files, tmp_path / str(position)) == []


PROGRAM = """
import numpy as np, torch
from torch.utils.data import DataLoader
from torchvision import datasets, transforms

prepare = transforms.Compose([transforms.Resize(12), transforms.CenterCrop(10), transforms.ToTensor()])
pets = datasets.ImageFolder("pets", prepare)
sizes = torch.ones(len(pets), len(pets.classes))
for images, labels in DataLoader(pets, batch_size=3):
    batch, wanted = images, torch.nn.functional.one_hot(labels, len(pets.classes))

digits = datasets.MNIST("data", train=False, transform=transforms.ToTensor())
data, targets = digits.data, digits.targets
images, labels = next(iter(DataLoader(digits, batch_size=5)))
picture = np.array(datasets.MNIST("data", train=False)[0][0])
"""


@pytest.mark.sweep
def test_a_program(tmp_path):
    for name in ("cat/a.png", "cat/more/b.JPG", "dog/c.bmp", "dog/d.png"):
        (tmp_path / "pets" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (20, 15)).save(tmp_path / "pets" / name)
    (tmp_path / "pets/dog/notes.txt").touch()
    raw = tmp_path / "data/MNIST/raw"
    raw.mkdir(parents=True)
    for split in ("train", "t10k"):
        images = struct.pack(">4I", 0x803, 10000, 28, 28) + bytes(10000 * 28 * 28)
        (raw / f"{split}-images-idx3-ubyte").write_bytes(images)
        (raw / f"{split}-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, 10000) + bytes(10000))
    real_runs.agree(PROGRAM, tmp_path)
