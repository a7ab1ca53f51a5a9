import copy

import transformers
from _checker import is_constant, is_installed_class, is_known, surely, unknown

from ..._outline import outline
from ...modeling_utils import _AnyModel, _as_loaded, _split
from .configuration_auto import AutoConfig, _class_named

def _LazyAutoMapping(*tables):
    return unknown("a table of model classes")

def auto_class_update(cls, *args, **kwargs):
    return cls

class _BaseAutoModelClass(unknown()):
    """It also stands in for classes that are not installed, so its base is open."""

    _head, _table = None, None
    @classmethod
    def _class_for(cls, config):
        if cls._table is None or not surely(config._is_vague is False) or not is_installed_class(type(config)):
            return unknown("a model that is not known")
        return _class_named(getattr(transformers.models.auto.modeling_auto, cls._table), config.model_type)
    @classmethod
    def _outline(cls, config):
        """A config of the user's own may be registered with any model."""
        is_plain = not is_known(config) or is_installed_class(type(config))
        return outline(_AnyModel, cls._head if is_plain else None, config)
    @classmethod
    def from_config(cls, config, trust_remote_code=None, **kwargs):
        found = cls._class_for(config)
        return found._from_config(config, **kwargs) if is_known(found) else cls._outline(config).to(dtype=unknown())
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path, *model_args, config=None, **kwargs):
        if not is_constant(len(kwargs)):
            return unknown("a model that is loaded with unknown keywords")
        others = _split(kwargs)
        if config is None or surely(isinstance(config, str)):
            config, others = AutoConfig.from_pretrained(config or pretrained_model_name_or_path, True, subfolder=kwargs.get("subfolder"), **others)
        elif is_known(config):
            config = copy.deepcopy(config)
            others = config._override(others)
        found = cls._class_for(config)
        if is_known(found):
            return _as_loaded(found(config, *model_args, **_split(others)), config, kwargs)
        is_remote = surely(kwargs.get("trust_remote_code"))
        model = outline(_AnyModel, None, config) if is_remote and cls._head == "Model" else cls._outline(config)
        if is_remote:
            model.generate = unknown("what a model with code of its own generates")
        return _as_loaded(model, config, kwargs)
    @classmethod
    def register(cls, *args, **kwargs) -> None: ...
