import copy

from _checker import (
    config_class_of,
    forget,
    is_constant,
    is_installed_class,
    is_known,
    surely,
    unknown,
    write_file,
)
from torch import nn

from ._losses import loss_of
from ._outline import outline
from .generation import GenerationMixin

def _attend(module, query, key, value, *args, **kwargs):
    """Keys and values may have fewer heads than the query."""
    weights = query @ key[:, :1].transpose(-1, -2)
    return (weights @ value[:, :1]).transpose(1, 2).contiguous(), weights

class _AttentionFunctions:
    def __getitem__(self, name):
        return _attend
    def get_interface(self, name, default=None):
        return _attend
    get = get_interface

ALL_ATTENTION_FUNCTIONS = _AttentionFunctions()

def slice_logits_to_keep(hidden_states, logits_to_keep):
    return hidden_states[:, -logits_to_keep:] if isinstance(logits_to_keep, int) else unknown("the logits that are kept")

_OF_LOADER = ("ignore_mismatched_sizes", "use_safetensors", "low_cpu_mem_usage", "weights_only", "device_map", "max_memory", "offload_folder", "state_dict", "from_tf", "from_flax", "variant", "quantization_config", "load_in_8bit", "load_in_4bit", "dtype", "torch_dtype", "output_loading_info", "subfolder", "tp_plan")
_HEADS = ("ForSequenceClassification", "ForTokenClassification", "ForImageClassification", "ForCausalLM", "ForMaskedLM")

def _split(kwargs):
    """The keywords that are for the config or the model, and not for the loader."""
    return {key: value for key, value in kwargs.items() if key not in _OF_LOADER}

def _as_loaded(model, config, options):
    dtype = options.get("dtype") or options.get("torch_dtype")
    is_quantized = any(options.get(key) for key in ("quantization_config", "load_in_8bit", "load_in_4bit"))
    if is_quantized or not surely(dtype is None and config.dtype == "float32"):
        model.to(dtype=unknown() if is_quantized or dtype is None or isinstance(dtype, str) else dtype)
    if is_quantized or options.get("device_map") is not None:
        # Hooks then move the inputs, too.
        model.to(device=unknown())
    model.eval()
    return (model, unknown("what was loaded")) if options.get("output_loading_info") else model

def _resized(layer, count):
    weight = layer.weight
    if isinstance(layer, nn.Embedding):
        layer.weight, layer.num_embeddings = nn.Parameter(weight.new_empty(count, weight.shape[1])), count
        return layer
    return nn.Linear(weight.shape[1], count, bias=layer.bias is not None, device=weight.device, dtype=weight.dtype)

