"""Makes random programs that real torch runs without an error, whatever their flags are.

A program grows by one statement at a time. Each is a template whose holes are filled from the variables that
a real run has by then, and is kept only if it runs in every world. The checker cannot see the world.
"""

import ast
import itertools
import random
import re
import textwrap
import types
import warnings
from collections import deque

import torch
from torch import nn

from tests.overlays.real_runs import Noting

HEADER = """\
import collections, contextlib, copy, functools
import torch
from torch import nn

hidden = world.hidden
drawn = torch.rand(()).item() < world.odds


class Gain(nn.Module):
    def __init__(self, width, kind):
        super().__init__()
        self.late = None
        self.first = nn.Linear(width, width) if hidden else nn.Linear(width, width, bias=False)
        self.late = nn.Linear(width, 2)
        if kind == "converted":
            self.gain = nn.Parameter(torch.ones(width)).float().to("cpu")
        elif kind == "moved":
            self.gain = nn.Parameter(torch.ones(width)).to(world.device).contiguous()
        elif drawn:
            self.gain = nn.Parameter(torch.ones(width))
        else:
            self.register_buffer("gain", torch.ones(width))

    def forward(self, x):
        return self.late(self.first(x) @ torch.diag(self.gain))


class Doubled(nn.Linear):
    def reset_parameters(self):
        self.weight = nn.Parameter(torch.ones(2 * self.out_features, self.in_features))
        self.bias = None


class Keeper:
    def keep(self, *values):
        self.store(values[-1])

    def store(self, value):
        self.value = value


def to_double(layer):
    if isinstance(layer, nn.Linear):
        for parameter in layer.parameters():
            parameter.data = parameter.data.double()


def grow(layer, inputs, output):
    return output[None]


keeper = Keeper()
"""
WORLDS = [
    types.SimpleNamespace(hidden=hidden, odds=2.0 * drawn, device="cpu", count=1 + hidden, key="ab"[hidden])
    for hidden, drawn in itertools.product((False, True), repeat=2)
]

