"""What the stubs of torchvision cannot say."""

from __future__ import annotations

from collections.abc import Hashable

from typed_nn.checker import limits
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import disk
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import all_are
from typed_nn.checker.values.objects import MISSING, OPEN, Instance, Value
from typed_nn.checker.values.tuples import as_items, is_tuple
from typed_nn.checker.values.unknowns import reason_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Tensor, Unknown

_SIDES = ("sides",)


@native("_checker.with_sides")
def _with_sides(run: Run, image: Value, sides: Value) -> Value:
    """An image that may be PIL's or a tensor. Its sides count once `ToTensor` tells which."""
    known: dict[Hashable, Value] = {_SIDES: sides}
    return Unknown(reason_of(image, run.reason(Cause.NOT_FOLLOWED, "an image of unknown kind")), known=known)


@native("_checker.noted_sides")
def _noted_sides(run: Run, image: Value) -> Value:
    sides = run.versions.known_part(image, _SIDES) if isinstance(image, Unknown) else MISSING
    return None if sides is MISSING else sides


class _Kinds(dict[Tensor, str]):
    """Which tensors are an "image" or a "mask" of `tv_tensors`. One that is absent may still be either."""


@native("_checker.marked")
def _marked(run: Run, tensor: Value, kind: Value) -> Value:
    if isinstance(tensor, Tensor) and isinstance(kind, str):
        run.state(_Kinds)[tensor] = kind
    return tensor


@native("_checker.mark_of")
def _mark_of(run: Run, tensor: Value) -> Value:
    return run.state(_Kinds).get(tensor) if isinstance(tensor, Tensor) else None


def _count_files(run: Run, folder: str, endings: tuple[str, ...], depth: int = 0) -> int | None:
    entries = disk.listing(run, folder) if depth < limits.FOLDER_DEPTH else None
    if entries is None:
        return None
    total = 0
    for entry in entries:
        is_item = int(entry.name.lower().endswith(endings))
        count = _count_files(run, entry.path, endings, depth + 1) if entry.is_dir() else is_item
        if count is None:
            return None
        total += count
    return total


@native("_checker.class_folders")
def _class_folders(run: Run, root: Value, endings: Value = None) -> Value:
    """The names of a folder's folders, and how many files with these endings they hold. None if unknown."""
    path = disk.locate(run, root)
    folders = [entry for entry in (disk.listing(run, path) if path else None) or () if entry.is_dir()]
    if not folders:
        return None, None
    wanted = as_items(endings) if is_tuple(endings) else (endings,)
    counts = [_count_files(run, one.path, tuple(wanted)) for one in folders] if all_are(wanted, str) else [0]
    names = run.new_list(tuple([one.name for one in folders]))
    return names, sum(filter(None, counts)) if all(counts) else None


@native("_checker.replaces")
def _replaces(run: Run, instance: Value, names: Value) -> bool:
    """Whether the user's code may have defined or set one of these attributes."""
    if not isinstance(instance, Instance) or not is_tuple(names) or OPEN in instance.store:
        return True
    owners = (instance, *(cls for cls in instance.cls.mro if not cls.module.stub))
    return any(name in owner.store for owner in owners for name in as_items(names))
