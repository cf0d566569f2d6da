import numpy as np

import cemkit


class CartPole(cemkit.Model):
    state, control = "x velocity angle rate", "force"
    cart_mass, pole_mass, half_length, gravity, dt, steps = 1, 0.1, 0.5, 9.8, 0.02, 400
    bounds = -10, 10

    def step(self, s, u):
        per_mass, sin, cos = 1 / (self.cart_mass + self.pole_mass), np.sin(s.angle), np.cos(s.angle)
        arm = self.pole_mass * self.half_length * per_mass
        push = per_mass * u.force + arm * s.rate**2 * sin
        spin = (self.gravity * sin - cos * push) / (self.half_length * 4 / 3 - arm * cos**2)
        return s + self.dt * np.array([s.velocity, push - arm * spin * cos, s.rate, spin])

    def cost(self, s, u):
        motion = s.velocity**2 + s.rate**2
        return 10 * (1 - np.cos(s.angle)) + s.x**2 + 0.1 * motion + 0.001 * u.force**2


if __name__ == "__main__":
    print(cemkit.run_closed_loop(CartPole(), starts=[[0, 0, np.pi, 0]], horizon=60).cost)