# A capital letter is a variable to assign, and a small one a variable that holds such a value.
# Only a `u` changes its shape in place, since the checker takes that not to happen through an unknown.
KINDS = {
    "t": torch.Tensor,
    "u": torch.Tensor,
    "m": nn.Module,
    "l": list | deque | nn.ModuleList,
    "d": dict | nn.ParameterDict,
}
CHOICES = {
    "n": "2 3 4",
    "i": "0 1 -1",
    "key": "'a' 'b' 'c'",
    "flag": "hidden drawn",
    "dtype": "torch.float32 torch.float64 torch.float64 torch.bfloat16 torch.complex64",
    "cast": "float() double() double() cpu() to(world.device) to(torch.half) type('torch.DoubleTensor')",
    "kind": "'converted' 'moved' 'either'",
    "norm": "weight_norm spectral_norm",
    "utils": "nn.utils nn.utils.parametrizations",
    "sequence": "list collections.deque",
    "mapping": "dict collections.OrderedDict nn.ParameterDict",
    "listing": "parameters buffers",
}
MAKERS = """
{T} = torch.ones({n}, {n})
{T} = torch.ones({n}, dtype={dtype})
{U} = torch.ones({n}, {n})
{M} = nn.Linear({n}, {n})
{M} = nn.Sequential(nn.Linear({n}, 3), nn.BatchNorm1d(3), nn.Linear(3, {n}))
{M} = Gain({n}, {kind})
{M} = Doubled({n}, {n})
{M} = {utils}.{norm}(nn.Linear({n}, {n}))
{L} = {sequence}([torch.ones({n}), torch.ones({n}, {n}), torch.ones(5)])
{D} = {mapping}({'b': torch.ones({n}), 'a': torch.ones({n}, 2)})
"""
USES = """
{T} = {t}
{T} = {t}.{cast}
{T} = {t}.contiguous()
{T} = {t}.flatten()
{T} = {t}.to({t})
{T} = torch.as_tensor({t})
{T} = {t} if {flag} else {t}
{T} = torch.cat([{t}.flatten(), {t}.flatten()])
{T} = {t}[None].transpose(0, -1)
{T} = {t}[..., ::2].view(-1)
{T} = {t}.sum({i})
{T} = {u}
{T} = {u}
{U} = {u}.{cast}
{U} = {u}.contiguous()
{U} = {u} if {flag} else {u}
{U} = [{u}, {u}, {u}][world.count]
{u}.unsqueeze_({i})
{u}.t_()
{u}.resize_({n}, {n})
{u}.data = torch.ones({n}, {n}, dtype={dtype})
torch.utils.swap_tensors({u}, {u})
torch.add(torch.ones({n}), 1, out={u})
for each in [{u}] * world.count: each.unsqueeze_(0)
{probe}
{probe}
{probe}
{probe}
{call}
{call}
{call}
{call}
{m}.{cast}
{m}.{cast}
{m}.to({dtype})
{m}.apply(to_double)
{m}._apply(lambda tensor: tensor.to({dtype}))
{m}.train({flag})
{m}.register_forward_hook(grow)
{m}.register_forward_hook(keeper.keep)
{m}[{i}] = nn.Linear({n}, {n})
{m}.append(nn.Linear({n}, {n}))
{m}.weight = {m}.weight
nn.utils.remove_weight_norm({m})
nn.utils.vector_to_parameters(torch.ones(200, dtype={dtype}), {m}.parameters())
for each in {m}.parameters(): each.data = each.data.to({dtype})
{M} = {m} if {flag} else {m}
{M} = nn.Sequential({m} if {flag} else {m})
{M} = nn.Sequential(*list({m}.children())[:{n}])
{M} = list({m}.modules())[{i}]
{M} = copy.deepcopy({m})
{M} = [nn.Linear({n}, 2) for _ in range(world.count)][0]
{T} = list({m}.{listing}())[{i}]
{T} = {m}.weight
{T} = nn.utils.parameters_to_vector({m}.parameters())
{T} = torch.ones(len(list({m}.modules())), len({m}.state_dict()))
{T} = keeper.value
keeper.value = {t}
{T} = torch.ones({n}, {n}, requires_grad=True); {T}.register_hook(keeper.keep)
{t}.sum().backward()
{L} = {sequence}([{t}, {t}, {t}])
{L} = {sequence}(reversed({l}))
{L} = nn.ModuleList([{m}, {m}])
{L} = collections.deque({l}, maxlen=2)
{L} = {l}
{l}.append({t})
{l}.insert({i}, {t})
{l}.extend([{t}] * world.count)
{l}.extendleft([{t}, {t}])
{l}.rotate({i})
{l}.reverse()
{l}.sort(key=torch.numel)
{l}[world.count].{cast}
{l}[{i}] = {t}
{l} += [{t}]
{l} *= 2
del {l}[{i}]
{T} = {l}.pop()
{T} = {l}[{i}]
{T} = {l}[{i}]
{T} = {l}[world.count]
{T} = torch.ones(len({l}))
{M} = {l}[{i}]
{d}[{key}] = {t}
{d}[world.key] = {t}
{d}['b'] = {d}.pop('b')
{d}.move_to_end({key}, last={flag})
{d}.update({'c': {t}, 'a': {t}})
{d} |= {{key}: {t}}
{d}.setdefault({key}, {t})
{d}.popitem()
del {d}[{key}]
{D} = {d}.copy()
{D} = {mapping}({d})
{T} = {d}[{key}]
{T} = {d}.get({key}, {t})
{T} = list({d}.values())[{i}]
{T} = list({d}.values())[{i}]
"""
FAILING_IN_SOME_WORLDS = """
torch.linalg.cholesky(torch.eye(2) * hidden)
assert drawn
{'a': 1}[world.key]
[1, 2][world.count]
1 // (world.count - 1)
"""
FAILING = f"""{FAILING_IN_SOME_WORLDS}\
torch.linalg.cholesky(torch.zeros(2, 2))
torch.ones(2)[torch.ones(1).long() * 3]
torch.multinomial(torch.zeros(3), 1)
assert torch.zeros(3).sum() > 0
int(world.key)
"""
PARTS = {"USE": USES, "FAIL": FAILING, "FALTER": FAILING_IN_SOME_WORLDS, "REACHED": "reached.add(True)"}
BLOCKS = """
if {flag}: | USE | else: | USE
if not {flag}: | USE USE
try: | USE FALTER USE REACHED | except Exception: | USE
try: | USE USE REACHED FAIL | except Exception: | USE | finally: | USE
try: | FALTER | except Exception: | USE | else: | USE
with contextlib.suppress(Exception): | USE FALTER USE REACHED
with torch.autocast('cpu', enabled={flag}): | USE USE
for _ in range(world.count): | USE
for _ in range(2): | USE USE
"""


