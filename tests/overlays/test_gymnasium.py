"""Spaces, environments and wrappers, held to real runs."""

import pytest

from tests.overlays.real_runs import agree

pytest.importorskip("gymnasium")

START = """
import gymnasium as gym, numpy as np, torch
from gymnasium import spaces, wrappers

class Grid(gym.Env):
    def __init__(self, side=6):
        self.side = side
        self.observation_space = spaces.Box(0, 255, (side, side, 3), np.uint8)
        self.action_space = spaces.MultiDiscrete([2, 3])
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.integers(0, 9, (self.side, self.side, 3)).astype(np.uint8), {}
    def step(self, action):
        return np.zeros((self.side, self.side, 3), np.uint8), 1.0, False, False, {}

class Halved(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = spaces.Box(-9, 9, (env.observation_space.shape[0] // 2,))
    def observation(self, observation):
        return observation[::2]

gym.register("Grid-v0", entry_point=Grid, kwargs={"side": 4})
pole = lambda: gym.make("CartPole-v1")
"""

STEP = """
env = {}
first = np.asarray(env.reset(seed=0)[0])
action = np.asarray(env.action_space.sample())
outcome = env.step(env.action_space.sample())
seen, reward = np.asarray(outcome[0]), np.asarray(outcome[1])
declared = np.empty(env.observation_space.shape)
sizes = np.empty((spaces.flatdim(env.observation_space), spaces.flatdim(env.action_space)))
"""

IDS = (
    *("CartPole-v1", "Acrobot-v1", "MountainCar-v0", "MountainCarContinuous-v0", "Pendulum-v1"),
    *("FrozenLake-v1", "FrozenLake8x8-v1", "Taxi-v4", "CliffWalking-v1", "Grid-v0"),
)
WRAPPED = (
    'gym.make("FrozenLake-v1", map_name="8x8")',
    'gym.make("Grid-v0", side=5)',
    "Halved(wrappers.RecordEpisodeStatistics(wrappers.TimeLimit(pole(), 9)))",
    "wrappers.FlattenObservation(wrappers.FrameStackObservation(pole(), 3))",
    'wrappers.FlattenObservation(gym.make("Blackjack-v1"))',
    "wrappers.TimeAwareObservation(wrappers.NormalizeReward(wrappers.NormalizeObservation(pole())))",
    "wrappers.GrayscaleObservation(Grid(), keep_dim=True)",
    "wrappers.MaxAndSkipObservation(wrappers.GrayscaleObservation(Grid()))",
    "wrappers.DtypeObservation(wrappers.ReshapeObservation(pole(), (2, 2)), np.float64)",
    "wrappers.TransformObservation(pole(), lambda o: o[:3], spaces.Box(-9, 9, (3,)))",
    'wrappers.ClipReward(wrappers.ClipAction(wrappers.RescaleAction(gym.make("Pendulum-v1"), -1, 1)), 0, 1)',
    "gym.vector.SyncVectorEnv([pole for _ in range(3)])",
    "gym.vector.SyncVectorEnv([Grid] * 2)",
    'gym.make_vec("CartPole-v1", 2)',
    'gym.make_vec("Acrobot-v1", num_envs=3, vectorization_mode="sync", wrappers=[Halved])',
)

SPACES = """
a = spaces.Box(np.zeros(3), np.ones(3)).sample()
b = spaces.Box(0.0, 1.0).low
c = spaces.Box(0, np.ones((2, 2))).high
d = spaces.MultiBinary(4).sample()
e = spaces.MultiBinary([2, 3]).sample()
both = spaces.Dict({"where": spaces.Box(0, 1, (2, 2)), "goal": spaces.Discrete(3)})
f = both.sample()["where"]
g = spaces.flatten(both, both.sample())
h = spaces.Tuple((both["where"], spaces.MultiDiscrete([2, 3]))).sample()[1]
i = np.empty((both["goal"].n, len(both)))
"""


def test_spaces_and_a_wrapped_environment(tmp_path):
    agree(START + SPACES + STEP.format(WRAPPED[3]), tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize("environments", [[f'gym.make("{one}")' for one in IDS], WRAPPED])
def test_environments_give_what_the_real_ones_do(environments, tmp_path):
    agree(START + "".join(map(STEP.format, environments)), tmp_path)
