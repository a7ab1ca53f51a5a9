"""Devices, the machine's accelerator, and the modes that choose a device or turn on autocast."""

from __future__ import annotations

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.registry import native, reading
from typed_nn.checker.state import flow
from typed_nn.checker.state.judge import UNFOLLOWED, Modes
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import Instance, Marker, Value
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import ACCELERATOR, ANY_DEVICE, Device

_ASKED_FIRST = Marker("ASKED_FIRST")  # The key of the kind of accelerator that the machine is taken to have.
_OTHER_KINDS = External("torch.accelerator.current_accelerator()")
_INERT = ("builtins.", "tempfile.", "warnings.", "pathlib.", "torch.profiler.", "torch.autograd.profiler.")


def as_device(value: Value) -> Device:
    if isinstance(value, str):
        return Device(value.partition(":")[0])
    return value if isinstance(value, Device) else ACCELERATOR if is_size(value) else ANY_DEVICE


@native("_checker.new_device")
def _new_device(run: Run, cls: Value, type: Value, index: Value = None) -> Value:
    return as_device(flow.collapse(run, type))


@reading("device.type")
def _device_kind(run: Run, device: Device) -> Value:
    """The accelerator stands for its own name, which is not known but is not "cpu"."""
    if device == ACCELERATOR:
        return device
    return device.kind or run.unknown(Cause.RUN_TIME, "a device that is not known")


@native("_checker.has_accelerator")
def _has_accelerator(run: Run, kind: str) -> Value:
    """A program that asks is meant to run on one too, and only there can devices clash.

    No machine has two kinds, so only the first that it asks for is taken to be there.
    """
    defaults = run.importer.defaults
    if _ASKED_FIRST not in defaults.store:
        run.heap.write(defaults, _ASKED_FIRST, kind)
    return flow.present(defaults.store[_ASKED_FIRST]) == kind or run.versions.part(_OTHER_KINDS, kind)


@native("_checker.set_default_device")
def _set_default_device(run: Run, device: Value) -> None:
    chosen = None if device is None else as_device(flow.collapse(run, device))
    run.heap.write(run.importer.defaults, Device, chosen)


@native("_checker.set_autocast")
def _set_autocast(run: Run, device_type: Value, enabled: Value) -> None:
    """Each kind of device has a switch of its own."""
    judge, kind = run.judge, as_device(flow.collapse(run, device_type)).kind
    if enabled is not False:
        judge.modes = judge.modes._replace(autocast=judge.modes.autocast | {kind})
    elif kind:
        judge.modes = judge.modes._replace(autocast=judge.modes.autocast - {kind})


@hooks.manager_entered.register
def _switch_modes(run: Run, manager: Value) -> None:
    """Any manager that is not followed may turn on autocast or choose a device."""
    judge = run.judge
    unfollowed = Modes(judge.modes.autocast | {UNFOLLOWED}, ANY_DEVICE)
    if isinstance(manager, Instance):
        judge.modes = unfollowed._replace(device=judge.modes.device) if manager.cls.open else judge.modes
    elif isinstance(manager, Device):
        judge.modes = judge.modes._replace(device=manager)
    elif not (isinstance(manager, External) and manager.path.startswith(_INERT)):
        judge.modes = unfollowed
