"""Each method of the installed torch and Python is modelled, or makes its object unknown."""

import ast
import collections
import inspect
import textwrap
import warnings

import pytest
import torch
from torch import nn

from tests.overlays.real_runs import fits
from typed_nn.checker.library.torch.same_object import MAY_RETURN_INPUT
from typed_nn.checker.project import Project
from typed_nn.checker.source.mutations import MUTATING_METHODS, RESETTING_METHODS

PRELUDE = "import collections, torch\nfrom torch import nn\n"
CONTAINERS = [
    "[3, 2, 4]",
    "{2, 3, 4}",
    "{3: 5, 2: 6}",
    "collections.deque([3, 2, 4], 3)",
    "collections.OrderedDict({3: 5, 2: 6})",
    "collections.defaultdict(int, {3: 5, 2: 6})",
    "collections.Counter({3: 5, 2: 6})",
]
PLAIN_ARGUMENTS = ["", "3", "1", "7", "1, 7", "[7]", "{3: 1}", "{3, 7}"]
TENSOR_ARGUMENTS = ["", "0", "0, 1", "(2,), (1,)", "torch.ones(4)", "torch.ones(2, 3, 1)", "torch.float32"]
# `Container` is deprecated, and has no stub.
LAYERS = {
    name: cls
    for name, cls in vars(nn).items()
    if isinstance(cls, type) and issubclass(cls, nn.Module) and name != "Container"
}
# Whatever a subclass makes of these, the layer's own code takes no size from them.
WITHOUT_BEARING = {
    *("modules", "named_modules", "parameters", "named_parameters", "_named_members", "merge_masks"),
    *("register_buffer", "register_parameter", "register_forward_pre_hook", "has_uninitialized_params"),
    *("_register_load_state_dict_pre_hook", "_require_tuple_int", "_fill_padding_idx_with_zero"),
    *("flatten_parameters", "_init_flat_weights", "_update_flat_weights", "_weights_have_changed"),
    "_check_non_zero_input_channels",
}


def revealed(programs, folder):
    """For each program, the sizes that the checker gives the `result` of its last line, or None."""
    path = folder / "main.py"
    functions = [f"def case{at}():\n{textwrap.indent(one, '    ')}\n" for at, one in enumerate(programs)]
    path.write_text(PRELUDE + "".join(functions), encoding="utf-8")
    report = Project().check(str(path), observe=True)
    assert not report.failures
    shapes = {one.span.line: one.shapes for one in report.observations if one.kind == "target"}
    ends = [function.end_lineno for function in ast.parse(path.read_bytes()).body[2:]]
    return [shapes[line][0].removeprefix("Tensor[")[:-1] if line in shapes else None for line in ends]


def really(program):
    """The variables that a program leaves, or None if it fails."""
    space = {"collections": collections, "torch": torch}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            exec(program, space)
        except Exception:
            return None
    return space


def assert_agreement(shapes, folder):
    claims = revealed(list(shapes), folder)
    pairs = zip(shapes.items(), claims, strict=True)
    assert not [(program, claim) for (program, shape), claim in pairs if claim and not fits(claim, shape)]


@pytest.mark.parametrize("container", CONTAINERS)
def test_no_change_to_a_container_is_missed(container, tmp_path):
    fresh, shapes = eval(container), {}
    names = [
        name
        for name in dir(fresh)
        if not name.startswith("_") or name.startswith(("__i", "__setitem", "__delitem"))
    ]
    for name in names:
        for arguments in PLAIN_ARGUMENTS:
            sizes = "len(x)" if isinstance(fresh, set) else "len(x), *x"
            program = f"x = {container}\nx.{name}({arguments})\nresult = torch.ones({sizes})"
            if (space := really(program)) and repr(space["x"]) != repr(fresh):
                assert name in MUTATING_METHODS or name.startswith("__i")
                shapes[program] = space["result"].shape
    assert len(shapes) > 10
    assert_agreement(shapes, tmp_path)


def test_no_change_to_a_tensor_is_missed(tmp_path):
    shapes, resetting = {}, set()
    for name in (name for name in dir(torch.Tensor) if not name.startswith("_")):
        for arguments in TENSOR_ARGUMENTS:
            start = "torch.ones(1, 3)" if name.endswith("_") else "torch.ones(3)"
            program = f"x = {start}\ny = x.{name}({arguments})\nresult = x"
            if not (space := really(program)):
                continue
            if space["x"].shape != eval(start).shape:
                shapes[program] = space["x"].shape
                resetting.add(name)
            assert space["y"] is not space["x"] or name.endswith("_") or name in MAY_RETURN_INPUT, program
    assert_agreement(shapes, tmp_path)
    assert resetting == RESETTING_METHODS.keys() - {"materialize"}


def test_each_public_method_of_a_layer_is_described(tmp_path):
    methods = [
        f"nn.{name}, {method!r}"
        for name, cls in LAYERS.items()
        for method, _ in inspect.getmembers(cls, inspect.isroutine)
        if not method.startswith("_") and (cls is nn.Module or not hasattr(nn.Module, method))
    ]
    claims = revealed([f"result = torch.ones(2 if hasattr({one}) else 1)" for one in methods], tmp_path)
    assert not [method for method, claim in zip(methods, claims, strict=True) if claim != "2"]


def steps_of(cls, root):
    """The methods that torch's `root` calls on the layer itself, directly or through one another."""
    found = [root]
    for name in found:
        for function in filter(inspect.isfunction, (vars(base).get(name) for base in cls.__mro__)):
            for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))):
                match node:
                    case ast.Call(ast.Attribute(ast.Name("self"), step)) if step not in found:
                        found += [step] * inspect.isroutine(getattr(cls, step, None))
    return [step for step in found[1:] if step not in WITHOUT_BEARING]


def unknown_arguments(method):
    parameters = list(inspect.signature(method).parameters.values())[1:]
    return ", ".join(
        "unknown()" for one in parameters if one.default is one.empty and one.kind != one.VAR_KEYWORD
    )


def test_each_step_of_a_layer_may_be_overridden(tmp_path):
    programs = {}
    for name, cls in LAYERS.items():
        build = f"layer = Heir({'{}' if name.endswith('Dict') else unknown_arguments(cls.__init__)})"
        call = f"{build}\nlayer.mark = 1\nlayer.forward({unknown_arguments(cls.forward)})"
        for root, use in (("__init__", build), ("forward", call)):
            for step in steps_of(cls, root) if not name.startswith(("Lazy", "RNNBase")) else ():
                programs[name, step] = (
                    f"class Heir(nn.{name}):\n    mark = 1\n    def {step}(self, *args, **kwargs):\n"
                    f"        self.mark = 2\n{use}\nresult = torch.ones(layer.mark)"
                )
    assert len(programs) > 50
    claims = revealed(list(programs.values()), tmp_path)
    assert not [step for step, claim in zip(programs, claims, strict=True) if claim == "1"]
