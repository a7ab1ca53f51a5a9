from typed_nn import rules

def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | Unknown | None = None,
    size_average: Any = None,
    ignore_index: Any = -100,
    reduce: Any = None,
    reduction: Any = "mean",
    label_smoothing: Any = 0.0,
) -> rules.torch.nn.class_losses.cross_entropy: ...
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | Unknown | None = None,
    size_average: Any = None,
    ignore_index: Any = -100,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.class_losses.nll: ...
def linear_cross_entropy(
    input: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    *,
    linear_bias: Tensor | Unknown | None = None,
    weight: Tensor | Unknown | None = None,
    reduction: Any = "mean",
    ignore_index: Any = None,
    label_smoothing: Any = 0.0,
    options: Any = None,
) -> rules.torch.nn.class_losses.linear_cross_entropy: ...
def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: Any = 1,
    margin: Any = 1.0,
    weight: Tensor | Unknown | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.class_losses.multi_margin: ...
def multilabel_margin_loss(
    input: Tensor, target: Tensor, size_average: Any = None, reduce: Any = None, reduction: Any = "mean"
) -> rules.torch.nn.class_losses.multilabel_margin: ...
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Any,
    target_lengths: Any,
    blank: Any = 0,
    reduction: Any = "mean",
    zero_infinity: Any = False,
) -> rules.torch.nn.class_losses.ctc: ...
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
    weight: Tensor | Unknown | None = None,
) -> rules.torch.nn.losses.regression: ...
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
    weight: Tensor | Unknown | None = None,
) -> rules.torch.nn.losses.regression: ...
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
    beta: Any = 1.0,
) -> rules.torch.nn.losses.regression: ...
def huber_loss(
    input: Tensor,
    target: Tensor,
    reduction: Any = "mean",
    delta: Any = 1.0,
    weight: Tensor | Unknown | None = None,
) -> rules.torch.nn.losses.regression(promotes=False): ...
def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: Any = True,
    full: Any = False,
    size_average: Any = None,
    eps: Any = 1e-8,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.regression: ...
def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: Any = 1.0,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.regression(promotes=False): ...
def gaussian_nll_loss(
    input: Tensor, target: Tensor, var: Any, full: Any = False, eps: Any = 1e-6, reduction: Any = "mean"
) -> rules.torch.nn.losses.gaussian_nll: ...
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
    log_target: Any = False,
) -> rules.torch.nn.losses.divergence: ...
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | Unknown | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.binary_cross_entropy: ...
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | Unknown | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
    pos_weight: Tensor | Unknown | None = None,
) -> rules.torch.nn.losses.binary_cross_entropy(logits=True): ...
def soft_margin_loss(
    input: Tensor, target: Tensor, size_average: Any = None, reduce: Any = None, reduction: Any = "mean"
) -> rules.torch.nn.losses.soft_margin: ...
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | Unknown | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.multilabel_soft_margin: ...
def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: Any = 0,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.margin_ranking: ...
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: Any = 0,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.cosine_embedding: ...
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: Any = 1.0,
    p: Any = 2,
    eps: Any = 1e-6,
    swap: Any = False,
    size_average: Any = None,
    reduce: Any = None,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.triplet_margin: ...
def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Any = None,
    margin: Any = 1.0,
    swap: Any = False,
    reduction: Any = "mean",
) -> rules.torch.nn.losses.triplet_margin: ...
