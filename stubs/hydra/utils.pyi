import os

from _checker import hydra_setting, locate
from _checker import instantiate as instantiate

call = instantiate

def get_object(path):
    return locate(path)

get_class = get_object
get_method = get_object
get_static_method = get_object

def get_original_cwd():
    return hydra_setting("working folder")

def to_absolute_path(path):
    return os.fspath(path) if os.path.isabs(path) else os.path.join(get_original_cwd(), path)
