"""The older package. What `reset` and `step` give depends on its version, which the program's own code shows."""

from _checker import is_known, results_of_step, unknown
from gymnasium.envs._bundled import Bundled

from . import spaces as spaces
from .spaces import Space as Space

__hides_source__ = True

class _Made:
    __immutable__ = True
    def __init__(self, id, settings):
        self._env, self._results = Bundled(id, settings), results_of_step()
        self.observation_space, self.action_space = self._env.observation_space, self._env.action_space
    def _observed(self):
        """Early versions give float64."""
        observation = self._env._observed()
        return observation.astype(unknown("a dtype that depends on the version")) if self._results == 4 and self.observation_space.shape else observation
    def reset(self, **settings):
        if self._results not in (4, 5) or "return_info" in settings:
            return unknown("what `reset` gives in this version of `gym`")
        return self._observed() if self._results == 4 else (self._observed(), unknown("an environment's info"))
    def step(self, action):
        if self._results not in (4, 5):
            return unknown("what `step` gives in this version of `gym`")
        return self._observed(), *self._env.step(action)[1 : self._results - 1], unknown("an environment's info")
    def __getattr__(self, name):
        return unknown("a part of an environment of `gym`")

def make(id, **kwargs):
    made = _Made(id, kwargs)
    return made if is_known(made.observation_space) else unknown("an environment that is not known")
