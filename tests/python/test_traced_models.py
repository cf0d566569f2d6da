"""Each model costs seconds to compile, so a few large ones cover everything."""

import abc
import copy
import dataclasses
import json
import math
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cemkit
from cemkit._traced import RULES

MATRIX = np.array([[1, 2], [3, 4.0]])
LOGIC = [name for name in RULES if name.startswith(("logical", "bitwise", "invert"))]


def formulas(x, y):
    """Runs on plain numbers too, which gives the reference."""
    pair = cemkit.array([x, y])
    for name in sorted(RULES.keys() - {"clip"}):
        function = getattr(np, name)
        yield function(*((x > 0.5, y > 0.5) if name in LOGIC else (x, y))[: function.nin])
    yield from (x**0, x**1, (-x) ** 3, x**-2, x**0.5, x**1.7, 2**x, -x % 0.25, 1 - -x, (x > y) * 3)
    yield from (np.clip(x, 0.4, 0.6), np.clip(x, None, y), *np.clip(pair, 0.4, 0.6))
    yield from (cemkit.where(x < y, x, 2), np.where(x < y, 1, y), *np.where(pair > 0.5, pair, -1))
    yield from (*MATRIX @ pair, pair @ pair, pair.sum(), pair.mean(), pair.max(), np.min(pair))
    yield from (np.linalg.norm(pair), (pair > 0.5).any(), np.all(pair > 0.5), sum(pair))
    yield from (*np.sin(np.array([x, y])), *np.maximum(np.concatenate([pair, [1]]), 0.5))
    yield from (cemkit.wrap_angle(10 * x), *cemkit.wrap_angle(10 * pair), np.minimum(x, np.inf))
    yield from (np.maximum(0, x + np.nan), np.minimum(0, x + np.nan), np.maximum(x + np.nan, y))
    yield from (cemkit.where(x < y, x > 0.5, True) & (y > 0.5), ~np.where(x < y, True, y > 0.5))
    total = np.zeros(2)
    total += pair
    total *= x
    yield from total


COUNT = len(list(formulas(0.3, 0.8)))


class Formulas(cemkit.Model):
    state, control = f"out[{COUNT}]", "x y"
    bounds = 0, 1
    mask = True, False

    def __init__(self):
        self.unmasked = lambda: ~self.mask

    def step(self, s, u):
        return list(formulas(*u))

    def cost(self, s, u):
        return np.sum(self.unmasked() & (cemkit.array(u) > 0.5))


def test_maths_agrees_with_numpy():
    controls = [[0.3, 0.8], [0.7, 0.2], [0.9, 0.6]]
    plan = cemkit.Mpc(Formulas).roll_out(np.zeros(COUNT), controls)
    # Single precision, through a few operations.
    assert_allclose(plan.states[1:], [list(formulas(*u)) for u in np.array(controls)], atol=5e-6)
    assert plan.cost == 2


@pytest.mark.parametrize(
    "bounds",
    [
        (-np.ones(2), np.ones(2)),
        [[-1, -1], [1, 1]],
        ((-2, -1), (2, 1)),
        np.array([[0, 10], [1, 20]]),
    ],
)
def test_bounds_that_may_be_lows_and_highs_are_refused(bounds):
    with pytest.raises(cemkit.InputError, match=r"cemkit\.Range"):
        cemkit.Mpc(np.sum, bounds=bounds)
    with pytest.raises(cemkit.InputError, match=r"cemkit\.Range"):
        Formulas().bounds = bounds


def test_bounds_that_are_plainly_rows_are_taken():
    class Pair(cemkit.Model):
        state, control = "x", "a b"
        bounds = cemkit.Range(0, 1), cemkit.Range(2, 3)

        def step(self, s, u):
            return s

        def cost(self, s, u):
            return 0

    mpc = cemkit.Mpc(copy.copy(Pair()))
    for bounds in (Pair.bounds, [(0, 10), (1, 20)], np.array([[-1, 1], [-2, 2]]), [[-1, 1]] * 2):
        mpc.model.bounds = bounds
        assert_array_equal(mpc.roll_out([0], [[-99, -99], [99, 99]]).controls.T, bounds)


def test_a_closure_over_the_model_follows_its_fields():
    mpc = cemkit.Mpc(Formulas)
    mpc.model.mask = False, False
    assert mpc.roll_out(np.zeros(COUNT), [[1, 1]]).cost == 2


