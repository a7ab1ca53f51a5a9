from _checker import forget, is_known, surely, timm_build
from timm.models._registry import model_entrypoint

def create_model(
    model_name,
    pretrained=False,
    pretrained_cfg=None,
    pretrained_cfg_overlay=None,
    checkpoint_path=None,
    cache_dir=None,
    scriptable=None,
    exportable=None,
    no_jit=None,
    **kwargs,
):
    # timm's own repositories on the hub are named after a model and a tag of its registry.
    name, _, tag = model_name.removeprefix("hf-hub:timm/").removeprefix("hf_hub:timm/").partition(".")
    build = model_entrypoint(name)
    if not is_known(build):
        forget(kwargs)
        return build
    # None asks for the default. An unknown value covers that too, so it is passed on.
    for key, value in list(kwargs.items()):
        if is_known(key) and is_known(value) and value is None:
            del kwargs[key]
    return timm_build(
        build,
        pretrained=surely(pretrained),
        pretrained_cfg=pretrained_cfg or tag or None,
        pretrained_cfg_overlay=pretrained_cfg_overlay,
        **kwargs,
    )
