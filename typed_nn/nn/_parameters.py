"""The layers' type parameters. Each defaults to `Any`, so that a type may leave it out."""

from typing import Any

from typing_extensions import TypeVar

In = TypeVar("In", default=Any)
Out = TypeVar("Out", default=Any)
Hidden = TypeVar("Hidden", default=Any)
Channels = TypeVar("Channels", default=Any)
Size = TypeVar("Size", default=Any)
Scale = TypeVar("Scale", default=Any)
Kernel = TypeVar("Kernel", default=Any)
Stride = TypeVar("Stride", default=Any)
Padding = TypeVar("Padding", default=Any)
OutputPadding = TypeVar("OutputPadding", default=Any)
Dilation = TypeVar("Dilation", default=Any)
Groups = TypeVar("Groups", default=Any)
Heads = TypeVar("Heads", default=Any)
Depth = TypeVar("Depth", default=Any)
