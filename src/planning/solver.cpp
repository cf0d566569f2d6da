#include "planning/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/host_memory.hpp"
#include "fronts/make_engine.hpp"
#include "model/checks.hpp"
#include "search/ranking.hpp"
#include "search/shaping.hpp"

namespace cem::detail {
namespace {

/// A Simulator's function gets device memory only if it asks for that.
ComputeOptions compute_for(ModelRef model, ComputeOptions options) {
  if (options.backend == Backend::automatic && Simulator::behind(model) != nullptr)
    options.backend = Backend::cpu;
  return options;
}

/// A problem keeps its plan's states and three sequences of controls. A thread keeps two trials,
/// and the planner one more.
std::size_t bytes_for_plans(const ModelType& type, const Layout& layout, std::size_t threads) {
  const std::size_t steps = layout.spec.steps;
  const std::size_t trial = steps * type.control_size() + type.record().step(layout.spec.steps);
  return sizeof(float) *
         (steps * layout.spec.problems * (type.state_size() + 3 * type.control_size()) +
          (2 * threads + 1) * trial);
}

}  // namespace

Solver::Solver(ModelRef model, const MpcOptions& options)
    : simulator_(Simulator::behind(model)),
      layout_(layout_for(model, options)),
      engine_(make_engine(compute_for(model, options))),
      search_(*engine_, options, layout_.spec, layout_.timed ? 1 : options.iterations) {
  if (simulator_ != nullptr) {
    search_.set_pricer([this](const float* controls, float* costs, int count) {
      simulator_->price({controls, costs, count, layout_.spec.steps, layout_.spec.plan.control_size,
                         backend(), engine_->stream()});
    });
    return;
  }
  // Tables may still be empty here, with only their room reserved.
  search_.set_model(model);
  if (layout_.fresh_in_lanes) lanes_ = model.type().cpu.at(cpu_variant(options));
  const int threads = engine_->host_threads(options.batch);
  require_host_memory(bytes_for_plans(model.type(), layout_, threads));
  for (int thread = 0; thread < threads; ++thread)
    contests_.emplace_back(model.type(), options.horizon, rules(options));
  if (layout_.timed) rehearse(model, options);
}

/// Learns the pace, so that the first real call keeps its deadline too.
void Solver::rehearse(ModelRef model, MpcOptions options) {
  options.iterations = 1;
  const Timing timing = timing_for(model, options, {});
  const std::vector<Range> bounds = read_bounds(model);
  const std::vector<float> states(static_cast<std::size_t>(options.batch) *
                                  model.type().state_size());
  std::vector<AnyPlan> plans(options.batch);
  std::vector<Problem> problems;
  for (int i = 0; i < options.batch; ++i)
    problems.emplace_back(model.type(), i).reserve(layout_, timing, plans[i]);
  for (int call = 0; call < 5; ++call) {
    // A call that is already late shows what the smallest population takes.
    const Clock::time_point began = call == 1 ? Clock::now() - std::chrono::years(1) : Clock::now();
    solve({began, options, timing, model, bounds, states}, problems, plans);
  }
  for (int i = 0; i < options.batch; ++i) search_.restart(i, 0);
}

void Solver::solve(const Call& call, std::span<Problem> problems, std::span<AnyPlan> plans) {
  const MpcOptions& options = call.options;
  const SearchView& view = search_.view();
  search_.tune(options, variation_for(options));
  if (simulator_ == nullptr) search_.set_model(call.model);
  set_limits(call);
  for (std::size_t i = 0; i < problems.size(); ++i)
    problems[i].begin(search_, call.timing, options.warm_start,
                      call.states.data() + i * view.plan.state_size);

  bool cut_short = false;
  if (layout_.timed) {
    // Falling back from an infeasible plan takes longer than most calls do.
    const double margin = view.constrained() && layout_.fresh_rollouts > 0 ? 3 : 1.2;
    const std::chrono::duration<double> budget(options.deadline_ms / 1000 -
                                               margin * finishing_.median());
    cut_short = search_.run_until(call.began + std::chrono::duration_cast<Clock::duration>(budget),
                                  options.iterations);
  } else {
    search_.run(options.iterations);
  }

  const Clock::time_point searched = Clock::now();
  if (simulator_ != nullptr) {
    finish_outside(problems.front(), plans.front());
  } else {
    const Outset judging = rules(options);
    engine_->on_host(view.problems, [&](int i, int thread) {
      problems[i].finish(view, judging, contests_[thread], plans[i]);
    });
  }
  for (AnyPlan& plan : plans) {
    plan.iterations = search_.iterations();
    if (plan.status == Status::failed) continue;
    if (cut_short) plan.status = Status::deadline;
    if (search_.converged()) plan.status = Status::converged;
  }
  if (layout_.timed) finishing_.add(seconds_between(searched, Clock::now()));
}

void Solver::finish_outside(Problem& problem, AnyPlan& plan) {
  const SearchView& view = search_.view();
  const int count = std::min(problem.finalists(view), view.samples);
  const auto row = [&](int index) {
    return search_.rows() + std::ptrdiff_t{index} * view.controls.rows;
  };
  for (int i = 0; i < count; ++i) {
    problem.write_finalist(view, i, plan.controls);
    std::ranges::copy(plan.controls, row(i));
  }
  const float* costs = search_.price_rows(count);
  const float* lowest =
      std::ranges::min_element(costs, costs + count, {}, [](float cost) { return cost_key(cost); });
  problem.write_finalist(view, static_cast<int>(lowest - costs), plan.controls);
  plan.terms.front().cost = plan.cost = *lowest;
  plan.feasible = std::isfinite(plan.cost);
  problem.adopt(view, plan);
}

Outset Solver::rules(const MpcOptions& options) {
  return {.model = model().data(),
          .discount = static_cast<float>(options.discount),
          .tail = static_cast<float>(variation_for(options).tail),
          .fresh_rollouts = layout_.fresh_rollouts,
          .lanes = lanes_,
          .seed = options.seed};
}

void Solver::set_limits(const Call& call) {
  const SearchView& view = search_.view();
  const MpcOptions& options = call.options;
  const auto period = static_cast<float>(call.timing.period_steps);
  const float spacing = knot_spacing(view);
  view.settings->held_steps = static_cast<int>(std::ceil(period));
  if (view.plan.choices > 0) call.model.type().choices(call.model.data(), view.choices);
  for (int control = 0; control < view.plan.control_size; ++control) {
    const auto [low, high] = call.bounds[control];
    const auto spread =
        static_cast<float>(for_control(options.control_spread, control, options.spread));
    const float max_change =
        options.rate_limit.empty()
            ? std::numeric_limits<float>::infinity()
            : static_cast<float>(for_control(options.rate_limit, control, 0) * call.timing.dt);
    view.max_change[control] = max_change;
    float steps = period;
    for (int index = control; index < view.dimension;
         index += view.plan.control_size, steps += spacing) {
      view.lower[index] = low;
      view.upper[index] = high;
      // A spread far beyond what the actuator can reach would drown the warm start.
      view.initial_stddev[index] = spread * std::min((high - low) / 2, max_change * steps);
    }
  }
}

}  // namespace cem::detail
