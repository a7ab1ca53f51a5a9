"""A vector environment copies observations into arrays made from its spaces, so the spaces alone give the shapes."""

import numpy as np
from _checker import is_known, unknown
from gymnasium.spaces import _batched

class VectorEnv:
    @property
    def unwrapped(self):
        return self
    def close(self, **kwargs) -> None: ...
    def reset(self, *, seed=None, options=None) -> None: ...

class _Copies(VectorEnv):
    __immutable__ = True
    _reward_type = np.float64
    def __init__(self, env_fns, *args, observation_mode="same", **settings):
        makers = list(env_fns)
        env = makers[0]() if len(args) < 2 and observation_mode == "same" else unknown("environments that differ")
        self.single_observation_space, self.single_action_space = env.observation_space, env.action_space
        self._of(len(makers))
    def _of(self, count):
        self.num_envs, self.action_space = count, _batched(self.single_action_space, count)
        self.observation_space = self._observations = _batched(self.single_observation_space, count)
        return self
    def _observed(self):
        return self._observations.sample() if is_known(self._observations) else unknown("an observation of an environment that is not known")
    def reset(self, *, seed=None, options=None):
        return self._observed(), unknown("an environment's info")
    def step(self, actions):
        count = (self.num_envs,)
        return self._observed(), np.empty(count, self._reward_type), np.empty(count, bool), np.empty(count, bool), unknown("an environment's info")
    def __getattr__(self, name):
        return unknown("a part of a vector environment")

class SyncVectorEnv(_Copies): ...
class AsyncVectorEnv(_Copies): ...
