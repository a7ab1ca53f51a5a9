"""Packages that are not followed, and are trusted to leave their arguments as they are."""

from __future__ import annotations

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.registry import Effect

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
registry.declare_effect(Effect.ANY, "collections.ChainMap", "random.shuffle", "numpy.random.shuffle")
registry.declare_effect(
    Effect.ANY, *(f"lightning.pytorch.callbacks.{name}" for name in ("Lambda", "Batch", "lambda", "batch"))
)
