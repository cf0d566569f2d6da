"""Model-based RL: learns the dynamics of Gymnasium's Pendulum-v1, and plans through them."""

import gymnasium
import numpy as np
import torch
from torch import nn

import cemkit

torch.manual_seed(0)
network = nn.Sequential(nn.Linear(4, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU(), nn.Linear(32, 3))


class LearnedPendulum(cemkit.Model):
    state, control = "cos sin rate", "torque"
    bounds = -2, 2
    change = network

    def step(self, s, u):
        return s + self.change(s, u)

    def cost(self, s, u):
        return np.arctan2(s.sin, s.cos) ** 2 + 0.1 * s.rate**2 + 0.001 * u.torque**2


env, model = gymnasium.make("Pendulum-v1"), LearnedPendulum()
mpc, adam = cemkit.Mpc(model, samples=256), torch.optim.Adam(network.parameters(), 0.005)
inputs, changes = [], []
for episode in range(5):
    (state, _), total = env.reset(seed=episode), 0
    mpc.reset()
    for _ in range(200):
        control = mpc.plan(state).control
        following, reward, *_ = env.step(control)
        inputs.append([*state, *control])
        changes.append([*(following - state)])
        state, total = following, total + reward
    print(f"return {total:.0f}, final angle {np.arctan2(state[1], state[0]):.3f}")

    x, y = torch.tensor(inputs), torch.tensor(changes)
    for _ in range(1000):
        adam.zero_grad()
        nn.functional.mse_loss(network(x), y).backward()
        adam.step()
    model.change = network  # copies the weights, and compiles nothing
