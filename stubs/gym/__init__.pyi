"""The older package. What `reset` and `step` give depends on its version, so only spaces are known."""

from _checker import is_known, unknown
from gymnasium.envs._bundled import spaces_of

from . import spaces as spaces
from .spaces import Space as Space

__hides_source__ = True

class _Made:
    __immutable__ = True
    def __init__(self, id, settings):
        self.observation_space, self.action_space = spaces_of(id, settings)
    def __getattr__(self, name):
        return unknown("a part of an environment of `gym`")

def make(id, **kwargs):
    made = _Made(id, kwargs)
    return made if is_known(made.observation_space) else unknown("an environment that is not known")
