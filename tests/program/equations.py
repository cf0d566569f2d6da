"""Each task's step and the policy format in float64, written apart from the C++."""

import numpy as np


def wrap(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi


def sighting(state):
    x, y, heading, goal_x, goal_y = state
    return np.hypot(goal_x - x, goal_y - y), wrap(np.arctan2(goal_y - y, goal_x - x) - heading)


def navigate(state, control):
    (x, y, heading, *goal), (speed, turn) = state, control
    travel = 0.1 * speed
    after = [x + travel * np.cos(heading), y + travel * np.sin(heading), heading + turn / 10, *goal]
    distance, bearing = sighting(after)
    return after, 2 * distance + 0.3 * (abs(turn) + speed * abs(bearing) + abs(bearing))


def cartpole(state, control):
    (x, velocity, angle, rate), (force,) = state, control
    # Newton's laws for the cart and for a uniform rod of length 1, as a linear system.
    coupling = 0.05 * np.cos(angle)
    inertia = [[1.1, coupling], [coupling, 0.1 / 3]]
    loads = [force + 0.05 * rate**2 * np.sin(angle), 0.05 * 9.8 * np.sin(angle)]
    push, spin = np.linalg.solve(inertia, loads)
    cost = 10 * (1 - np.cos(angle)) + x**2 + 0.1 * (velocity**2 + rate**2) + 0.001 * force**2
    return np.add(state, 0.02 * np.array([velocity, push, rate, spin])), cost


def pendulum(state, control):
    (angle, rate), (torque,) = state, control
    after = np.clip(rate + 0.05 * (15 * np.sin(angle) + 3 * torque), -8, 8)
    return [angle + 0.05 * after, after], wrap(angle) ** 2 + 0.1 * rate**2 + 0.001 * torque**2


STEPS = {
    "navigate": navigate,
    "navigate-classic": navigate,
    "cartpole": cartpole,
    "pendulum": pendulum,
}


def act(policy, observation):
    """Takes one observation, or a row for each of several."""
    values = np.subtract(observation, policy["input"]["offset"]) * policy["input"]["scale"]
    for layer in policy["layers"]:
        values = values @ np.transpose(layer["weight"]) + layer["bias"]
        slope = {"leaky_relu": 0.1, "linear": 1}[layer["activation"]]
        values = np.maximum(values, slope * values)
    output = policy["output"]
    if "choices" in output:
        return np.take(output["choices"], values.argmax(axis=-1))
    return np.clip(output["offset"] + values * output["scale"], output["low"], output["high"])
