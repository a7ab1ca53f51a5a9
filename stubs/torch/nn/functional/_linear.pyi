from typed_nn import rules

def linear(input: Tensor, weight: Tensor, bias: Tensor | Unknown | None = None) -> rules.torch.nn.linear.linear: ...
def bilinear(
    input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | Unknown | None = None
) -> rules.torch.nn.linear.bilinear: ...
def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: Any = None,
    max_norm: Any = None,
    norm_type: Any = 2.0,
    scale_grad_by_freq: Any = False,
    sparse: Any = False,
) -> rules.torch.nn.embedding.lookup: ...
def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | Unknown | None = None,
    max_norm: Any = None,
    norm_type: Any = 2,
    scale_grad_by_freq: Any = False,
    mode: Any = "mean",
    sparse: Any = False,
    per_sample_weights: Tensor | Unknown | None = None,
    include_last_offset: Any = False,
    padding_idx: Any = None,
) -> rules.torch.nn.embedding.bag: ...
def one_hot(tensor: Tensor, num_classes: Size = -1) -> rules.torch.nn.embedding.one_hot: ...
def pairwise_distance(
    x1: Tensor, x2: Tensor, p: Any = 2.0, eps: Any = 1e-6, keepdim: bool = False
) -> rules.torch.distances.pairwise_distance: ...
def cosine_similarity(
    x1: Tensor, x2: Tensor, dim: int = 1, eps: Any = 1e-8
) -> rules.torch.distances.cosine_similarity: ...
def pdist(input: Tensor, p: Any = 2) -> rules.torch.products.pdist: ...