class Program:
    """`seen` has the shapes that each assigned name got in any world, by its line and column."""

    def __init__(self, seed, length):
        self.random, self.text, self.compiled = random.Random(seed), "", []
        self.spaces, self.seen, self.reached = [None] * len(WORLDS), {}, set()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            assert self._add(HEADER)
            while len(self.compiled) <= length:
                self._add(self._statement())
            self.seen.clear()  # Statements that were refused have left theirs.
            for world in range(len(WORLDS)):
                self._replay(world)

    def _statement(self):
        is_early = len(self.compiled) < 8
        if is_early or self.random.random() < 0.75:
            return self._simple(MAKERS if is_early or self.random.random() < 0.1 else USES)
        lines = []
        for part in self._pick(BLOCKS).split(" | "):
            inner = [self._simple(PARTS[word]) for word in part.split() if word in PARTS]
            lines += [textwrap.indent(line, "    ") for line in inner] or [self._filled(part) + "\n"]
        return "".join(lines)

    def _pick(self, templates):
        return self.random.choice(templates.strip().splitlines())

    def _simple(self, templates):
        while True:
            try:
                return self._filled(self._pick(templates)) + "\n"
            except IndexError:  # No variable suits one of the holes.
                continue

    def _filled(self, template):
        space, targets = self.random.choice(self.spaces), {}

        def fill(match):
            hole = match[1]
            if hole in CHOICES:
                return self.random.choice(CHOICES[hole].split())
            if hole.isupper():
                return targets.setdefault(
                    hole, f"{hole.lower()}{self.random.randrange(3 + 2 * (hole == 'T'))}"
                )
            return self._variable(space, hole) if hole in KINDS else getattr(self, f"_{hole}")(space)

        return re.sub(r"\{(\w+)\}", fill, template)

    def _variable(self, space, kind):
        names = [name for name in space if re.fullmatch(rf"{kind}\d", name)]
        return self.random.choice([name for name in sorted(names) if isinstance(space[name], KINDS[kind])])

    def _probe(self, space):
        """A use that needs the very shape and dtype that a tensor has."""
        name = self._variable(space, "t")
        tensor = space[name]
        return f"seen = {name}; torch.stack([{name}, torch.ones({[*tensor.shape]})]); " + (
            f"{name}.new_ones(2) @ torch.ones(2, dtype={tensor.dtype})"
        )

    def _call(self, space):
        name = self._variable(space, "m")
        weight = [one for one in space[name].parameters() if one.ndim == 2][0]  # noqa: RUF015
        return self._filled("{T}") + f" = {name}(torch.ones(2, {weight.shape[1]}, dtype={weight.dtype}))"

    def _add(self, statement):
        tree = Noting().visit(ast.parse("\n" * self.text.count("\n") + statement))
        code = compile(ast.fix_missing_locations(tree), "program", "exec")
        self.reached.clear()
        for world, space in enumerate(self.spaces):
            try:
                exec(code, space or self._replay(world))
                # A handler must not hide a statement that can never run.
                assert self.reached or "reached" not in statement or world + 1 < len(WORLDS)
            except Exception:
                self.spaces[: world + 1] = map(self._replay, range(world + 1))
                return False
        self.text += statement
        self.compiled.append(code)
        return True

    def _replay(self, world):
        torch.manual_seed(0)
        space = self.spaces[world] = {
            "world": WORLDS[world],
            "reached": self.reached,
            "_note_shape": self._note,
        }
        for code in self.compiled:
            exec(code, space)
        return space

    def _note(self, place, value):
        if isinstance(value, torch.Tensor):
            self.seen.setdefault(place, set()).add(tuple(value.shape))
