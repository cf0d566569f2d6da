import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cemkit


def valley(x):
    return (x[..., 0] - 1) ** 2 + 10 * (x[..., 0] + x[..., 1]) ** 2


def test_minimize_finds_the_optimum_either_way():
    one_by_one = cemkit.minimize(valley, [0, 0], 3, samples=100, iterations=30, covariance="full")
    assert_allclose(one_by_one.x, [1, -1], atol=0.01)
    bounded = cemkit.minimize(valley, [0, 0], [3, 3], vectorized=True, upper=0.5, tolerance=1e-3)
    assert_allclose(bounded.x, [0.5, -0.5], atol=0.01)
    assert bounded.converged
    with pytest.raises(cemkit.Error, match="NaN"):
        cemkit.minimize(lambda x: np.nan, [0], iterations=1)


def test_tell_refits_to_the_elites():
    optimizer = cemkit.Optimizer(np.zeros(2), std=1, samples=50, elite_fraction=0.2, seed=4)
    candidates = optimizer.ask()
    assert optimizer.tell(valley(candidates))
    optimizer.ask()
    elites = candidates[np.argsort(valley(candidates))[:10]]
    assert_allclose(optimizer.mean, elites.mean(axis=0), atol=1e-6)
    assert_allclose(optimizer.std, elites.std(axis=0), atol=1e-6)
    assert_allclose(optimizer.covariance, np.diag(optimizer.std**2), atol=1e-6)
    assert_array_equal(optimizer.best, elites[0])


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_a_pickle_goes_on_exactly_from_any_point(covariance):
    def history(copy):
        optimizer = cemkit.Optimizer(
            [0, 0], 2, covariance=covariance, noise=0.3, smoothing=0.7, tolerance=0.02, lower=-2
        )
        seen = []
        while not optimizer.done:
            costs = valley(optimizer.ask())
            costs[0] = np.nan
            optimizer = copy(optimizer)
            optimizer.tell(costs)
            optimizer = copy(optimizer)
            seen.append([*optimizer.mean, *optimizer.std, *optimizer.best, optimizer.invalid])
        return seen, optimizer.best_cost, optimizer.converged

    unbroken = history(lambda same: same)
    assert unbroken[2]
    assert history(lambda optimizer: pickle.loads(pickle.dumps(optimizer))) == unbroken


def test_mistakes_are_named():
    with pytest.raises(cemkit.InputError, match=r"shape of std is \(3,\)"):
        cemkit.Optimizer([0, 0], [1, 1, 1])
    optimizer = cemkit.Optimizer([0, 0], 1, samples=8)
    with pytest.raises(cemkit.InputError, match="call ask first"):
        optimizer.tell([0] * 8)
    optimizer.ask()
    with pytest.raises(cemkit.InputError, match="number of costs is 3"):
        optimizer.tell([0] * 3)
    arguments, _ = optimizer.__getstate__()
    _, larger = cemkit.Optimizer([0, 0, 0], 1).__getstate__()
    with pytest.raises(cemkit.InputError, match="snapshot's mean is 3"):
        optimizer.__setstate__((arguments, larger))
