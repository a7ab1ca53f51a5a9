"""Runs a repository's command under real torch, in a forked process, and tells what happened."""

from __future__ import annotations

import multiprocessing
import os
import random
import runpy
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import torch
from offline import TrainedEnough

DRIVER = "py:"


@dataclass
class Outcome:
    """What a trial did. Paths start at the repository's root."""

    error: str = ""
    lines_run: set[tuple[str, int]] = field(default_factory=set)
    files_opened: set[str] = field(default_factory=set)
    digest: float = 0.0


def trial(root: Path, command: str, seconds: int, *, trace: bool = False, digest: bool = False) -> Outcome:
    """`trace` records the lines and the files, and `digest` sums up what the layers give."""
    reader, writer = multiprocessing.Pipe(duplex=False)

    def in_child() -> None:
        outcome = Outcome()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        if digest:
            record_outputs(outcome)
        if trace:
            record_lines_and_files(outcome, root)
        outcome.error = error_of(root, command)
        sys.settrace(None)
        writer.send(outcome)

    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    writer.close()
    result = Outcome("timed out or died")
    with reader, suppress(EOFError):
        if reader.poll(seconds):
            result = reader.recv()
    child.kill()
    child.join()
    return result


def error_of(root: Path, command: str) -> str:
    for seed in (torch.manual_seed, np.random.seed, random.seed):
        seed(0)
    sys.dont_write_bytecode = True  # Stale bytecode could hide an edit that keeps a file's length.
    os.chdir(root)
    sys.path.insert(0, str(root))
    try:
        if command.startswith(DRIVER):
            with torch.no_grad():
                exec(command.removeprefix(DRIVER), {"torch": torch})
        else:
            sys.argv = shlex.split(command)
            script = root / sys.argv[0]
            os.chdir(script.parent)
            sys.path.insert(0, str(script.parent))
            runpy.run_path(str(script), run_name="__main__")
    except TrainedEnough:
        pass
    except BaseException as error:
        return f"{type(error).__name__}: {' '.join(str(error).split())}"[:200]
    return ""


def record_lines_and_files(outcome: Outcome, root: Path) -> None:
    prefix = f"{root}{os.sep}"

    def on_line(frame: FrameType, *_: object) -> Any:
        if not frame.f_code.co_filename.startswith(prefix):
            return None
        outcome.lines_run.add((frame.f_code.co_filename.removeprefix(prefix), frame.f_lineno))
        return on_line

    def on_event(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open" and (path := os.path.abspath(str(arguments[0]))).startswith(prefix):
            outcome.files_opened.add(path.removeprefix(prefix))

    sys.addaudithook(on_event)
    sys.settrace(on_line)


def record_outputs(outcome: Outcome) -> None:
    def on_output(_layer: object, _inputs: object, output: object) -> None:
        if isinstance(output, torch.Tensor) and output.is_floating_point():
            elements = output.detach().flatten().double().nan_to_num()
            # Each position has its own weight, so another order of the elements gives another sum.
            outcome.digest += float(elements @ torch.arange(len(elements)).double().sin())

    torch.nn.modules.module.register_module_forward_hook(on_output)
