from typed_nn import rules

def batch_norm(
    input: Tensor,
    running_mean: Tensor | Unknown | None,
    running_var: Tensor | Unknown | None,
    weight: Tensor | Unknown | None = None,
    bias: Tensor | Unknown | None = None,
    training: Any = False,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> rules.torch.nn.norms.batch_norm: ...
def instance_norm(
    input: Tensor,
    running_mean: Tensor | Unknown | None = None,
    running_var: Tensor | Unknown | None = None,
    weight: Tensor | Unknown | None = None,
    bias: Tensor | Unknown | None = None,
    use_input_stats: Any = True,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> rules.torch.nn.norms.instance_norm: ...
def group_norm(
    input: Tensor,
    num_groups: Size,
    weight: Tensor | Unknown | None = None,
    bias: Tensor | Unknown | None = None,
    eps: Any = 1e-5,
) -> rules.torch.nn.norms.group_norm: ...
def layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | Unknown | None = None,
    bias: Tensor | Unknown | None = None,
    eps: Any = 1e-5,
) -> rules.torch.nn.norms.layer_norm: ...
def rms_norm(
    input: Tensor, normalized_shape: Any, weight: Tensor | Unknown | None = None, eps: Any = None
) -> rules.torch.nn.norms.rms_norm: ...
def local_response_norm(
    input: Tensor, size: Any, alpha: Any = 1e-4, beta: Any = 0.75, k: Any = 1.0
) -> rules.torch.nn.norms.local_response_norm: ...
def normalize(input: Tensor, p: Any = 2.0, dim: Any = 1, eps: Any = 1e-12) -> rules.torch.nn.norms.normalize: ...
