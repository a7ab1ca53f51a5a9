"""The machinery round the models. Their own code is followed in the installed source."""

from _checker import surely, unknown

from ._collators import *
from ._processors import *
from ._stand_ins import *
from ._tokenizers import *
from ._training import *
from .cache_utils import Cache as Cache
from .cache_utils import DynamicCache as DynamicCache
from .cache_utils import EncoderDecoderCache as EncoderDecoderCache
from .cache_utils import StaticCache as StaticCache
from .configuration_utils import PreTrainedConfig as PreTrainedConfig
from .configuration_utils import PretrainedConfig as PretrainedConfig
from .generation import GenerationMixin as GenerationMixin
from .hf_argparser import HfArgumentParser as HfArgumentParser
from .modeling_utils import PreTrainedModel as PreTrainedModel
from .models.auto import *
from .utils import logging as logging

def set_seed(seed, deterministic=False) -> None: ...

def pipeline(task=None, model=None, *args, **kwargs):
    """It may move the model that it is given."""
    if surely(isinstance(model, PreTrainedModel)):
        model.to(device=unknown())
    return unknown("a pipeline")
