"""The registry, without running the file of every model. The models themselves are timm's own source."""

from _checker import (
    is_known,
    surely,
    timm_configs,
    timm_entry,
    timm_register,
    timm_rename,
    unknown,
)
from timm.models._pretrained import PretrainedCfg

register_model = timm_register
register_model_deprecations = timm_rename

class _DefaultCfgs:
    """Keeps the configs as they are spelled, so that only those that are asked for are worked out."""

    def __init__(self, cfgs):
        self._spelled = cfgs
    def __getattr__(self, name):
        return unknown("timm's table of pretrained configs")
    def __getitem__(self, name):
        return unknown("timm's table of pretrained configs")
    def __contains__(self, name):
        return unknown("timm's table of pretrained configs")

def generate_default_cfgs(cfgs):
    return _DefaultCfgs(cfgs)

def is_model(model_name):
    # A name that is not found may be registered by code that is not followed.
    return is_known(timm_entry(model_name.partition(".")[0])) or unknown("whether timm has this model")

def model_entrypoint(model_name, module_filter=None):
    entry = timm_entry(model_name.partition(".")[0])
    if not surely(isinstance(entry, str)):
        return entry
    name, _, tag = entry.partition(".")

    def renamed(pretrained=False, pretrained_cfg=None, **kwargs):
        return timm_entry(name)(pretrained=pretrained, pretrained_cfg=pretrained_cfg or tag, **kwargs)

    return renamed

def _default_tag(cfgs):
    """The untagged config if it has weights, else the starred one, else the first with weights."""
    with_weights = [tag for tag, cfg in cfgs.items() if cfg.get("url") or cfg.get("file") or cfg.get("hf_hub_id")]
    starred = [tag for tag in cfgs if tag.endswith("*")]
    return "" if "" in with_weights else [*starred, *with_weights, *cfgs][0]

def get_pretrained_cfg(model_name, allow_unregistered=True):
    name, _, tag = model_name.partition(".")
    cfgs = timm_configs(timm_entry(name))
    if not is_known(cfgs):
        return cfgs
    if not cfgs:
        return None
    key = _default_tag(cfgs) if not tag else tag if tag in cfgs else f"{tag}*"
    if key not in cfgs:
        return unknown(f"timm has no pretrained config `{model_name}`")
    tag = key.strip("*")
    fields = {**cfgs[key], "architecture": name, "tag": tag or None}
    if fields.get("hf_hub_id") == "timm/":
        fields["hf_hub_id"] = f"timm/{name}.{tag}" if tag else f"timm/{name}"
    return PretrainedCfg(**fields)

def _listing(*args, **kwargs):
    return unknown("what timm's registry holds")

list_models = _listing
list_pretrained = _listing
list_modules = _listing
is_model_in_modules = _listing
is_model_pretrained = _listing
get_deprecated_models = _listing
get_arch_pretrained_cfgs = _listing
