from torch.nn import functional as F
from torch.nn._module import Module

from typed_nn import rules

def _construct_embedding(
    num_embeddings: Any,
    embedding_dim: Any,
    padding_idx: Any,
    given: Tensor | Unknown | None,
    device: Device | None,
    dtype: DType | None,
) -> rules.torch.nn.embedding.construct: ...

class _Table(Module):
    def reset_parameters(self) -> None: ...
    @classmethod
    def _filled(cls, embeddings, **options):
        rows, width = embeddings.shape
        return cls(rows, width, _weight=embeddings, **options)

class Embedding(_Table):
    def __init__(
        self,
        num_embeddings,
        embedding_dim,
        padding_idx=None,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        sparse=False,
        _weight=None,
        _freeze=False,
        device=None,
        dtype=None,
    ):
        self.max_norm = max_norm
        self.norm_type = norm_type
        self.scale_grad_by_freq = scale_grad_by_freq
        self.sparse = sparse
        self.num_embeddings, self.embedding_dim, self.padding_idx, self.weight = _construct_embedding(
            num_embeddings, embedding_dim, padding_idx, _weight, device, dtype
        )
        if _weight is None:
            self.reset_parameters()
    def forward(self, input):
        return F.embedding(input, self.weight, self.padding_idx)
    @classmethod
    def from_pretrained(
        cls,
        embeddings,
        freeze=True,
        padding_idx=None,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        sparse=False,
    ):
        return cls._filled(
            embeddings,
            padding_idx=padding_idx,
            max_norm=max_norm,
            norm_type=norm_type,
            scale_grad_by_freq=scale_grad_by_freq,
            sparse=sparse,
        )

class EmbeddingBag(_Table):
    def __init__(
        self,
        num_embeddings,
        embedding_dim,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        mode="mean",
        sparse=False,
        _weight=None,
        include_last_offset=False,
        padding_idx=None,
        device=None,
        dtype=None,
    ):
        self.max_norm = max_norm
        self.norm_type = norm_type
        self.scale_grad_by_freq = scale_grad_by_freq
        self.mode = mode
        self.sparse = sparse
        self.include_last_offset = include_last_offset
        self.num_embeddings, self.embedding_dim, self.padding_idx, self.weight = _construct_embedding(
            num_embeddings, embedding_dim, padding_idx, _weight, device, dtype
        )
        if _weight is None:
            self.reset_parameters()
    def forward(self, input, offsets=None, per_sample_weights=None):
        return F.embedding_bag(
            input,
            self.weight,
            offsets,
            mode=self.mode,
            per_sample_weights=per_sample_weights,
            include_last_offset=self.include_last_offset,
            padding_idx=self.padding_idx,
        )
    @classmethod
    def from_pretrained(
        cls,
        embeddings,
        freeze=True,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        mode="mean",
        sparse=False,
        include_last_offset=False,
        padding_idx=None,
    ):
        return cls._filled(
            embeddings,
            max_norm=max_norm,
            norm_type=norm_type,
            scale_grad_by_freq=scale_grad_by_freq,
            mode=mode,
            sparse=sparse,
            include_last_offset=include_last_offset,
            padding_idx=padding_idx,
        )