def linear(weight):
    return [cemkit.Layer(weight, np.zeros(len(weight)))]


class Rover(cemkit.Model):
    """Has every optional part and kind of field, under names that C++ cannot take."""

    state = "new", "NAN", "θ[2]"
    control = "T"
    noise = "errno"
    plan_defaults = {"horizon": 3}  # noqa: RUF012
    double, linux, µ, dt, steps = 2, True, 0, 0.5, 4
    goal = 5, 6
    terrain = cemkit.Grid([[1, 2], [3, 4]], resolution=10, origin=(-10, -10), outside=9)
    route = cemkit.Path([[0, 1], [10, 1]])
    network = None

    def bounds(self):
        return {"T": (-self.double, self.double)}

    def randomize(self, random):
        return {"gain": random.uniform(1 - self.µ, 1 + self.µ)}

    def start(self, random):
        return random.uniform(0, 1), 0, random.normal(size=2)

    def observe(self, s):
        return {"gap": self.goal[0] - s.new, "both": s.θ}

    def step(self, s, u, context):
        push = context.parameters.gain * u.T + self.µ * context.noise.errno
        return s._replace(new=s.new + push, NAN=context.time, θ=self.network(s.θ))

    def cost(self, s, u, context):
        return {
            "this": cemkit.where(self.linux, abs(context.next.new - self.goal[0]), 0),
            "ground": self.terrain.nearest(s.new, 1) + 0 * self.terrain.bilinear(s.new, 1),
            "route": self.route.nearest(s.new, 0).distance + 0 * self.route.at(s.new).x,
            "change": 0.01 * (u.T - context.previous.T) * context.step,
        }

    def violation(self, s, u):
        return s.new - 50

    def final_cost(self, s, u):
        return self.goal[1] + self.steps

    def success(self, s, u):
        return abs(s.new - self.goal[0]) < 0.5

    def done(self, s):
        return s.new < -50

    def draw(self, s, canvas):
        canvas.view((-1, 9), (-1, 1))
        canvas.line(0, 0, s.new, 0, "guide")
        canvas.circle(*self.goal, 0.123, "goal")
        canvas.box(s.new, 0, 1, 1, 0)
        canvas.polygon([(0, 0), (s.new, 1), (1, 0)])
        canvas.grid(self.terrain)
        canvas.path(self.route, 0.5)
        canvas.marker(s.new, 0)
        canvas.goal(*self.goal)


@pytest.fixture
def rover():
    return Rover(network=cemkit.Mlp(linear(MATRIX)))


def roll_out(model, start=(1, 0, 1, 0)):
    return cemkit.Mpc(model).roll_out(start, [1, 9])


def test_every_part_reaches_the_engine(rover):
    assert rover.state_names == ["new", "NAN", "θ[0]", "θ[1]"]
    assert rover.observation_names == ["gap", "both[0]", "both[1]"]
    plan = roll_out(rover)
    assert_array_equal(plan.states, [[1, 0, 1, 0], [2, 0, 1, 3], [4, 0.5, 7, 15]])
    terms = {"this": 4, "ground": 8, "route": 2, "change": 0.01, "final_cost": 10}
    assert plan.terms == pytest.approx(terms)
    assert roll_out(rover, [51, 0, 0, 0]).violation == 3
    assert cemkit.run_open_loop(rover, [1], starts=[[-60, 0, 0, 0]], record=True).cost == 10
    assert cemkit.Mpc(rover).options["horizon"] == 3
    assert cemkit.check(rover) == []

    run = cemkit.run_closed_loop(rover, episodes=2, record=True, page=True)
    assert run.success_rate == 1
    assert len({*run.recorded[0].states[0]}) == 4
    assert "0.123" in run.page.html
    rover.µ = 0.5
    first, second = cemkit.run_open_loop(rover, [1], starts=[[0] * 4] * 2, record=True).recorded
    assert first.cost != second.cost


