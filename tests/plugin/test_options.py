"""The plugin under mypy's options and the project's settings."""

import json

import pytest
from mypy.errors import CompileError

from typed_nn.mypy import plugin

WRONG = "import torch\n\ny = torch.zeros(2, 3) @ torch.zeros(2, 3)\n"
RIGHT = "import torch\n\ny = torch.zeros(2, 3) @ torch.zeros(3, 2)\n"
WRONG_DTYPE = "import torch\n\ny = torch.zeros(2, 2) @ torch.zeros(2, 2, dtype=torch.int64)\n"
UNPROVED = """\
from jaxtyping import Float
from torch import Tensor
from elsewhere import anything

def double(x: Float[Tensor, "n m"]) -> Float[Tensor, "2*n m"]:
    return anything(x)
"""


def test_json_output(blind):
    blind.write("model.py", WRONG.replace("y =", "é ="))
    run = blind.mypy("-O", "json", "model.py")
    finding = json.loads(run.output.splitlines()[0])
    assert (finding["file"], finding["line"], finding["column"]) == ("model.py", 3, 4)
    assert (finding["code"], finding["severity"], run.status) == ("shape", "error", 1)


def test_error_codes_on_the_command_line(blind):
    blind.write("size.py", WRONG)
    blind.write("dtype.py", WRONG_DTYPE)
    blind.write("unproved.py", UNPROVED)
    assert blind.mypy(".").errors == [("dtype.py", 3, "shape-dtype"), ("size.py", 3, "shape")]
    assert blind.mypy("--disable-error-code", "shape", ".").status == 0
    run = blind.mypy("--disable-error-code", "shape-dtype", "--enable-error-code", "shape-unknown", ".")
    assert run.errors == [("size.py", 3, "shape"), ("unproved.py", 6, "shape-unknown")]


def test_what_silences_a_module_silences_its_findings(blind):
    blind.configure("""
        [[tool.mypy.overrides]]
        module = "ignored"
        ignore_errors = true
        [[tool.mypy.overrides]]
        module = "disabled"
        disable_error_code = ["shape"]
        [[tool.mypy.overrides]]
        module = "silent"
        follow_imports = "silent"
    """)
    blind.write("main.py", "import by_comment, by_directive, disabled, followed, ignored, silent\n")
    for name in ("disabled", "followed", "ignored", "silent"):
        blind.write(f"{name}.py", WRONG)
    blind.write("by_comment.py", "# type: ignore\n" + WRONG)
    blind.write("by_directive.py", '# mypy: disable-error-code="shape"\n' + WRONG)
    assert blind.mypy("main.py").errors == [("followed.py", 3, "shape")]
    assert blind.mypy("main.py", "silent.py").errors == [
        ("followed.py", 3, "shape"),
        ("silent.py", 3, "shape"),
    ]


def test_settings_hold_and_a_change_of_them_is_seen(blind):
    blind.write("size.py", WRONG)
    blind.write("dtype.py", WRONG_DTYPE)
    blind.write("unproved.py", UNPROVED)
    blind.write("stubbed.py", "import torch\nfrom kernels import square\n\nsquare(torch.zeros(2, 3))\n")
    blind.write(
        "shapes/kernels.pyi",
        """
        from jaxtyping import Float
        from torch import Tensor

        def square(x: Float[Tensor, "n n"]) -> Float[Tensor, "n n"]: ...
        """,
    )
    files = ("dtype.py", "size.py", "stubbed.py", "unproved.py")
    assert blind.mypy(*files).errors == [("dtype.py", 3, "shape-dtype"), ("size.py", 3, "shape")]
    blind.configure("""
        [tool.typed-nn]
        strict = true
        disable = ["shape-dtype"]
        exclude = ["size.py"]
        stubs = ["shapes"]
    """)
    assert blind.mypy(*files).errors == [("stubbed.py", 4, "shape"), ("unproved.py", 6, "shape-unknown")]


def test_a_wrong_setting_is_named(blind):
    blind.configure("[tool.typed-nn]\nstirct = true\n")
    blind.write("model.py", RIGHT)
    run = blind.mypy("model.py")
    assert run.status == 2
    assert 'the nearest is "strict"' in run.output
    assert "Traceback" not in run.output


def test_a_shadow_file_is_checked_in_place_of_its_source(blind):
    blind.write("model.py", RIGHT)
    blind.write("buffer.txt", "\n" + WRONG)
    assert blind.mypy("model.py").status == 0
    assert blind.mypy("--shadow-file", "model.py", "buffer.txt", "model.py").errors == [
        ("model.py", 4, "shape")
    ]
    assert blind.mypy("model.py").status == 0


def test_a_file_that_the_checker_refuses_is_an_error_and_the_rest_is_checked(blind):
    blind.write("huge.py", "import torch\n" + f"# {'.' * 1000}\n" * 8000)
    blind.write("model.py", WRONG)
    for _ in ("cold", "cached"):
        run = blind.mypy(".")
        assert run.errors == [("huge.py", 1, "misc"), ("model.py", 3, "shape")]
        assert "Shapes were not checked: the file is longer than the limit" in run.output


def test_an_older_mypy_is_told_so():
    with pytest.raises(CompileError, match=r"needs mypy 2\.4 or newer, but this is mypy 1\.18\.2"):
        plugin("1.18.2")
    assert plugin("2.10.0+dev.1f3a") is plugin("2.4.0")
