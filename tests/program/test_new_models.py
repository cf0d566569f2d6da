"""Default training on models that played no part in choosing the defaults."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["crane", "heating"])
def test_a_policy_is_about_as_cheap_as_mpc(run, name, seeds, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model = EXAMPLES / f"{name}.hpp"
    # Both meet the same starts, parameters and noise.
    episodes = ("--episodes", 20)
    planned = run("plan", model, *episodes)["cost"]
    for seed in seeds[:2]:
        run("train", model, "--seed", seed, "--out", "policy.json")
        trained = run("eval", "policy.json", "--model", model, *episodes)["cost"]
        print(f"RESULT {name}: cost {planned:.2f} by MPC, {trained:.2f} by a policy")
        # The crane's cost varies by 4% between seeds.
        assert trained < 1.05 * planned
