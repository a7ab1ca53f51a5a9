"""Borrowing torch's global generators, which are the only ones that layers draw from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import torch


@contextmanager
def seeded(seed: int, devices: Iterable[torch.device] = ()) -> Iterator[None]:
    """Seed the global generators of the CPU and of these devices, and put their states back afterwards."""
    with ExitStack() as restore:
        restore.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)
        for device in set(devices):
            if device.type not in ("cpu", "meta"):
                backend = torch.get_device_module(device)
                restore.callback(backend.set_rng_state, backend.get_rng_state(device), device)
                backend.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
        yield


@contextmanager
def drawing_from(generator: torch.Generator | None) -> Iterator[None]:
    """Let random numbers on the CPU come from this generator, and advance it."""
    if generator is None or generator is torch.default_generator:
        yield
    elif generator.device.type == "cpu":
        with seeded(0):
            torch.set_rng_state(generator.get_state())
            yield
            generator.set_state(torch.get_rng_state())
    else:
        with seeded(int(torch.randint(2**62, (), generator=generator, device=generator.device))):
            yield
