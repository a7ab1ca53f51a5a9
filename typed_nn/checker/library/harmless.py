"""Packages that are not followed, and are trusted to leave their arguments as they are."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.evaluator.registry import Effect
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Keywords, Value

registry.declare_effect(
    Effect.NONE,
    *("builtins.", "logging.", "warnings.", "os.", "sys.", "time.", "json.", "pickle.", "pprint.", "re."),
    *("inspect.", "typing.", "random.", "statistics.", "math.", "itertools.", "pathlib.", "collections."),
    *("yaml.", "numpy.", "scipy.", "pandas.", "sklearn.", "matplotlib.", "wandb."),
    *("loguru.", "rich.", "termcolor.", "tabulate.", "tensorboardX.", "mlflow.", "comet_ml.", "neptune."),
    "torchmetrics.",
    *(
        f"{package}.{part}"
        for package in ("lightning.pytorch", "pytorch_lightning")
        for part in ("loggers.", "callbacks.", "profilers.", "strategies.", "utilities.model_summary.")
    ),
)
registry.declare_effect(Effect.ANY, "collections.ChainMap")
registry.declare_effect(
    Effect.ANY, *(f"lightning.pytorch.callbacks.{name}" for name in ("Lambda", "Batch", "lambda", "batch"))
)


@hooks.external_call.register
def _shuffled(run: Run, path: str, args: Sequence[Value], kwargs: Keywords) -> None:
    """As a function of `random` or numpy, or as a method of one of their generators."""
    if path.endswith(".shuffle"):
        havoc.reachable(run, (*args, *kwargs.values()))
