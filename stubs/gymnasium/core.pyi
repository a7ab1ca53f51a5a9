import numpy as np
from _checker import forget, surely, unknown

class Env:
    render_mode = None
    np_random = np.random.default_rng()
    def reset(self, *, seed=None, options=None) -> None: ...
    def close(self) -> None: ...
    @property
    def unwrapped(self):
        return self
    def __enter__(self):
        return self
    def __exit__(self, *args):
        return False

class Wrapper(Env):
    def __init__(self, env):
        self.env = env
    def reset(self, *, seed=None, options=None):
        return self.env.reset(seed=seed, options=options)
    def step(self, action):
        return self.env.step(action)
    def render(self):
        return self.env.render()
    @property
    def unwrapped(self):
        return self.env.unwrapped
    @property
    def render_mode(self):
        return self.env.render_mode
    def get_wrapper_attr(self, name):
        return getattr(self, name) if name in vars(self) else self.__getattr__(name)
    def set_wrapper_attr(self, name, value, *, force=True):
        forget(self)
        forget(self.unwrapped)
    def __getattr__(self, name):
        """Before version 1, all attributes were passed on. A method may so change the environment."""
        found = getattr(self.env, name)
        return found if name in ("observation_space", "action_space") or surely(callable(found)) else unknown("an attribute of a wrapped environment")

class ObservationWrapper(Wrapper):
    def reset(self, *, seed=None, options=None):
        observation, info = self.env.reset(seed=seed, options=options)
        return self.observation(observation), info
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self.observation(observation), reward, terminated, truncated, info

class RewardWrapper(Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, self.reward(reward), terminated, truncated, info

class ActionWrapper(Wrapper):
    def step(self, action):
        return self.env.step(self.action(action))
