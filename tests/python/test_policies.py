import pickle
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cemkit

QUICK = {"iterations": 12, "searches": 2, "exploring_iterations": 4, "validation_episodes": 64}


@pytest.fixture(scope="module")
def trained():
    return cemkit.Trainer("navigate", **QUICK).run()


def test_training_and_scoring_match_the_program(cem, trained):
    flags = [word for name in QUICK for word in (f"--{name.replace('_', '-')}", QUICK[name])]
    cem.json("train", "navigate", *flags, "--out", "theirs.json")
    trained.policy.save("ours.json")
    assert Path("ours.json").read_text() == Path("theirs.json").read_text()
    assert cemkit.Policy.load("theirs.json") == trained.policy
    theirs = cem.json("eval", "ours.json", "--episodes", 50)
    ours = cemkit.evaluate("navigate", trained.policy, episodes=50)
    assert (ours.cost, ours.success_rate) == pytest.approx((theirs["cost"], theirs["success_rate"]))


def test_a_checkpoint_resumes_exactly(trained):
    trainer = cemkit.Trainer("navigate", **{**QUICK, "iterations": 1000})
    stopped = trainer.run(lambda progress: progress.iteration == 6 and trainer.interrupt()).stopped
    trainer.checkpoint().save("run.ckpt")
    checkpoint = cemkit.Checkpoint.load("run.ckpt")
    assert (stopped, checkpoint.iteration) == ("interrupted", 6)
    assert cemkit.Trainer("navigate", checkpoint=checkpoint, iterations=12).run() == trained


def test_training_from_a_policy_is_never_worse(trained):
    further = cemkit.Trainer("navigate", policy=trained.policy, **{**QUICK, "iterations": 1}).run()
    assert further.validation.success_rate >= trained.validation.success_rate


def test_a_page_does_not_change_training(trained):
    trainer, seen = cemkit.Trainer("navigate", **QUICK), []
    result = trainer.run(lambda _: seen.append(trainer.checkpoint().iteration), page=True)
    assert (result.policy, seen) == (trained.policy, list(range(1, 13)))
    assert result._repr_html_().startswith("<iframe")


def test_a_policy_acts_as_in_the_engine():
    policy = cemkit.Trainer("cartpole-balance", **QUICK).run().policy
    (episode,) = cemkit.evaluate("cartpole-balance", policy, episodes=1, record=True).recorded
    copy = pickle.loads(pickle.dumps(policy))
    assert copy == policy
    assert_array_equal(copy.act(episode.states[:-1]), episode.controls)
    assert_array_equal([copy.act(state) for state in episode.states[:-1]], episode.controls)
    with pytest.raises(cemkit.InputError, match="observation"):
        policy.act([0])
    policy.export_c("balance.h")
    assert "balance_act(" in Path("balance.h").read_text()


@pytest.mark.parametrize("activation", ["leaky_relu", "relu", "linear", "tanh", "silu"])
@pytest.mark.parametrize(
    "output",
    [
        {"choices": [-1, 7]},
        {"output_offset": [1, 0], "output_scale": [0.5, 2], "low": [0, -3], "high": [2, 3]},
    ],
)
def test_onnx_agrees(activation, output):
    normal = np.random.default_rng(0).standard_normal
    layers = [cemkit.Layer(normal((5, 3)), normal(5), activation)]
    layers.append(cemkit.Layer(normal((2, 5)), normal(2)))
    policy = cemkit.Policy(layers, input_offset=normal(3), input_scale=normal(3), **output)
    policy.export_onnx("policy.onnx")
    onnx.checker.check_model("policy.onnx", full_check=True)
    rows = normal((200, 3), np.float32)
    (control,) = onnxruntime.InferenceSession("policy.onnx").run(["control"], {"observation": rows})
    # A few roundings of floats near 10.
    assert_allclose(control, policy.act(rows), atol=1e-5)


def test_a_bad_file_is_named():
    Path("bad.json").write_bytes(b'{"format": \xff}')
    with pytest.raises(cemkit.InputError, match=r"bad\.json"):
        cemkit.Policy.load("bad.json")
