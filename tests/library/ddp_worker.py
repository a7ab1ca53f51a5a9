"""One of two processes: saves its gradient alone and under DistributedDataParallel."""

import os
import socket
import sys
from pathlib import Path

import torch

from typed_nn import nn


def gradient(model, x):
    model.zero_grad()
    model(x).square().sum().backward()
    return torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


def main(rank, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = next(
        name for _, name in socket.if_nameindex() if name.startswith("lo")
    )
    store = (folder / "store").as_uri()
    torch.distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3)
    )
    x = torch.randn(2, 4, 1, 6, 6)[rank]
    alone = gradient(model, x)
    shared = gradient(nn.parallel.DistributedDataParallel(model), x)
    torch.save({"alone": alone, "shared": shared}, folder / f"{rank}.pt")
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
