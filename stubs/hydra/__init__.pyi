"""The ways into Hydra. Natives compose the config."""

import argparse
import functools
import os

import hydra
from _checker import (
    calling_folder,
    compose_config,
    hydra_setting,
    is_constant,
    locate,
    surely,
    temporary_path,
    unknown,
)
from omegaconf import OmegaConf

# The names of the modules that this one stands for.
experimental = hydra

def _options():
    parser = argparse.ArgumentParser()
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--config-path", "-cp")
    parser.add_argument("--config-name", "-cn")
    parser.add_argument("--config-dir", "-cd")
    parser.add_argument("--multirun", "-m", action="store_true")
    parser.add_argument("--run", "-r", action="store_true")
    return parser.parse_args()

def _folders(start, config_path):
    return [] if config_path is None else [os.path.join(start, config_path)]

def _start_job(choices):
    """Of Hydra's own settings, only the folders and the choices are known."""
    rest = unknown("a setting of Hydra's own")
    hydra_setting("working folder", os.getcwd())
    hydra_setting("config", OmegaConf.create({**rest, "runtime": {**rest, "cwd": os.getcwd(), "output_dir": temporary_path(), "choices": choices}}))
    OmegaConf.register_new_resolver("hydra", lambda path: OmegaConf.select(hydra_setting("config"), path))

def main(config_path=..., config_name=None, version_base="1.1", strict=None):
    start, is_old = calling_folder(), version_base == "1.1"
    if config_path is ...:
        config_path = "." if is_old else None
    elif config_name is None and surely(config_path is not None and config_path.endswith(".yaml")):
        config_path, config_name = os.path.split(config_path)
    def decorate(task_function):
        def decorated_main(cfg_passthrough=None):
            if cfg_passthrough is not None:
                return task_function(cfg_passthrough)
            options, before = _options(), os.getcwd()
            if not is_constant(options.config_path):
                task_function(compose_config(None, None, None)[0])
                return None
            folders = _folders(start, options.config_path or config_path) + _folders(before, options.config_dir)
            config, own, choices = compose_config(folders, options.config_name or config_name, options.overrides)
            _start_job(choices)
            moves = OmegaConf.select(own, "job.chdir", default=is_old)
            if not surely(moves is False):
                os.chdir(temporary_path())
            task_function(config)
            os.chdir(before)
        return functools.update_wrapper(decorated_main, task_function)
    return decorate

class initialize:
    def __init__(self, config_path=".", job_name=None, caller_stack_depth=1, version_base=None):
        hydra_setting("search path", _folders(calling_folder(), config_path) if caller_stack_depth == 1 else unknown())
    def __enter__(self) -> None: ...
    def __exit__(self, *error) -> None: ...

class initialize_config_dir(initialize):
    def __init__(self, config_dir, job_name="app", version_base=None):
        hydra_setting("search path", [os.fspath(config_dir)])

class initialize_config_module(initialize):
    def __init__(self, config_module, job_name="app", version_base=None):
        hydra_setting("search path", _folders(os.path.dirname(locate(config_module).__file__), "."))

def compose(config_name=None, overrides=None, return_hydra_config=False, strict=None):
    config = compose_config(hydra_setting("search path"), config_name, overrides or [])[0]
    if return_hydra_config:
        config.hydra = unknown("a setting of Hydra's own")
    return config
