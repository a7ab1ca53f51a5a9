"""Scaled dot-product attention, and the multi-head layer around it."""

from __future__ import annotations

from typed_nn.rules.basics import least_rank, ranked, trailing
from typed_nn.rules.broadcasting import broadcast_shapes, stretch_into
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import common_device, require_dtype, same_dtype
from typed_nn.rules.torch.nn.layer_arguments import as_flag, as_size, at_least, wrong_rank
from typed_nn.rules.torch.nn.linear import features
from typed_nn.rules.torch.nn.weights import MaybeTensor, applied, factory, has_shape, same_size, share
from typed_nn.rules.values import Tensor, Unknown, undetermined
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.claims import all_of, eq
from typed_nn.shapes.dtypes import BOOL, FLOAT32, FLOATING
from typed_nn.shapes.sizes import Dim, unknown_size

_MASK = BOOL.union(FLOATING)


def scaled_dot_product(
    needs: Needs,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: MaybeTensor = None,
    enable_gqa: object = False,
) -> Tensor:
    for name, tensor in (("a query ", query), ("a key ", key), ("a value ", value)):
        if tensor.rank in (0, 1):
            raise wrong_rank(tensor, "[..., length, features]", role=name)
    query_batch, (queries, width) = trailing(query, 2)
    key_batch, (keys, key_width) = trailing(key, 2)
    value_batch, (values, outputs) = trailing(value, 2)
    same_size(needs, key_width, width, f"takes queries and keys of one width, but gets {query} and {key}")
    keys = same_size(needs, values, keys, f"takes one value for each key, but gets {key} and {value}")
    if (grouped := as_flag(enable_gqa)) is not False:
        key_batch = _in_groups(needs, query_batch, key_batch, grouped, "key heads")
        value_batch = _in_groups(needs, query_batch, value_batch, grouped, "value heads")

    def clash() -> Fault:
        return Fault(f"cannot broadcast the leading axes of query {query}, key {key} and value {value}")

    batch = broadcast_shapes(needs, [query_batch, key_batch], clash)
    dtype = same_dtype(needs, query, key, value)
    if isinstance(attn_mask, Tensor):
        allowed = _MASK if needs.autocast else BOOL.union(FLOAT32).union(dtype)
        require_dtype(needs, attn_mask, allowed, "a mask that is bool or of the query's dtype")
        stretch_into(needs, attn_mask, query.with_shape((*batch, queries, keys)), "attn_mask")
    shape = (*broadcast_shapes(needs, [batch, value_batch], clash), queries, outputs)
    return Tensor(shape, dtype, common_device(needs, query, key, value, attn_mask))


def multi_head(
    needs: Needs,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim: Dim,
    num_heads: Dim,
    kdim: Dim | None = None,
    vdim: Dim | None = None,
    batch_first: object = False,
    key_padding_mask: MaybeTensor = None,
    attn_mask: MaybeTensor = None,
    need_weights: object = True,
    average_attn_weights: object = True,
    is_causal: object = False,
    bias_k: MaybeTensor = None,
    add_zero_attn: object = False,
    out_proj_weight: MaybeTensor = None,
) -> tuple[Tensor, MaybeTensor]:
    """The attended values, and the attention weights if they are asked for."""
    rank = _shared_rank(query, key, value)
    leading = features(needs, query, embed_dim, "a query of ")
    features(needs, key, embed_dim if kdim is None else kdim, "a key of ")
    features(needs, value, embed_dim if vdim is None else vdim, "a value of ")
    for name, mask in (("key_padding_mask", key_padding_mask), ("attn_mask", attn_mask)):
        if isinstance(mask, Tensor):
            require_dtype(needs, mask, _MASK, f"a bool or floating {name}")
    if as_flag(is_causal) and attn_mask is None:
        raise Violation(Fault("needs the attn_mask that is_causal=True describes"))

    weighs, first = as_flag(need_weights), as_flag(batch_first)
    scores: Shape = (Axes(),)
    if rank == 2 or (rank == 3 and first is not None):
        leading = ranked(query, rank)[:-1]
        batch, queries, keys = _lengths(needs, query, key, value, rank, bool(first))
        reading = f"with batch_first={first}, the length of the key {key} is {show_size(keys)}"
        has_shape(needs, key_padding_mask, (*batch, keys), "key_padding_mask", reading)
        # On the causal hint alone, the kernel makes its own mask and never looks at this one.
        if as_flag(is_causal) is False or weighs or isinstance(key_padding_mask, Tensor):
            heads = num_heads * batch[0] if batch else num_heads
            _check_mask(needs, attn_mask, heads, queries, keys, reading)
        keys = _with_added_keys(keys, bias_k, add_zero_attn)
        if (averaged := as_flag(average_attn_weights)) is not None:
            scores = (*batch, queries, keys) if averaged else (*batch, num_heads, queries, keys)

    outputs = embed_dim
    if isinstance(out_proj_weight, Tensor) and out_proj_weight.rank == 2:
        outputs = ranked(out_proj_weight, 2)[0]
    for source in (key, value):
        applied(needs, (), source, out_proj_weight)
    common_device(needs, query, key_padding_mask, attn_mask)
    result = applied(needs, (*leading, outputs), query, out_proj_weight)
    if weighs is None:
        return result, undetermined("need_weights is not known")
    return result, result.with_shape(scores) if weighs else None


