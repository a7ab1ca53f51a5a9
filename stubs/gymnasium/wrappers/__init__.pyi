"""A wrapper that is not here gives an unknown environment."""

import numpy as np
from _checker import is_known, surely, unknown
from gymnasium import spaces
from gymnasium.core import ActionWrapper, ObservationWrapper, RewardWrapper, Wrapper

class _Keeping(Wrapper):
    def __init__(self, env, *args, **kwargs):
        self.env = env

class TimeLimit(_Keeping):
    def step(self, action):
        observation, reward, terminated, _, info = self.env.step(action)
        return observation, reward, terminated, unknown("whether an episode ends"), info

class RecordEpisodeStatistics(_Keeping):
    def step(self, action):
        return (*self.env.step(action)[:4], unknown("an environment's info"))

class RecordVideo(_Keeping): ...
class OrderEnforcing(_Keeping): ...
class PassiveEnvChecker(_Keeping): ...
class Autoreset(_Keeping): ...
class ClipAction(_Keeping): ...
class RescaleAction(_Keeping): ...
class StickyAction(_Keeping): ...

class TransformAction(ActionWrapper):
    def __init__(self, env, func, action_space):
        self.env, self.action = env, func
        if action_space is not None:
            self.action_space = action_space

class TransformReward(RewardWrapper):
    def __init__(self, env, func=None, f=None):
        self.env, self.reward = env, func or f

class _Rescaled(_Keeping, RewardWrapper):
    def reward(self, reward):
        return np.empty(np.shape(reward), unknown("the dtype of rewards"))

class NormalizeReward(_Rescaled): ...
class ClipReward(_Rescaled): ...

class TransformObservation(ObservationWrapper):
    def __init__(self, env, func=None, observation_space=None, f=None):
        self.env, self.observation = env, func or f
        if observation_space is not None:
            self.observation_space = observation_space

class FlattenObservation(ObservationWrapper):
    def __init__(self, env):
        self.env, self.observation_space = env, spaces.flatten_space(env.observation_space)
    def observation(self, observation):
        return spaces.flatten(self.env.observation_space, observation)

class _IntoSpace(ObservationWrapper):
    """Its observations are those of the space that `_space` makes of the one within."""
    def __init__(self, env, *args, **kwargs):
        inner = env.observation_space
        self.env = env
        self.observation_space = self._made = self._space(inner, *args, **kwargs) if is_known(inner) else unknown("a space that is not followed")
    def observation(self, observation):
        return self._made.sample() if is_known(self._made) else unknown("an observation of an environment that is not known")

def _box(inner, shape, dtype):
    return spaces.Box(0, 1, shape, dtype) if surely(isinstance(inner, spaces.Box)) else unknown("a space that is not followed")

class FrameStackObservation(_IntoSpace):
    def _space(self, inner, stack_size, **settings):
        return spaces._batched(inner, stack_size)

class GrayscaleObservation(_IntoSpace):
    def _space(self, inner, keep_dim=False):
        return _box(inner, (*inner.shape[:2], 1) if keep_dim else inner.shape[:2], np.uint8)

class ResizeObservation(_IntoSpace):
    def _space(self, inner, shape):
        return _box(inner, (*((shape, shape) if isinstance(shape, int) else shape), *inner.shape[2:]), np.uint8)

class ReshapeObservation(_IntoSpace):
    def _space(self, inner, shape):
        return _box(inner, inner.sample().reshape(shape).shape, inner.dtype)

class DtypeObservation(_IntoSpace):
    def _space(self, inner, dtype):
        return _box(inner, inner.shape, dtype)

class NormalizeObservation(_IntoSpace):
    def _space(self, inner, *args, **kwargs):
        return _box(inner, inner.shape, unknown("a dtype that depends on the version"))

class RescaleObservation(NormalizeObservation): ...

class MaxAndSkipObservation(_IntoSpace):
    def _space(self, inner, skip=4):
        return inner
    def step(self, action):
        observation, _, terminated, truncated, info = super().step(action)
        return observation, float(unknown("a reward")), terminated, truncated, info

class FilterObservation(ObservationWrapper):
    def __init__(self, env, filter_keys):
        self.env, self._keys, self._is_dict = env, filter_keys, isinstance(env.observation_space, spaces.Dict)
        self.observation_space = (spaces.Dict if self._is_dict else spaces.Tuple)(self.observation(env.observation_space))
    def observation(self, observation):
        return {key: observation[key] for key in self._keys} if self._is_dict else tuple(observation[key] for key in self._keys)

class TimeAwareObservation(_IntoSpace):
    def _space(self, inner, flatten=True, normalize_time=False, **settings):
        if flatten is not True:
            return unknown("a space that is not followed")
        return spaces.flatten_space(spaces.Tuple((inner, spaces.Box(0, 1, (1,), unknown("a dtype that depends on the version")))))
