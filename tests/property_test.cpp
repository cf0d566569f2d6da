// Any model under any options: controls within bounds, finite results, and the same bytes on any
// number of threads.

#include <rapidcheck.h>

#include <cmath>

#include "cem/tasks/list.hpp"
#include "model/checks.hpp"
#include "support/models.hpp"
#include "support/planning.hpp"
#include "support/shuttle.hpp"

namespace test {
namespace {

using Floats = std::vector<float>;

int whole(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }
bool coin() { return whole(0, 1) == 1; }

template <class Value>
Value one_of(const std::vector<Value>& values) {
  return values[whole(0, static_cast<int>(values.size()) - 1)];
}

template <class Enum>
Enum any() {
  return static_cast<Enum>(whole(0, static_cast<int>(names(Enum{}).size()) - 1));
}

bool is_finite(std::span<const float> numbers) {
  return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
}

/// Rows of controls that the model may be given: in bounds, and among its choices.
bool are_allowed(cem::ModelRef model, std::span<const float> controls) {
  Floats clipped(controls.begin(), controls.end());
  cem::detail::clip_controls(model, cem::detail::read_bounds(model), clipped);
  return std::ranges::equal(controls, clipped);
}

class Property : public OnEveryTarget {
 protected:
  template <class Options>
  static Options any_search() {
    auto options = here<Options>();
    options.threads = 1;
    options.seed = *rc::gen::arbitrary<std::uint64_t>();
    options.samples = coin() || on_gpu() ? whole(2, 40) : whole(2, 700);
    options.elite_fraction = one_of<double>({1e-3, 0.1, 0.37, 1});
    options.iterations = whole(1, 4);
    options.tolerance = one_of<double>({0, 0, 0.3});
    options.covariance = any<cem::Covariance>();
    options.smoothing = one_of<double>({1, 0.6, 0.01});
    options.noise = one_of<double>({0, 0.5, 20});
    options.noise_schedule = any<cem::NoiseSchedule>();
    options.min_spread = one_of<double>({0, 0.01, 1});
    return options;
  }

  template <class Options>
  static Options on_more_threads(Options options) {
    options.threads = whole(2, 9);
    return options;
  }

  static cem::AnyModel any_model() {
    const auto low = static_cast<float>(whole(-3, 2));
    const cem::Range range{low, low + static_cast<float>(whole(0, 3))};
    Rover rover = plain_rover();
    rover.gust = rover.stake = 0.1F;
    rover.luck = {0, 2};
    rover.map.set(10, 10, 255);
    rover.velocity.assign(std::vector(whole(1, 3), amplifier(1)));
    std::vector<cem::AnyModel> models{
        DoubleIntegrator{}, Point{.range = range, .jerk_weight = 1, .end_cost = 1, .end_x = 2},
        Slider{.dt = 0.1F, .goal = 1, .wall = static_cast<float>(whole(-1, 1)), .range = range},
        rover};
    // The emulated GPU has only some kernels.
    if (on_gpu() || coin()) return one_of(models);
    models = {Shuttle{.wall = 1}};
    for (const cem::tasks::Task& task : cem::tasks::all()) models.push_back(task.model);
    return one_of(models);
  }

