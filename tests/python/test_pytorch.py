import importlib

import pytest
from numpy.testing import assert_allclose

import cemkit


@pytest.fixture
def torch(_slow):
    return importlib.import_module("torch")


def test_a_sequential_plans_beside_pytorch_and_takes_new_weights(torch):
    nn = torch.nn

    def network():
        inner = nn.Sequential(nn.Linear(9, 7, bias=False), nn.Tanh(), nn.Dropout())
        layers = [nn.Linear(6, 9), nn.LeakyReLU(0.1), inner, nn.Linear(7, 5), nn.SiLU()]
        return nn.Sequential(*layers, nn.Linear(5, 8), nn.ReLU(), nn.Linear(8, 4)).eval()

    mpc = cemkit.Mpc(cemkit.load_model("learned", dt=1))
    state = torch.tensor([0.1, 0.2, 0.3, 0.4])
    for _ in range(2):
        mpc.model.network = current = network()
        plan = mpc.plan(state)
        change = current(torch.cat([state, torch.from_numpy(plan.control)]))
        assert_allclose(plan.states[1], (state + change).detach(), atol=1e-6)


def test_a_function_may_price_with_pytorch(torch):
    def price(controls):
        return (torch.from_dlpack(controls) - 0.5).square().sum((1, 2))

    plan = cemkit.Mpc(price, bounds=(-1, 1), horizon=2).plan()
    assert_allclose(plan.control, 0.5, atol=0.05)


def test_other_layers_are_refused(torch):
    nn = torch.nn
    for layers, message in [
        ([nn.Linear(1, 1), nn.GELU()], "a layer is GELU"),
        ([nn.Linear(1, 1), nn.LeakyReLU()], "slope of a LeakyReLU is 0.01"),
        ([nn.utils.spectral_norm(nn.Linear(1, 1))], "free of hooks"),
        ([nn.ReLU(), nn.Linear(1, 1)], "layer before ReLU"),
    ]:
        with pytest.raises(cemkit.InputError, match=message):
            cemkit.Mlp(nn.Sequential(*layers))
