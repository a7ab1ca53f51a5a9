"""The mypy plugin. It is installed as `typed_nn.mypy_plugin`, so its own imports are relative."""
