from _checker import forget, is_constant, unknown

def load(repo_or_dir, model, *args, source="github", trust_repo=None, force_reload=False, verbose=True, skip_validation=False, **kwargs):
    if is_constant(repo_or_dir) and is_constant(model) and repo_or_dir.partition(":")[0] == "pytorch/vision":
        from torchvision.models._api import get_model_builder
        return get_model_builder(model)(*args, **kwargs)
    forget((args, kwargs))
    return unknown("no rule for `torch.hub.load()`")
