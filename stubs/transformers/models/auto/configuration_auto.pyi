import transformers
from _checker import is_known, unknown

from ...configuration_utils import PreTrainedConfig, _pretrained

def _class_named(table, model_type):
    """The installed class that one of the library's tables has for a kind of model."""
    name = table.get(model_type) if isinstance(model_type, str) and is_known(table) else None
    return getattr(transformers, name) if isinstance(name, str) else unknown(f"the class of the model type `{model_type}`")

class AutoConfig(unknown()):
    @classmethod
    def for_model(cls, model_type, **kwargs):
        return _config_class(model_type)(**kwargs)
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path, return_unused_kwargs=False, **kwargs):
        stored = _pretrained(pretrained_model_name_or_path, "config.json", kwargs)
        if not is_known(stored) or "auto_map" in stored:
            stored = stored if not is_known(stored) else unknown("a model that brings its own code")
            return PreTrainedConfig.from_dict(stored, return_unused_kwargs, **kwargs)
        found = _config_class(stored.get("model_type"))
        if is_known(found):
            return found.from_dict(stored, return_unused_kwargs, **kwargs)
        config = PreTrainedConfig.from_dict(unknown("an entry that the config's class gives"))
        config.update({"num_labels": 2, **stored})
        unused = config._override(kwargs)
        return (config, unused) if return_unused_kwargs else config
    @staticmethod
    def register(*args, **kwargs) -> None: ...

def _config_class(model_type):
    return _class_named(transformers.models.auto.auto_mappings.CONFIG_MAPPING_NAMES, model_type)
