#include <algorithm>
#include <cmath>
#include <limits>

#include "base/require.hpp"
#include "cem/episodes.hpp"
#include "fronts/tally.hpp"
#include "model/checks.hpp"
#include "planning/plant.hpp"
#include "search/keys.hpp"
#include "search/pace.hpp"

namespace cem {
namespace {

using namespace detail;

/// The nearest-rank percentile.
double percentile(std::vector<float>& values, double share) {
  if (values.empty()) return 0;
  const auto rank =
      static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(values.size()))) - 1;
  std::ranges::nth_element(values, values.begin() + rank);
  return as_written(values[rank]);
}

bool is_finite(std::span<const float> numbers) {
  return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
}

/// One episode of the plant, a step at a time.
class Drive {
 public:
  Drive(const Plant& plant, Simulation whole)
      : plant_(plant),
        model_(plant.model),
        type_(model_.type()),
        whole_(whole),
        bounds_(read_bounds(model_)),
        record_(type_.record().step(0)),
        applied_(static_cast<std::size_t>(whole.steps) * type_.control_size()) {
    clip_controls(model_, bounds_, applied_);
    simulate(whole_, 0);
  }

  [[nodiscard]] std::span<const float> state() const {
    return std::span(record_).subspan(RecordLayout::final_state, type_.state_size());
  }
  [[nodiscard]] bool running() const {
    return step_ < whole_.steps &&
           (type_.done == nullptr || !type_.done(model_.data(), state().data()));
  }

  /// Sends a control, and runs until the next call.
  void advance(std::span<const float> control) {
    const int arrival = step_ + plant_.delay_steps;
    for (int step = arrival; step < std::min(arrival + plant_.steps_per_call, whole_.steps);
         ++step) {
      std::ranges::copy(control, applied(step).begin());
      clip_controls(model_, bounds_, applied(step));
    }
    Simulation part = whole_;
    part.start = state().data();
    part.previous = step_ > 0 ? applied(step_ - 1).data() : nullptr;
    part.moment = {step_, step_ * type_.dt(model_.data())};
    part.normals_used = step_ * type_.noise_size;
    simulate(part, std::min(plant_.steps_per_call, whole_.steps - step_));
  }

  /// Runs the episode again in one piece, which gives the same numbers.
  void report(Tally& tally) {
    std::vector<float> record(type_.record().step(whole_.traced ? whole_.steps : 0));
    whole_.controls = applied_.data();
    type_.simulate(model_.data(), whole_, nullptr, record.data());
    tally.add(record);
  }

 private:
  std::span<float> applied(std::size_t step) {
    return std::span(applied_).subspan(step * bounds_.size(), bounds_.size());
  }

  void simulate(Simulation part, int steps) {
    part.controls = applied(step_).data();
    part.steps = steps;
    part.traced = false;
    type_.simulate(model_.data(), part, nullptr, record_.data());
    step_ += steps;
  }

  const Plant& plant_;
  ModelRef model_;
  const ModelType& type_;
  Simulation whole_;
  std::vector<Range> bounds_;
  std::vector<float> record_;
  std::vector<float> applied_;
  int step_ = 0;
};

/// Drives a batch of episodes under one planner.
class Loop {
 public:
  Loop(ModelRef model, const MpcOptions& options, const EpisodeOptions& episodes,
       const PlanObserver& on_plan)
      : model_(model),
        episodes_(episodes),
        on_plan_(on_plan),
        mpc_(model, options),
        states_(static_cast<std::size_t>(options.batch) * model.type().state_size()),
        no_control_(model.type().control_size(), std::numeric_limits<float>::quiet_NaN()) {}