class PreTrainedModel(nn.Module):
    base_model_prefix = ""
    main_input_name = "input_ids"
    _input_embed_layer = "embed_tokens"
    _tied_weights_keys = None
    _can_record_outputs = None
    _supports_sdpa = False

    def __new__(cls, config=None, *args, **kwargs):
        """Following the library's code with every setting unknown would take long, and show nothing."""
        if not is_installed_class(cls) or not surely(getattr(config, "_is_vague", False) is True):
            return object.__new__(cls)
        heads = [head for head in _HEADS if cls.__name__.endswith(head)]
        is_plain = surely(cls.__name__.lower() == cls.base_model_prefix + "model")
        return outline(_AnyModel, heads[0] if heads else "Model" if is_plain else None, config)
    def __init__(self, config, *inputs, **kwargs):
        self.config = config
        if surely(config._attn_implementation is None):
            config._attn_implementation = "sdpa" if self._supports_sdpa and not config.output_attentions else "eager"
    @classmethod
    def _from_config(cls, config, dtype=None, torch_dtype=None, attn_implementation=None, **kwargs):
        model = cls(config, **kwargs)
        return model if surely((dtype or torch_dtype or config.dtype) in (None, "float32")) else model.to(dtype=unknown())
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path, *model_args, config=None, **kwargs):
        if not is_constant(len(kwargs)):
            return unknown("a model that is loaded with unknown keywords")
        others = _split(kwargs)
        if config is None or surely(isinstance(config, str)):
            loaded = config_class_of(cls).from_pretrained(config or pretrained_model_name_or_path, subfolder=kwargs.get("subfolder"), return_unused_kwargs=True, **others)
            if not is_known(loaded):
                return unknown("a model whose config is not known")
            config, others = loaded[0], _split(loaded[1])
        else:
            config = copy.deepcopy(config)
            others = config._override(others) if is_known(config) else {}
        return _as_loaded(cls(config, *model_args, **others), config, kwargs)
    def save_pretrained(self, save_directory, *args, **kwargs):
        write_file(save_directory)
    def post_init(self):
        self.tie_weights()
    init_weights = post_init
    def tie_weights(self, *args, **kwargs):
        tied = self._tied_weights_keys
        if not tied or not getattr(self.config, "tie_word_embeddings", False):
            return
        if not isinstance(tied, dict) or not surely(all(not any(sign in key + tied[key] for sign in "*+?([\\") and key.rpartition(".")[2] in ("weight", "bias") for key in tied)):
            self._shared = unknown("weights that are tied by a pattern")
            return
        for target, source in tied.items():
            self.set_submodule(target, self.get_parameter(source))
    @property
    def base_model(self):
        return getattr(self, self.base_model_prefix, self)
    @property
    def device(self):
        return next(self.parameters()).device
    @property
    def dtype(self):
        return next(self.parameters()).dtype
    @property
    def loss_function(self):
        return loss_of(type(self).__name__)
    def _holder_of_embeddings(self):
        for holder in (self, getattr(self, "embeddings", None), getattr(self, "model", None)):
            if holder is not None and hasattr(holder, self._input_embed_layer):
                return holder
        return None
    def get_input_embeddings(self):
        holder = self._holder_of_embeddings()
        if holder is not None:
            return getattr(holder, self._input_embed_layer)
        return unknown("a model's embeddings") if self.base_model is self else self.base_model.get_input_embeddings()
    def set_input_embeddings(self, value):
        holder = self._holder_of_embeddings()
        if holder is not None:
            setattr(holder, self._input_embed_layer, value)
        elif self.base_model is self:
            forget(self)
        else:
            self.base_model.set_input_embeddings(value)
    def get_output_embeddings(self):
        return getattr(self, "lm_head", None)
    def set_output_embeddings(self, new_embeddings):
        self.lm_head = new_embeddings
    def resize_token_embeddings(self, new_num_tokens=None, pad_to_multiple_of=None, mean_resizing=True):
        embeddings = self.get_input_embeddings()
        count = embeddings.weight.shape[0] if new_num_tokens is None else new_num_tokens
        if pad_to_multiple_of is not None:
            count = (count + pad_to_multiple_of - 1) // pad_to_multiple_of * pad_to_multiple_of
        self.config.get_text_config().vocab_size = self.vocab_size = count
        if is_known(embeddings):
            self.set_input_embeddings(_resized(embeddings, count))
            if self.get_output_embeddings() is not None:
                self.set_output_embeddings(_resized(self.get_output_embeddings(), count))
            self.tie_weights()
        return embeddings
    def get_encoder(self, modality=None):
        owner = self if hasattr(self, "encoder") else self.base_model
        return owner.encoder if modality is None and hasattr(owner, "encoder") else unknown("a model's encoder")
    def get_decoder(self):
        owner = self if hasattr(self, "decoder") else self.base_model
        return owner.decoder if hasattr(owner, "decoder") else unknown("a model's decoder")
    def resize_position_embeddings(self, *args, **kwargs):
        forget(self)
    prune_heads = resize_position_embeddings
    def set_attn_implementation(self, attn_implementation, **kwargs):
        self.config._attn_implementation = attn_implementation
    def warn_if_padding_and_no_attention_mask(self, *args, **kwargs) -> None: ...
    gradient_checkpointing_enable = warn_if_padding_and_no_attention_mask
    gradient_checkpointing_disable = warn_if_padding_and_no_attention_mask
    enable_input_require_grads = warn_if_padding_and_no_attention_mask
    _init_weights = warn_if_padding_and_no_attention_mask

class _AnyModel(PreTrainedModel, GenerationMixin, unknown()): ...
