"""Trains a policy for an environment that cemkit has no model of."""

import gymnasium
import numpy as np

import cemkit


class Docking(gymnasium.Env):
    """Bring a drifting craft to rest at the origin."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (4,), float)
    action_space = gymnasium.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position, self.velocity = self.np_random.uniform([[-50], [-2]], [[50], [2]], (2, 2))
        return np.concatenate([self.position, self.velocity]), {}

    def step(self, action):
        self.velocity += action
        self.position += self.velocity
        reward = -np.hypot(*self.position)
        return np.concatenate([self.position, self.velocity]), reward, False, False, {}


if __name__ == "__main__":
    policy = cemkit.train(Docking, steps=30, iterations=30, hidden=[])
    policy.save("docking.json")

    env = Docking()
    observation, _ = env.reset(seed=0)
    for _ in range(30):
        observation, reward, *_ = env.step(policy.act(observation))
    print(f"final distance {-reward:.2f}")
