"""The spaces of the environments that come with the package, under the ids of all its versions."""

import numpy as np
from _checker import is_constant, is_known, surely, unknown
from gymnasium.core import Env
from gymnasium.spaces import Box, Discrete, Tuple

# The shape of an observation, and the number of actions or the shape of one.
_CONTROL = {
    "CartPole-v0": ((4,), 2), "CartPole-v1": ((4,), 2), "Acrobot-v1": ((6,), 3), "MountainCar-v0": ((2,), 3),
    "MountainCarContinuous-v0": ((2,), (1,)), "Pendulum-v1": ((3,), (1,)),
    "LunarLander-v2": ((8,), 4), "LunarLander-v3": ((8,), 4), "LunarLanderContinuous-v2": ((8,), (2,)), "LunarLanderContinuous-v3": ((8,), (2,)),
    "BipedalWalker-v3": ((24,), (4,)), "BipedalWalkerHardcore-v3": ((24,), (4,)), "CarRacing-v2": ((96, 96, 3), (3,)), "CarRacing-v3": ((96, 96, 3), (3,)),
}
# The numbers of states and of actions.
_TOY_TEXT = {
    "FrozenLake-v1": (16, 4), "FrozenLake8x8-v1": (64, 4), "Taxi-v3": (500, 6), "Taxi-v4": (500, 6),
    "CliffWalking-v0": (48, 4), "CliffWalking-v1": (48, 4), "CliffWalkingSlippery-v1": (48, 4),
}
# The size of an observation in v4 and in v5, and that of an action.
_MUJOCO = {
    "Ant": (27, 105, 8), "HalfCheetah": (17, 17, 6), "Hopper": (11, 11, 3), "Humanoid": (376, 348, 17), "HumanoidStandup": (376, 348, 17),
    "InvertedDoublePendulum": (11, 9, 1), "InvertedPendulum": (4, 4, 1), "Pusher": (23, 23, 7), "Reacher": (11, 10, 2),
    "Swimmer": (8, 8, 2), "Walker2d": (17, 17, 6),
}
_KEEP_SPACES = (
    "render_mode", "max_episode_steps", "disable_env_checker", "g", "goal_velocity", "sutton_barto_reward", "gravity", "enable_wind", "wind_power",
    "turbulence_power", "hardcore", "domain_randomize", "lap_complete_percent", "is_slippery", "natural", "sab", "continuous", "map_name",
)

def _actions(actions):
    return Discrete(actions) if isinstance(actions, int) else Box(-1, 1, actions)

def spaces_of(id, settings):
    """The spaces of observations and of actions. An unknown one is equal to itself, and so are its sizes."""
    if is_constant(id) and surely(all(name in _KEEP_SPACES for name in settings)):
        name, _, version = id.partition("-")
        if id in _CONTROL:
            shape, actions = _CONTROL[id]
            if "continuous" in settings:
                continuous, discrete = ((3,), 5) if name == "CarRacing" else ((2,), 4)
                actions = continuous if settings["continuous"] else discrete
            return Box(0, 1, shape, np.uint8 if name == "CarRacing" else np.float32), _actions(actions)
        if id in _TOY_TEXT:
            states, actions = _TOY_TEXT[id]
            return Discrete({"4x4": 16, "8x8": 64}.get(settings["map_name"], unknown()) if "map_name" in settings else states), Discrete(actions)
        if id == "Blackjack-v1":
            return Tuple((Discrete(32), Discrete(11), Discrete(2))), Discrete(2)
        if name in _MUJOCO and version in ("v4", "v5"):
            return Box(0, 1, (_MUJOCO[name][version == "v5"],), np.float64), _actions(_MUJOCO[name][2:])
    return unknown("the observations of an environment that is not known"), unknown("the actions of an environment that is not known")

class Bundled(Env):
    __immutable__ = True
    def __init__(self, id, settings):
        self.observation_space, self.action_space = spaces_of(id, settings)
        self._observations, self.render_mode, self.metadata = self.observation_space, settings.get("render_mode"), unknown("an environment's metadata")
        self._has_plain_rewards = is_constant(id) and id.startswith(("CartPole", "Acrobot", "MountainCar"))
    def _observed(self):
        return self._observations.sample() if is_known(self._observations) else unknown("an observation of an environment that is not known")
    def reset(self, *, seed=None, options=None):
        return self._observed(), unknown("an environment's info")
    def step(self, action):
        reward = unknown("a reward")
        if is_known(self._observations):
            reward = float(reward) if self._has_plain_rewards else np.empty((), reward)
        return self._observed(), reward, unknown("whether an episode ends"), unknown("whether an episode ends"), unknown("an environment's info")
    def __getattr__(self, name):
        return unknown("a part of an environment")
