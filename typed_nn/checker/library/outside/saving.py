"""Values that a run saves and loads again. Saving takes a snapshot, and each load gives a copy of it."""

from __future__ import annotations

from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking, disk
from typed_nn.checker.library.python import copying
from typed_nn.checker.library.torch.devices import as_device
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Dict, Value
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.values import ANY_DEVICE, Device, Library, Tensor

_OWN_PICKLING = ("__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")


@native("_checker.save_value")
def _save(run: Run, name: Value, form: Value, value: Value) -> None:
    """`form` names the file's format, since only a loader of the same one can read it."""
    if asking.command_if_any(run):
        snapshot = copying.duplicated(run, flow.collapse(run, value), _OWN_PICKLING)
        if form == "safetensors" and isinstance(snapshot, Dict):
            snapshot = _in_file_order(run, snapshot)
        disk.write(run, name, (form, snapshot))


def _in_file_order(run: Run, tensors: Dict) -> Dict:
    from typed_nn.checker.library.outside import array_headers

    dtypes = list(array_headers.SAFETENSORS_DTYPES.values())

    def place(pair: tuple[Value, Value]) -> tuple[int, str]:
        dtype = pair[1].dtype.exact if isinstance(pair[1], Tensor) else None
        return dtypes.index(dtype) if dtype in dtypes else len(dtypes), str(pair[0])

    return Dict(run.heap, dict(sorted(mappings.entries(tensors).items(), key=place)))


@native("_checker.load_value")
def _load(run: Run, name: Value, form: Value, device: Value = None, library: Value = None) -> Value:
    """What the run saved, or else what the file's header tells. Its arrays go to the device and library."""
    from typed_nn.checker.library.outside import array_headers  # It is slow to import.

    saved = disk.written(run, name)
    if is_tuple(saved) and saved[0] == form:
        value = saved[1]
    else:
        value = array_headers.read(run, name, form if saved is MISSING else None)
    device = flow.collapse(run, device)
    goal = as_device(device) if isinstance(device, str | int | Device) else ANY_DEVICE

    def placed(tensor: Tensor) -> Tensor:
        kind: Library = "numpy" if library == "numpy" else "torch" if library == "torch" else tensor.library
        where = tensor.device if device is None or (kind == "numpy" and not library) else goal
        return Tensor(tensor.shape, tensor.dtype, where, kind, role=tensor.role)

    return copying.duplicated(run, value, _OWN_PICKLING, placed)