def test_fields_change_with_no_compiler(rover, monkeypatch):
    mpc = cemkit.Mpc(rover)
    monkeypatch.setenv("CXX", "/missing")
    rover.goal, rover.double = np.array([0, 1]), 3
    rover.terrain = cemkit.Grid([[7]], outside=20)
    rover.route = cemkit.Path([[0, 3, 0], [10, 3, 1]])
    rover.network = cemkit.Mlp(linear(np.eye(2)), linear(3 * np.eye(2)), output_offset=[0, 1])
    plan = mpc.roll_out([1, 0, 1, 0], [9])
    assert_array_equal(plan.states[1], [4, 0, 2, 1])
    assert plan.terms == {"this": 4, "ground": 20, "route": 3, "change": 0, "final_cost": 5}
    assert_array_equal(rover.goal, [0, 1])
    assert Rover.double == 2


def test_a_copy_has_the_same_fields(rover):
    Path("route.csv").write_text("x,y\n0,4\n9,4\n")
    rover.route, rover.linux, rover.goal = "route.csv", False, (1, 2)
    rover.network = cemkit.Mlp(linear(np.eye(2)))
    assert roll_out(rover).terms["route"] == 8
    for twin in copy.deepcopy(rover), pickle.loads(pickle.dumps(rover)):
        assert twin.fields == rover.fields
        assert roll_out(twin).terms == roll_out(rover).terms


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("goal", [1, np.nan], r"goal\[1\] is nan"),
        ("goal", [1, 2, 3], r"shape of goal is \(3,\)"),
        ("terrain", cemkit.Grid([[np.inf]], outside=1), "finite"),
        ("terrain", cemkit.Path([[0, 0]]), "type of terrain is Path, but must be Grid"),
        ("network", cemkit.Mlp(linear(np.eye(3))), "number of inputs is 3"),
    ],
)
def test_a_refused_field_changes_nothing(rover, name, value, message):
    before = rover.fields, roll_out(rover).terms
    with pytest.raises(cemkit.InputError, match=message):
        setattr(rover, name, value)
    assert (rover.fields, roll_out(rover).terms) == before


