"""Holds the checker's shapes to a real run of the same program.

The program runs in a process of its own, with each assignment to a name noting the shape that it got. The
checker may know less than that, but each shape that it claims must have been seen.
"""

import ast
import builtins
import contextlib
import io
import json
import os
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path
from typing import NamedTuple

from typed_nn.cli import main

_SHAPE = re.compile(r"(?:Tensor|ndarray)\[([^\[\]]*)\]")


class Comparison(NamedTuple):
    """`exact` counts the names whose shapes are all known. `unknown` and `wrong` describe the rest."""

    exact: int
    unknown: list[str]
    wrong: list[str]


def agree(source, folder, *arguments, unknown=0):
    """The program runs, draws no finding, and all but `unknown` of its assigned tensors get their shapes."""
    (folder / "main.py").write_text(source, encoding="utf-8")
    found = compare(folder, "main.py", *arguments)
    assert not found.wrong, found.wrong
    assert found.exact and len(found.unknown) <= unknown, found.unknown


def compare(folder, script, *arguments):
    record = folder / "seen_shapes.json"
    real = subprocess.run(
        [sys.executable, __file__, record, script, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert real.returncode == 0, real.stderr[-3000:]
    seen = json.loads(record.read_text(encoding="utf-8"))
    record.unlink()
    return compare_with(seen, claims(folder, script, *arguments))


def claims(folder, script, *arguments):
    """What `typed-nn shapes --format json` says of the script under this run alone."""
    runs = json.dumps([shlex.join([script, *arguments])])
    (folder / "pyproject.toml").write_text(f"[tool.typed-nn]\nruns = {runs}\n", encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main(["shapes", "--format", "json", str(folder / script)])
    return json.loads(out.getvalue())


def compare_with(seen, report):
    said = {f"{one['line']}:{one['column']}": one for one in report["shapes"] if one["kind"] == "target"}
    wrong = [f"line {one['line']}: {one['message']}" for one in report["findings"] + report["failures"]]
    exact, unknown = 0, []
    for place, shapes in seen.items():
        texts = [part for text in said.get(place, {}).get("shapes", ()) for part in text.split(" | ")]
        claimed = [match[1] for text in texts if (match := _SHAPE.fullmatch(text))]
        if claimed and not any(fits(claim, shape) for claim in claimed for shape in shapes):
            wrong.append(f"{place}: {texts}, but it is {shapes}")
        elif claimed and not re.search(r"[?.a-z]", "".join(claimed)):
            exact += 1
        else:
            unknown.append(f"{place}: {texts}, and it is {shapes}")
    return Comparison(exact, unknown, wrong)


def fits(claim, shape):
    """A size that is no number fits any, and an open run of axes any number of them."""
    sizes = [] if claim == "()" else re.sub(r"\([^()]*\)", "", claim).split(", ")
    parts = [
        rf"{size}," if size.isdigit() else r"(\d+,)*" if size.startswith(("...", "*")) else r"\d+,"
        for size in sizes
    ]
    return re.fullmatch("".join(parts), "".join(f"{size}," for size in shape)) is not None


class Noting(ast.NodeTransformer):
    def visit_Assign(self, node):
        names = [one for target in node.targets for one in ast.walk(target) if isinstance(one, ast.Name)]
        last = {name.id: name for name in names if isinstance(name.ctx, ast.Store)}
        notes = [
            ast.parse(f"_note_shape('{name.lineno}:{name.col_offset + 1}', {name.id})").body[0]
            for name in last.values()
        ]
        return [node, *notes]


def _run(record, script, *arguments):
    import numpy
    import torch

    seen = {}

    def note(place, value):
        if isinstance(value, torch.Tensor | numpy.ndarray) and [*value.shape] not in seen.get(place, ()):
            seen.setdefault(place, []).append([*value.shape])

    # torchvision's compiled operators need not match this build of torch.
    sys.modules["torchvision._meta_registrations"] = types.ModuleType("torchvision._meta_registrations")
    builtins._note_shape = note
    path = os.path.abspath(script)
    tree = ast.fix_missing_locations(Noting().visit(ast.parse(Path(path).read_bytes())))
    sys.argv, sys.path[0] = [script, *arguments], os.path.dirname(path)
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = path
    try:
        exec(compile(tree, path, "exec"), vars(module))
    finally:
        Path(record).write_text(json.dumps(seen), encoding="utf-8")


if __name__ == "__main__":
    _this_module = sys.modules["__main__"]  # Keeps it alive once the program has taken its name.
    _run(*sys.argv[1:])
