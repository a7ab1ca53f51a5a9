"""A small training run. As a script, it loads the file that it is given, takes ten steps, and saves again."""

import sys

import torch

from typed_nn import nn, params


def adam(model):
    return torch.optim.Adam(model.parameters(), 0.01)


def cosine(optimizer):
    return torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 15)


def start(seed, optimizer=adam, scheduler=cosine):
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.2), nn.Linear(8, 1))
    optimizer = optimizer(model)
    return {
        "scheduler": scheduler(optimizer),
        "optimizer": optimizer,
        "model": model,
        "step": 0,
        "losses": [],
        "random": torch.get_rng_state(),
    }


def train(state, steps):
    model, optimizer, scheduler = state["model"], state["optimizer"], state["scheduler"]

    def loss():
        optimizer.zero_grad()
        x = torch.randn(16, 4)
        value = (model(x) - x.prod(1, keepdim=True)).square().mean()
        value.backward()
        return value

    torch.set_rng_state(state["random"])
    for _ in range(steps):
        state["losses"].append(optimizer.step(loss).item())
        on_plateau = isinstance(scheduler, torch.optim.lr_scheduler.ReduceLROnPlateau)
        scheduler.step(*state["losses"][-1:] if on_plateau else ())
        state["step"] += 1
    state["random"] = torch.get_rng_state()
    return state


if __name__ == "__main__":
    torch.set_num_threads(int(sys.argv[2]))
    params.save(train(params.load(start(seed=1), sys.argv[1]), 10), sys.argv[1])