def test_a_write_that_would_be_lost_is_refused(rover):
    with pytest.raises(ValueError, match="read-only"):
        rover.goal[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        rover.terrain.cells[0] = 1


def test_it_compiles_for_the_gpu(rover):
    try:
        cemkit.compile_ahead(rover, 87, "kernels")
    except cemkit.Error as error:
        if "without CUDA" not in str(error):
            raise
        pytest.skip("needs a build with CUDA")
    assert list(Path("kernels").rglob("*"))


@dataclasses.dataclass
class Switch(cemkit.Model):
    target: float = 3
    steps: int = 5
    state, control = "level", "move"
    choices = -1, 0, 1

    def start(self, random):
        return random.uniform(-0.1, 0.1)

    def step(self, s, u):
        return {"level": s.level + u.move}

    def cost(self, s, u):
        return abs(s.level - self.target)


def test_a_dataclass_with_choices_trains():
    result = cemkit.Trainer(Switch(target=-2), iterations=20, searches=1).run()
    assert_array_equal(result.policy.act([[0], [-1], [-2]]), [[-1], [-1], [0]])
    result.policy.save("policy.json")
    saved = json.loads(Path("policy.json").read_text())
    assert (saved["task"], saved["fields"]["target"]) == ("python:Switch", -2)


def add_through_another_name(self, s, u):
    total = other = np.zeros(1)
    other += u.u
    return s.x - 2 * total


def model_with(**parts):
    usual = {
        "state": "x",
        "control": "u",
        "gain": 2,
        "bounds": (-1, 1),
        "step": lambda self, s, u: s,
        "cost": lambda self, s, u: s.x,
    }
    return type("Toy", (cemkit.Model,), usual | parts)


@pytest.mark.parametrize(
    ("parts", "error", "message"),
    [
        ({"cost": lambda self, s, u: 1 if s.x > 0 else 2}, ValueError, r"(?s)Toy.cost.*where\("),
        ({"cost": lambda self, s, u: max(s.x, self.gain)}, ValueError, "np.maximum"),
        ({"cost": lambda self, s, u: math.sin(s.x)}, TypeError, r"np\.sin"),
        ({"cost": lambda self, s, u: range(self.gain)}, TypeError, "is a constant"),
        ({"cost": lambda self, s, u: np.cbrt(s.x)}, ValueError, "cannot use np.cbrt"),
        ({"cost": lambda self, s, u: (s.x, s.x)}, TypeError, "one number"),
        ({"cost": lambda self, s, u: None}, ValueError, "returns nothing"),
        ({"cost": None}, ValueError, "Toy needs `cost`"),
        ({"step": lambda self, s, u: (1, 2)}, ValueError, "Toy.step.* is 2, but must be 1"),
        ({"step": lambda self, s, u: {"z": 1}}, ValueError, "'z'"),
        ({"state": "x x"}, ValueError, "twice"),
        ({"state": 'x";'}, ValueError, "Python attribute"),
        ({"state": 3}, TypeError, "state is 3"),
        ({"cost": lambda self, s, u: self.gain & 1}, ValueError, "take conditions"),
        ({"cost": lambda self, s, u: (s.x > 0) & u.u < 1}, ValueError, "take conditions"),
        ({"cost": lambda self, s, u: np.nan_to_num(s.x)}, TypeError, "cannot use np.nan_to_num"),
        ({"cost": lambda self, s, u: np.round(s.x)}, TypeError, "cannot use np.round"),
        ({"step": add_through_another_name}, ValueError, r"a = a \+ x"),
        ({"step": lambda self, s, u: s.x + np.random.normal()}, ValueError, "For np.random"),
        ({"step": lambda self, s, u: setattr(self, "gain", u.u)}, ValueError, "assigns self.gain"),
        ({"gain": [0], "step": lambda self, s, u: self.gain.fill(u.u)}, ValueError, "read-only"),
        ({"dt": property(lambda self: 0.1)}, TypeError, "dt is .*a plain number"),
        ({"control": "u[3]", "bounds": [[-1] * 3, [1] * 3]}, ValueError, "lows and then the highs"),
        ({"control": "a b", "bounds": lambda self: (-MATRIX[0], MATRIX[0])}, ValueError, "lows"),
        (
            {"control": "a b", "top": 1, "bounds": lambda self: [[-self.top] * 2, [self.top] * 2]},
            ValueError,
            "lows",
        ),
        ({"control": "a b", "bounds": lambda self: {"a": (0, 1)}}, ValueError, "lacks b"),
        ({"done": 3}, TypeError, "done is 3, but must be a method"),
    ],
)
def test_mistakes_are_explained(parts, error, message):
    with pytest.raises(error, match=message):
        model_with(**parts)()


def test_a_model_may_have_an_abstract_base():
    class Base(cemkit.Model, abc.ABC):
        @abc.abstractmethod
        def cost(self, s, u): ...

    with pytest.raises(TypeError, match="abstract"):
        Base()


def test_an_unknown_field_names_the_nearest():
    with pytest.raises(cemkit.InputError, match=r"gian.*gain"):
        model_with()(gian=1)


def test_a_missing_compiler_is_explained(monkeypatch):
    monkeypatch.setenv("CXX", "/missing/c++")
    with pytest.raises(cemkit.Error, match="compiler"):
        model_with()()


def test_an_unwritable_cache_is_explained(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    with pytest.raises(cemkit.Error, match="cache"):
        model_with()()


def test_a_header_has_arrays_and_structs_as_attributes():
    Path("dot.hpp").write_text("""
        #include <cem/model.hpp>
        struct Dot {
          struct Goal { float x = 1; CEM_FIELDS(x) } goal;
          float limits[2] = {-1, 1};
          CEM_FIELDS(goal, limits)
          template <class T> struct State { T x; CEM_FIELDS(x) };
          template <class T> struct Control { T u; CEM_FIELDS(u) };
          Control<cem::Range> bounds() const { return {{limits[0], limits[1]}}; }
          template <class T> State<T> step(State<T> s, Control<T> c) const { return {s.x + c.u}; }
          template <class T> T cost(State<T> s, Control<T>) const { return s.x - goal.x; }
        };""")
    mpc = cemkit.Mpc(Path("dot.hpp"))
    mpc.model.goal.x, mpc.model.limits = 5, [0, 2]
    assert (mpc.model.goal.x, mpc.roll_out(0, [9, 9]).cost) == (5, -8)
    mpc.model.limits = [2, 0]
    assert [finding.kind for finding in cemkit.check(mpc.model)] == ["bad_field"]

    Path("broken.hpp").write_text("struct Broken { oops };")
    with pytest.raises(cemkit.InputError, match=r"broken\.hpp:1"):
        cemkit.load_model("broken.hpp")
