from pathlib import Path

import pytest

import cemkit


def test_a_traced_model_and_its_files_are_the_same_in_german(python, german, monkeypatch):
    for name, value in german.items():
        monkeypatch.setenv(name, value)
    printed = python("""
        import locale
        import cemkit

        locale.setlocale(locale.LC_ALL, "")
        print(locale.str(0.5))

        class Drift(cemkit.Model):
            state, control, bounds, steps, gain = "x", "u", (-0.5, 0.5), 1, 0.25

            def start(self, random):
                return (1234.5,)

            def step(self, s, u):
                return (s.x + self.gain * u.u,)

            def cost(self, s, u):
                return 1.5 * s.x

        print(cemkit.run_open_loop(Drift(), [[0]]).cost)
        cemkit.Trainer(Drift(), iterations=1, searches=1).run().policy.save("policy.json")
        print(cemkit.Policy.load("policy.json").act([1234.5])[0])
    """)
    half, cost, control = printed.split()
    assert (half, float(cost)) == ("0,5", 1.5 * 1234.5)
    assert cemkit.Policy.load(Path("policy.json")).act([1234.5])[0] == pytest.approx(float(control))