def multi_head_function(
    needs: Needs,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: Dim,
    num_heads: Dim,
    bias_k: MaybeTensor,
    add_zero_attn: object,
    out_proj_weight: MaybeTensor,
    key_padding_mask: MaybeTensor,
    need_weights: object,
    attn_mask: MaybeTensor,
    use_separate_proj_weight: object,
    static_k: MaybeTensor,
    average_attn_weights: object,
    is_causal: object,
) -> tuple[Tensor, MaybeTensor]:
    share(needs, embed_dim_to_check, num_heads, "embed_dim", "num_heads")
    packed = as_flag(use_separate_proj_weight) is False
    kdim, vdim = (None, None) if packed else (unknown_size(), unknown_size())
    if static_k is not None:
        key_padding_mask, attn_mask, is_causal, add_zero_attn = None, None, False, Unknown()
    masks = (key_padding_mask, attn_mask, need_weights, average_attn_weights, is_causal)
    layer = (embed_dim_to_check, num_heads, kdim, vdim, False)
    return multi_head(needs, query, key, value, *layer, *masks, bias_k, add_zero_attn, out_proj_weight)


def construct(
    needs: Needs,
    embed_dim: Dim,
    num_heads: Dim,
    kdim: object,
    vdim: object,
    bias: object,
    add_bias_kv: object,
    device: object = None,
    dtype: object = None,
) -> tuple[object, ...]:
    """A multi-head layer's `head_dim`, `kdim`, `vdim` and `_qkv_same_embed_dim`, then its own parameters
    in the order in which torch registers them."""
    at_least(needs, 1, "embed_dim", embed_dim)
    head_dim = share(needs, embed_dim, num_heads, "embed_dim", "num_heads")
    key_width, value_width = (_width(given, embed_dim) for given in (kdim, vdim))
    packed = needs.decide(all_of(eq(key_width, embed_dim), eq(value_width, embed_dim)))
    apart = None if packed is None else not packed
    make = factory(needs, device, dtype)
    return (
        head_dim,
        key_width,
        value_width,
        undetermined("kdim or vdim is not known") if packed is None else packed,
        make.optional((3 * embed_dim, embed_dim), packed),
        *(make.optional((embed_dim, width), apart) for width in (embed_dim, key_width, value_width)),
        make.optional((3 * embed_dim,), as_flag(bias)),
        *(make.optional((1, 1, embed_dim), as_flag(add_bias_kv)) for _ in "kv"),
    )


def residual(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    """A transformer block's result added to its input, whose shape it keeps."""
    stretch_into(needs, other, input, "a block's result")
    return input


def _width(given: object, embed_dim: Dim) -> Dim:
    if isinstance(given, Unknown):
        return unknown_size()  # It may be None, so it is no size of its own.
    return embed_dim if given is None else as_size(given, "kdim and vdim")


def _in_groups(needs: Needs, query_batch: Shape, batch: Shape, grouped: bool | None, name: str) -> Shape:
    """The leading axes of keys or values whose heads each serve a group of the query's."""
    if not batch or not query_batch:
        return batch
    heads, groups = query_batch[-1], batch[-1]
    if isinstance(groups, Axes):
        return batch
    if grouped and not isinstance(heads, Axes):
        share(needs, heads, groups, "query heads", name)
    return (*batch[:-1], 1 if grouped or heads != 1 else groups)


def _shared_rank(query: Tensor, key: Tensor, value: Tensor) -> int | None:
    if query.rank not in (None, 2, 3):
        raise wrong_rank(
            query, "a batch of sequences (3 axes)", "one sequence (2 axes)", role="as its query "
        )
    ranks = {tensor.rank for tensor in (query, key, value)} - {None}
    if len(ranks) > 1 or not ranks <= {2, 3}:
        gets = f"query {query}, key {key} and value {value}"
        raise Violation(Fault(f"takes inputs that all have 3 axes, or all 2, but gets {gets}"))
    return next(iter(ranks), 3 if least_rank(query.shape) == 3 else None)


def _lengths(
    needs: Needs, query: Tensor, key: Tensor, value: Tensor, rank: int, batch_first: bool
) -> tuple[tuple[Dim, ...], Dim, Dim]:
    """The batch axis if there is one, the number of queries and the number of keys."""
    along = 1 if rank == 3 and batch_first else 0
    queries, keys, values = (ranked(tensor, rank) for tensor in (query, key, value))
    length = same_size(
        needs, values[along], keys[along], f"takes one value for each key, but gets {key} and {value}"
    )
    if rank == 2:
        return (), queries[0], length
    batch = queries[1 - along]
    for name, tensor, sizes in (("key", key, keys), ("value", value, values)):
        text = (
            f"takes one batch size on axis {1 - along} (batch_first={batch_first}), "
            f"but gets query {query} and {name} {tensor}"
        )
        batch = same_size(needs, sizes[1 - along], batch, text)
    return (batch,), queries[along], length


def _check_mask(needs: Needs, mask: MaybeTensor, heads: Dim, queries: Dim, keys: Dim, reading: str) -> None:
    if isinstance(mask, Tensor):
        stacked = (heads,) if mask.rank == 3 else (Axes(),) if mask.rank is None else ()
        has_shape(needs, mask, (*stacked, queries, keys), "attn_mask", reading)


def _with_added_keys(keys: Dim, bias_k: MaybeTensor, add_zero_attn: object) -> Dim:
    zero = as_flag(add_zero_attn)
    if zero is None or isinstance(bias_k, Unknown):
        return unknown_size()
    added = int(zero) + (bias_k is not None)
    return keys + added if added else keys
