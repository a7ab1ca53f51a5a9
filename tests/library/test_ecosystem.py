"""Typed layers work with the tools that torch's own work with."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from tests.library.layer_samples import ALL, FROM_TORCH, NEW, assert_same, for_each, on_each_device, total
from typed_nn import ShapeError, nn

RECURRENT = ("LSTM", "GRU")


class Holder(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer

    def forward(self, inputs):
        return self.layer(*inputs)


def small_model(library=nn):
    torch.manual_seed(0)
    return nn.Sequential(
        library.Conv2d(1, 2, 3, padding=1),
        library.BatchNorm2d(2),
        library.MaxPool2d(2),
        nn.Flatten(),
        library.Linear(8, 3),
    )


@on_each_device
def test_an_optimizer_takes_the_same_steps(device):
    def trained(library):
        model = small_model(library).to(device)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
        for _ in range(3):
            optimizer.zero_grad()
            total(model(torch.randn(4, 1, 4, 4, device=device))).backward()
            optimizer.step()
        return model.state_dict()

    torch.testing.assert_close(trained(nn), trained(torch.nn))


@for_each(ALL)
@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda layer: pickle.loads(pickle.dumps(layer))], ids=["deepcopy", "pickle"]
)
def test_copies(sample, clone):
    layer = sample.build()
    twin = clone(layer)
    assert type(twin) is type(layer)
    assert_same(twin(*sample.inputs()), layer(*sample.inputs()))


@on_each_device
@for_each([sample for sample in FROM_TORCH if sample.name in ("Linear", "Conv2d", "BatchNorm2d", "GRU")])
def test_autocast(sample, device):
    inputs = [x.bfloat16() for x in sample.inputs(device)]
    with torch.autocast(device, torch.bfloat16):
        assert_same(sample.build().to(device)(*inputs), sample.build(torch.nn).to(device)(*inputs))


@on_each_device
@for_each(NEW)
def test_autocast_of_the_new_layers(sample, device):
    layer, inputs = sample.build().to(device), sample.inputs(device)
    with torch.autocast(device, torch.bfloat16):
        output = layer(*inputs)
    torch.testing.assert_close(output, layer(*inputs).bfloat16(), rtol=0.05, atol=0.05)


@on_each_device
@pytest.mark.parametrize("backend", ["eager", pytest.param("aot_eager", marks=pytest.mark.sweep)])
def test_all_layers_compile_into_one_graph(backend, device):
    """Dynamo refuses recurrent layers, torch's as well."""
    samples = [sample for sample in ALL if sample.name not in RECURRENT]
    layers = [sample.build().to(device).eval() for sample in samples]
    inputs = [sample.inputs(device) for sample in samples]

    def run(inputs):
        return [layer(*x) for layer, x in zip(layers, inputs, strict=True)]

    compiled = torch.compile(run, fullgraph=True, backend=backend)
    torch.testing.assert_close(compiled(inputs), run(inputs))
    with torch._dynamo.config.patch(error_on_recompile=True):
        compiled(inputs)


def test_compiled_code_can_build_and_recognise_layers():
    plain = torch.nn.Linear(2, 2)

    def run(x):
        return nn.MaxPool1d(2)(x) + isinstance(plain, nn.Linear)

    x = torch.randn(1, 4)
    assert_same(torch.compile(run, fullgraph=True, backend="eager")(x), run(x))


@pytest.mark.sweep
def test_inductor():
    model, x = small_model().eval(), torch.randn(2, 1, 4, 4)
    torch.testing.assert_close(torch.compile(model, fullgraph=True)(x), model(x))


@pytest.mark.parametrize("strict", [False, True])
def test_export_keeps_the_batch_dynamic(strict):
    model, x = small_model().eval(), torch.randn(5, 1, 4, 4)
    batch = {0: torch.export.Dim("batch")}
    program = torch.export.export(model, (x[:2],), dynamic_shapes=(batch,), strict=strict)
    assert_same(program.module()(x), model(x))


@pytest.mark.filterwarnings("ignore:The tensor attributes")
@for_each(NEW + [pytest.param(sample, marks=pytest.mark.sweep) for sample in FROM_TORCH])
def test_export(sample):
    model, inputs = Holder(sample.build()).eval(), sample.inputs()
    torch.testing.assert_close(torch.export.export(model, (inputs,)).module()(inputs), model(inputs))


def test_fx_keeps_typed_layers_whole_and_guarded():
    def nodes(traced):
        return [(node.op, node.target) for node in traced.graph.nodes]

    traced = torch.fx.symbolic_trace(copy.deepcopy(small_model()))
    assert nodes(traced) == nodes(torch.fx.symbolic_trace(small_model(torch.nn)))
    with pytest.raises(ShapeError):
        traced(torch.zeros(2, 1, 5, 5))


@for_each([FROM_TORCH[0], *NEW])
def test_fx_traces_into_a_layer_that_is_the_root(sample):
    layer = sample.build()
    assert_same(torch.fx.symbolic_trace(layer)(*sample.inputs()), layer(*sample.inputs()))


@on_each_device
@pytest.mark.filterwarnings("ignore:There is a performance drop")
@for_each([sample for sample in ALL if sample.name not in RECURRENT])
def test_vmap(sample, device):
    """torch cannot map over its recurrent kernels."""
    layer, inputs = sample.build().to(device).eval(), sample.inputs(device)
    mapped = torch.vmap(layer)(*(torch.stack([x, x]) for x in inputs))
    torch.testing.assert_close(torch.utils._pytree.tree_map(lambda y: y[1], mapped), layer(*inputs))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_torchscript():
    x = torch.randn(2, 1, 4, 4)
    assert_same(torch.jit.script(small_model())(x), small_model()(x))
    assert_same(torch.jit.trace(small_model().eval(), x)(x), small_model().eval()(x))
    for sample in NEW:
        assert_same(torch.jit.script(sample.build())(*sample.inputs()), sample.build()(*sample.inputs()))


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@for_each(ALL)
def test_each_layer_scripts_if_torchs_does(sample):
    try:
        torch.jit.script(sample.build(torch.nn if hasattr(torch.nn, sample.name) else nn))
    except RuntimeError:
        pytest.skip("torch's own layer does not script with these arguments")
    scripted = torch.jit.script(sample.build())
    forward = scripted.forward__0 if sample.name in RECURRENT else scripted
    assert_same(forward(*sample.inputs()), sample.build()(*sample.inputs()))


def test_tools_that_go_by_isinstance():
    assert nn.utils.skip_init(nn.Linear, 2, 3).weight.shape == (3, 2)
    assert type(nn.SyncBatchNorm.convert_sync_batchnorm(small_model())[1]) is nn.SyncBatchNorm


@pytest.mark.filterwarnings("ignore")
def test_dynamic_quantization_skips_typed_layers_as_documented():
    from torch.ao import quantization
    from torch.ao.nn.quantized import dynamic

    assert type(quantization.quantize_dynamic(small_model())[-1]) is nn.Linear
    converted = quantization.quantize_dynamic(small_model(torch.nn))
    assert type(converted[-1]) is dynamic.Linear


@pytest.mark.skipif(not torch.distributed.is_available(), reason="torch was built without distributed")
def test_distributed_data_parallel(tmp_path):
    """Two processes on loopback average their gradients."""
    script = Path(__file__).with_name("ddp_worker.py")
    workers = [subprocess.Popen([sys.executable, script, str(rank), tmp_path]) for rank in range(2)]
    try:
        assert [worker.wait(timeout=300) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert_same(first["shared"], second["shared"])
    torch.testing.assert_close(first["shared"], (first["alone"] + second["alone"]) / 2)
