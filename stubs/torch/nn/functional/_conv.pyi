from typed_nn import rules

def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: Size = 1,
) -> rules.torch.nn.conv.convolve(rank=1): ...
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: Size = 1,
) -> rules.torch.nn.conv.convolve(rank=2): ...
def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: Size = 1,
) -> rules.torch.nn.conv.convolve(rank=3): ...
def conv_transpose1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: Size = 1,
    dilation: Any = 1,
) -> rules.torch.nn.conv.convolve_transposed(rank=1): ...
def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: Size = 1,
    dilation: Any = 1,
) -> rules.torch.nn.conv.convolve_transposed(rank=2): ...
def conv_transpose3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: Size = 1,
    dilation: Any = 1,
) -> rules.torch.nn.conv.convolve_transposed(rank=3): ...
def conv_tbc(input: Tensor, weight: Tensor, bias: Tensor, pad: Size = 0) -> rules.torch.nn.conv.time_major: ...
def unfold(
    input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> rules.torch.nn.patches.unfold: ...
def fold(
    input: Tensor, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> rules.torch.nn.patches.fold: ...
def pad(input: Tensor, pad: Any, mode: Any = "constant", value: Any = None) -> rules.torch.nn.padding.pad: ...
