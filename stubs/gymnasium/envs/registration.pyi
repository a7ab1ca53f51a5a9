from _checker import forget, import_for_user, is_constant, is_known, surely, unknown
from gymnasium.core import Wrapper
from gymnasium.vector import SyncVectorEnv

from ._bundled import Bundled

_registered = {"": None}  # An empty dict would count as one that other modules fill.

def register(id, entry_point=None, *args, kwargs=None, additional_wrappers=(), **settings):
    if is_constant(id):
        _registered[id] = (unknown("an environment with wrappers") if additional_wrappers or len(args) > 5 else entry_point, kwargs or {})

def make(id, max_episode_steps=None, disable_env_checker=None, **kwargs):
    if not is_constant(id) or id not in _registered:
        forget(list(kwargs.values()))
        return Wrapper(Bundled(id, kwargs))
    create, settings = _registered[id]
    if surely(isinstance(create, str)):
        module, _, name = create.partition(":")
        create = getattr(import_for_user(module), name)
    env = create(**{**settings, **kwargs})
    return Wrapper(env if is_known(env) else Bundled(None, {}))

def make_vec(id, num_envs=1, vectorization_mode=None, vector_kwargs=None, wrappers=None, **kwargs):
    def create():
        env = make(id, **kwargs)
        for wrapper in wrappers or ():
            env = wrapper(env)
        return env
    envs = SyncVectorEnv([create], **vector_kwargs or {})._of(num_envs)
    if not surely(vectorization_mode in ("sync", "async")):
        # An environment may bring its own vector form.
        if not is_constant(id) or id in _registered:
            return unknown("an environment's own vector form")
        envs._reward_type = unknown("the dtype of rewards")
    return envs