  static cem::MpcOptions any_planning(cem::ModelRef model) {
    const double dt = model.type().dt(model.data());
    auto options = any_search<cem::MpcOptions>();
    options.method = any<cem::Method>();
    if (options.method == cem::Method::mppi) options.covariance = cem::Covariance::diagonal;
    options.horizon = whole(1, 13);
    options.knots = coin() ? 0 : whole(1, 15);
    options.spread = one_of<double>({1e-6, 0.5, 100});
    options.warm_start = whole(0, 3) > 0;
    options.discount = one_of<double>({1, 0.9, 1e-3});
    options.rollouts = whole(1, 5);
    options.risk = any<cem::Risk>();
    options.cvar_fraction = one_of<double>({0.01, 0.5, 1});
    options.colour = one_of<double>({0, 0.5, 2, 4});
    options.keep_fraction = one_of<double>({0, 0.3, 1});
    options.population_decay = one_of<double>({1, 1.25, 10});
    options.temperature = one_of<double>({1e-6, 1, 1e6});
    options.control_period = dt * std::min(one_of<double>({0, 0.4, 1, 2.5}), 1.0 * options.horizon);
    options.delay = dt * one_of<double>({0, 0, 2, dt == 1 ? 1 : 1.3});
    if (model.type().choice_count == 0 && coin())
      options.rate_limit = {one_of<double>({1e-3, 0.3, 50}) / dt};
    options.batch = one_of<int>({1, 1, 2, 5});
    options.extra_candidates = whole(0, 3);
    return options;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Property, every_target(), testing::PrintToStringParamName());

Floats starts_of(cem::ModelRef model, int count) {
  Floats starts;
  const auto keep = [&](const cem::Episode& episode) {
    starts.insert(starts.end(), episode.state(0).begin(), episode.state(0).end());
  };
  if (model.type().has_start)
    cem::run_open_loop(model, Floats(model.type().control_size()), {count, {}, keep});
  starts.resize(static_cast<std::size_t>(count) * model.type().state_size());
  return starts;
}

TEST_P(Property, Planning) {
  EXPECT_TRUE(rc::check([] {
    const cem::AnyModel model = any_model();
    RC_LOG(model.name());
    const cem::MpcOptions options = any_planning(model);
    const std::size_t controls = model.control_names().size(), size = model.state_names().size();
    const double dt = cem::ModelRef(model).type().dt(cem::ModelRef(model).data());
    cem::AnyMpc one(model, options), many(model, on_more_threads(options));
    Floats states = starts_of(model, options.batch);
    for (int call = 0; call < 4; ++call) {
      const Floats wild(controls * whole(1, 20), static_cast<float>(whole(-99, 99)));
      const int hint = whole(0, 5), problem = whole(0, options.batch - 1);
      for (cem::AnyMpc* mpc : {&one, &many}) {
        if (hint == 0) mpc->set_initial_plan(wild, problem);
        if (hint == 1 && options.extra_candidates > 0 && options.samples > 3)
          mpc->add_candidate(wild, problem);
        if (hint == 2) mpc->set_elapsed(dt * 3.7 * problem);
        if (hint == 3) mpc->reset(problem);
      }
      const std::span<const cem::AnyPlan> plans = one.plan_batch(model, states);
      const std::span<const cem::AnyPlan> others = many.plan_batch(model, states);
      for (int i = 0; i < options.batch; ++i) {
        const cem::AnyPlan& plan = plans[i];
        RC_ASSERT(plan.status != cem::Status::failed && plan.invalid == 0);
        RC_ASSERT(std::isfinite(plan.cost) && is_finite(plan.states));
        RC_ASSERT(are_allowed(model, plan.controls));
        RC_ASSERT(plan.feasible == (plan.violation == 0));
        for (std::size_t at = controls; !options.rate_limit.empty() && at < plan.controls.size();
             ++at) {
          RC_ASSERT(std::abs(double{plan.controls[at]} - plan.controls[at - controls]) <=
                    options.rate_limit[0] * dt);
        }
        RC_ASSERT(plan.controls == others[i].controls && plan.states == others[i].states);
        RC_ASSERT(plan.cost == others[i].cost);
        std::copy_n(&plan.states[size], size, &states[i * size]);
      }
    }
  }));
}

TEST_P(Property, Training) {
  EXPECT_TRUE(rc::check([] {
    auto options = any_search<cem::TrainerOptions>();
    options.samples = std::min(options.samples, whole(2, 150));
    options.spread = one_of<double>({1e-3, 1, 30});
    options.scenarios = whole(1, 5);
    options.searches = whole(1, 3);
    options.exploring_iterations = whole(1, 3);
    options.validation_episodes = whole(1, 70);
    options.hidden = {};
    auto model = one_of<cem::AnyModel>({DoubleIntegrator{}, Shuttle{.wall = 1}});
    if (!on_gpu()) {
      model = any_model();
      if (!cem::ModelRef(model).type().has_start) model = Shuttle{};
      options.hidden.resize(whole(0, 2));
      for (int& width : options.hidden) width = whole(1, 7);
      options.activation = any<cem::Activation>();
    }
    RC_LOG(model.name());
    model.set("steps", whole(1, 9));

    const cem::TrainingResult result = cem::AnyTrainer(model, options).run();
    RC_ASSERT(std::isfinite(result.score.cost) && std::isfinite(result.validation.cost));
    cem::AnyTrainer broken(model, on_more_threads(options));
    for (int steps = whole(0, 3); steps > 0; --steps) broken.step();
    const cem::TrainingResult other =
        cem::AnyTrainer(model, on_more_threads(options), broken.checkpoint()).run();
    RC_ASSERT(other.policy == result.policy && other.score.cost == result.score.cost);

    const auto check_controls = [&](const cem::Episode& episode) {
      for (int step = 0; step < episode.steps(); ++step)
        RC_ASSERT(are_allowed(model, episode.control(step)));
    };
    cem::evaluate(model, result.policy, {whole(1, 40), {}, check_controls}, options);
  }));
}

TEST_P(Property, Optimizing) {
  EXPECT_TRUE(rc::check([] {
    auto options = any_search<cem::OptimizerOptions>();
    const int size = whole(1, 37);
    Floats mean, stddev;
    for (int i = 0; i < size; ++i) {
      mean.push_back(one_of<float>({0, -3, 1e6F, 1e15F}));
      stddev.push_back(one_of<float>({0, 1e-20F, 1, 1e15F}));
      options.lower.push_back(one_of<float>({-INFINITY, -1, 2}));
      options.upper.push_back(one_of<float>({2, 5, INFINITY}));
    }
    cem::Optimizer one(mean, stddev, options), many(mean, stddev, on_more_threads(options));
    for (int iteration = 0; iteration < 5; ++iteration) {
      const std::span<const float> candidates = one.ask();
      RC_ASSERT(std::ranges::equal(candidates, many.ask()));
      RC_ASSERT(is_finite(candidates));
      std::vector<double> costs(options.samples);
      // With a weight of 0 all costs tie.
      const auto weight = one_of<double>({1, -1e200, 0, NAN});
      bool within = true;
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        within &=
            options.lower[i % size] <= candidates[i] && candidates[i] <= options.upper[i % size];
        costs[i / size] += weight * std::abs(candidates[i] - 1);
      }
      RC_ASSERT(within);
      costs[whole(0, options.samples - 1)] = one_of<double>({NAN, -INFINITY, INFINITY});
      RC_ASSERT(one.tell(costs) == !std::isnan(weight));
      many.tell(costs);
      RC_ASSERT(is_finite(one.mean()) && is_finite(one.stddev()) && is_finite(one.best()));
    }
  }));
}

}  // namespace
}  // namespace test
