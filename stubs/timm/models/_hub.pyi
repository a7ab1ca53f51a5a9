from _checker import surely, unknown

def load_model_config_from_hf(model_id, *args, **kwargs):
    """timm's own repositories are named after a model and a tag of its registry."""
    if not surely(model_id.startswith("timm/") and "@" not in model_id):
        return load_model_config_from_path(model_id)
    name, _, tag = model_id.removeprefix("timm/").partition(".")
    return tag or None, name, None

def load_model_config_from_path(model_path):
    return unknown("a model's config"), unknown("a model's config"), None