  void run(std::vector<Drive>& drives, int steps_per_call) {
    mpc_.reset();
    for (int i = 0; !episodes_.initial_plan.empty() && i < std::ssize(drives); ++i)
      mpc_.set_initial_plan(episodes_.initial_plan, i);
    for (int step = 0; std::ranges::any_of(drives, &Drive::running); step += steps_per_call) {
      const std::span<const AnyPlan> plans = plan(drives);
      for (std::size_t i = 0; i < drives.size(); ++i) {
        if (!drives[i].running()) continue;
        if (is_finite(drives[i].state())) {
          count(plans[i]);
          if (on_plan_) on_plan_(step, plans[i], mpc_);
          drives[i].advance(std::span(plans[i].controls).first(no_control_.size()));
        } else {
          // The episode runs out with NaN controls, so that the record shows where it diverged.
          ++score_.failed_plans;
          drives[i].advance(no_control_);
        }
      }
    }
  }

  ClosedLoopScore score(const Tally& tally) {
    static_cast<Score&>(score_) = tally.score(mpc_.backend());
    score_.median_ms = percentile(score_.times_ms, 0.5);
    score_.p99_ms = percentile(score_.times_ms, 0.99);
    score_.max_ms = percentile(score_.times_ms, 1);
    const double plans = std::max(plans_, 1.0);
    score_.mean_iterations /= plans;
    for (std::size_t i = 0; i < terms_.size(); ++i)
      score_.plan_terms[i].cost = static_cast<float>(terms_[i] / plans);
    return score_;
  }

 private:
  /// An episode that is over keeps its place in the batch, at its last state.
  std::span<const AnyPlan> plan(const std::vector<Drive>& drives) {
    bool needed = false;
    for (int i = 0; i < std::ssize(drives); ++i) {
      const std::span<const float> state = drives[i].state();
      if (!drives[i].running() || !is_finite(state)) continue;
      needed = true;
      std::ranges::copy(state, &states_[i * state.size()]);
      for (const std::vector<float>& candidate : episodes_.candidates)
        mpc_.add_candidate(candidate, i);
    }
    if (!needed) return {};
    const Clock::time_point start = Clock::now();
    const std::span<const AnyPlan> plans = mpc_.plan_batch(model_, states_);
    score_.times_ms.push_back(static_cast<float>(1000 * seconds_between(start, Clock::now())));
    return plans;
  }

  void count(const AnyPlan& plan) {
    if (plan.status == Status::failed) {
      ++score_.failed_plans;
      return;
    }
    ++plans_;
    score_.infeasible_plans += plan.feasible ? 0 : 1;
    score_.mean_iterations += plan.iterations;
    score_.plan_terms = plan.terms;
    terms_.resize(plan.terms.size());
    for (std::size_t i = 0; i < terms_.size(); ++i) terms_[i] += plan.terms[i].cost;
  }

  ModelRef model_;
  const EpisodeOptions& episodes_;
  const PlanObserver& on_plan_;
  AnyMpc mpc_;
  std::vector<float> states_;
  std::vector<float> no_control_;
  ClosedLoopScore score_;
  double plans_ = 0;
  std::vector<double> terms_;
};

}  // namespace

ClosedLoopScore run_closed_loop(ModelRef model, const MpcOptions& options,
                                const EpisodeOptions& episodes, const PlanObserver& on_plan) {
  const Plant plant(model, options, episodes);
  check_tables(plant.model);
  if (on_plan && options.batch > 1) refuse("batch", options.batch, "1 for plans to be observed");
  Tally tally(model.type(), episodes);
  Simulation simulation{.steps = episode_steps(plant.model),
                        .key = stream_key(options.seed, Purpose::episodes),
                        .traced = tally.traced()};
  MpcOptions sized = options;
  sized.batch = std::min(options.batch, tally.episodes());
  sized.extra_candidates =
      std::max(options.extra_candidates, static_cast<int>(episodes.candidates.size()));
  Loop loop(model, sized, episodes, on_plan);
  while (simulation.episode < tally.episodes()) {
    std::vector<Drive> drives;
    for (; std::ssize(drives) < sized.batch && simulation.episode < tally.episodes();
         ++simulation.episode) {
      simulation.start = tally.start(simulation.episode);
      drives.emplace_back(plant, simulation);
    }
    loop.run(drives, plant.steps_per_call);
    for (Drive& drive : drives) drive.report(tally);
  }
  return loop.score(tally);
}

}  // namespace cem
