import json

from _checker import (
    config_alias,
    fill_config,
    forget,
    hub_file,
    is_known,
    set_in_config,
    surely,
    unknown,
    unknown_size,
    write_file,
)

_LOADING = ("cache_dir", "force_download", "local_files_only", "token", "use_auth_token", "revision", "trust_remote_code", "proxies")

def _pretrained(name, file, options):
    """One of a model's files. A folder or a revision of its own may hold any other."""
    is_main = surely(not options.get("subfolder") and not options.get("gguf_file") and options.get("revision") in (None, "main"))
    return hub_file(name, file) if is_main else unknown("another version of a pretrained model")

class SubConfigSpec:
    def __init__(self, config_class, model_type=None, init_kwargs=None, optional=False):
        self.config_class, self.model_type, self.init_kwargs, self.optional = config_class, model_type, init_kwargs or {}, optional
    def _build(self, given):
        if isinstance(given, PreTrainedConfig) or (given is None and self.optional):
            return given
        if not surely(issubclass(self.config_class, PreTrainedConfig)):
            return unknown("a config that is chosen by name")
        return self.config_class(**(self.init_kwargs if given is None else given))

class PreTrainedConfig:
    model_type = ""
    base_config_key = ""
    attribute_map = None
    sub_configs_defaults = None
    default_theta = 10000.0
    default_rope_type = "default"
    is_heterogeneous = False
    name_or_path = unknown("the name of a model")
    _name_or_path = name_or_path
    _attn_implementation = None
    _experts_implementation = None
    _is_vague = False
    _label_count = 2
    architectures: list = None
    output_hidden_states: bool = False
    output_attentions: bool = False
    return_dict: bool = True
    dtype: object = None
    chunk_size_feed_forward: int = 0
    is_encoder_decoder: bool = False
    problem_type: str = None
    __getattr__ = config_alias
    __setattr__ = set_in_config

    def __init__(self, **kwargs):
        others = fill_config(self, kwargs)
        if is_known(others):
            self.__post_init__(**others)
    def __post_init__(self, num_labels=None, id2label=None, attn_implementation=None, torch_dtype=None, **kwargs):
        for key, spec in (self.sub_configs_defaults or {}).items():
            spec = spec if isinstance(spec, SubConfigSpec) else SubConfigSpec(spec)
            setattr(self, key, unknown("a backbone") if key == "backbone_config" else spec._build(getattr(self, key)))
        if num_labels is not None:
            self.num_labels = num_labels
        if id2label is not None:
            self.id2label = id2label
        self._attn_implementation, self.dtype = attn_implementation, self.dtype or torch_dtype
        if hasattr(self, "rope_parameters"):
            kwargs = self.convert_rope_params_to_dict(**kwargs)
        self.update(kwargs)
        if kwargs.get("per_layer_config") is not None:
            forget(self)
    # Only the number of labels is kept.
    @property
    def num_labels(self):
        return self._label_count
    @num_labels.setter
    def num_labels(self, count):
        self._label_count = 2 if count is None else count
    @property
    def id2label(self):
        return unknown("the names of the labels")
    @id2label.setter
    def id2label(self, names):
        if names is not None:
            self._label_count = len(names)
    @property
    def label2id(self):
        return unknown("the names of the labels")
    @property
    def use_return_dict(self):
        return self.return_dict
    @property
    def torch_dtype(self):
        return unknown("the dtype of a checkpoint")
    def convert_rope_params_to_dict(self, rope_scaling=None, **kwargs):
        self.rope_parameters = rope_scaling or self.rope_parameters or {}
        self.update({name: kwargs.pop(name) for name in ("rope_theta", "partial_rotary_factor") if name in kwargs})
        self.standardize_rope_params()
        return kwargs
    def standardize_rope_params(self):
        given = self.rope_parameters = self.rope_parameters or {}
        for rope in [one for one in given.values() if isinstance(one, dict)] or [given]:
            rope.setdefault("rope_type", rope.get("type", self.default_rope_type))
            rope.setdefault("rope_theta", getattr(self, "rope_theta", self.default_theta))
            if rope["rope_type"] != "default":
                rope.setdefault("original_max_position_embeddings", unknown_size())
            if getattr(self, "partial_rotary_factor", None) is not None:
                rope.setdefault("partial_rotary_factor", self.partial_rotary_factor)
    def validate_rope(self, *args, **kwargs) -> None: ...
    def get_text_config(self, decoder=None, encoder=None):
        if decoder != encoder and self.is_encoder_decoder:
            return unknown("one side of a config")
        for name in ("text_encoder", "decoder", "generator", "text_config"):
            if surely(getattr(self, name, None) is not None):
                return getattr(self, name)
        return self
    def update(self, config_dict):
        for key, value in config_dict.items():
            setattr(self, key, value)
    def update_from_string(self, update_str):
        forget(self)
    def to_dict(self):
        return unknown("the entries of a config")
    def save_pretrained(self, save_directory, *args, **kwargs):
        write_file(save_directory)
    @classmethod
    def from_json_file(cls, json_file):
        with open(json_file) as file:
            return cls(**json.load(file))
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path, **kwargs):
        stored = _pretrained(pretrained_model_name_or_path, "config.json", kwargs)
        # A class may be given the file of another kind of model, and then picks a part of it.
        fits = is_known(stored) and surely(stored.get("model_type") == cls.model_type)
        return cls.from_dict(stored if fits else unknown("the config of a model that is not known"), **kwargs)
    @classmethod
    def from_dict(cls, config_dict, return_unused_kwargs=False, **kwargs):
        if is_known(config_dict):
            config = cls(**config_dict)
        else:
            config = object.__new__(cls)
            PreTrainedConfig.__init__(config, **config_dict)
            config._is_vague, config.return_dict, config.problem_type = True, True, None
        unused = config._override(kwargs)
        return (config, unused) if return_unused_kwargs else config
    def _override(self, kwargs):
        unused = {}
        for key, value in kwargs.items():
            if key == "attn_implementation":
                self._attn_implementation = value
            elif key in _LOADING:
                pass
            elif key not in ("id2label", "label2id") and surely(not hasattr(self, key)):
                unused[key] = value
            else:
                setattr(self, key, unknown("a part of a config") if key.endswith("_config") and isinstance(value, dict) else value)
        return unused

PretrainedConfig = PreTrainedConfig
