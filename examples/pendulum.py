"""Swings up Gymnasium's Pendulum-v1 by planning with a model of it."""

import gymnasium
import numpy as np

import cemkit


class Pendulum(cemkit.Model):
    state, control = "angle rate", "torque"
    gravity, dt = 10, 0.05
    bounds = -2, 2

    def step(self, s, u):
        rate = np.clip(
            s.rate + (1.5 * self.gravity * np.sin(s.angle) + 3 * u.torque) * self.dt, -8, 8
        )
        return s.angle + rate * self.dt, rate

    def cost(self, s, u):
        return cemkit.wrap_angle(s.angle) ** 2 + 0.1 * s.rate**2 + 0.001 * u.torque**2


if __name__ == "__main__":
    env, mpc = gymnasium.make("Pendulum-v1"), cemkit.Mpc(Pendulum())
    (cos, sin, rate), _ = env.reset(seed=0)
    total = 0
    for _ in range(200):
        control = mpc.plan([np.arctan2(sin, cos), rate]).control
        (cos, sin, rate), reward, *_ = env.step(control)
        total += reward
    print(f"return {total:.0f}, final angle {np.arctan2(sin, cos):.3f}")
