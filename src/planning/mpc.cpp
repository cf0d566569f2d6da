#include "cem/mpc.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/require.hpp"
#include "fronts/make_engine.hpp"
#include "model/checks.hpp"
#include "search/keys.hpp"
#include "search/search.hpp"

namespace cem {
namespace {

using namespace detail;

// Comparing two plans under noise needs enough rollouts for a standard error.
constexpr int fewest_final_rollouts = 8;

SearchSpec spec_for(const ModelType& type, const MpcOptions& options) {
  require_between("horizon", options.horizon, 1,
                  std::min(limit::dimension / type.control_size(),
                           limit::floats_per_episode / type.record().step(1)));
  require_positive("spread", options.spread, limit::spread);
  require_between("rollouts", options.rollouts, 1, limit::scenarios);
  return {.dimension = options.horizon * type.control_size(),
          .pricing = {&type, {}},
          .scenarios = type.noise_size > 0 ? options.rollouts : 1,
          .steps = options.horizon,
          .inputs = type.state_size() + type.control_size()};
}

}  // namespace

class AnyMpc::Planner {
 public:
  Planner(ModelRef model, const MpcOptions& options)
      : type_(model.type()),
        options_(options),
        bounds_(read_bounds(model)),
        engine_(make_engine(options)),
        search_(*engine_, options, spec_for(type_, options), options.iterations),
        view_(search_.view()),
        final_rollouts_(type_.noise_size > 0 ? std::max(options.rollouts, fewest_final_rollouts)
                                             : 1),
        record_(type_.record().step(options.horizon)) {
    plan_.controls.resize(view_.dimension);
    plan_.states.resize(static_cast<std::size_t>(options.horizon + 1) * type_.state_size());
  }

  const AnyPlan& plan(ModelRef model, std::span<const float> state) {
    if (&model.type() != &type_)
      refuse("the model's type", model.type().name, type_.name, ", as at set-up");
    check_state(type_, state);
    read_bounds(model, bounds_);

    std::memcpy(view_.model, model.data(), type_.size);
    std::ranges::copy(state, view_.inputs);
    start_search();
    search_.run(options_.iterations);

    std::copy_n(mean_is_clearly_worse() ? view_.best : view_.mean, view_.dimension,
                plan_.controls.begin());
    report();
    ++calls_;
    return plan_;
  }

  std::vector<std::vector<float>> elite_states(int most) {
    std::vector<std::vector<float>> result;
    for (const std::vector<float>& controls : search_.elites(0, calls_ > 0 ? most : 0)) {
      predict(controls.data(), result.emplace_back(plan_.states.size()));
    }
    return result;
  }

  void reset() {
    calls_ = 0;
    std::ranges::fill(plan_.controls, 0.0F);
  }

  [[nodiscard]] Backend backend() const { return engine_->backend(); }

 private:
  /// The spread starts afresh in every call, so a plan that has converged can still follow a
  /// change.
  void start_search() {
    const int controls = type_.control_size();
    for (int control = 0; control < controls; ++control) {
      const auto [low, high] = bounds_[control];
      const float last = plan_.controls[control];
      previous_control()[control] = calls_ == 0 ? std::clamp(last, low, high) : last;
      for (int index = control; index < view_.dimension; index += controls) {
        view_.lower[index] = low;
        view_.upper[index] = high;
        view_.initial_stddev[index] = static_cast<float>(options_.spread) * (high - low) / 2;
        const int shifted = index + controls < view_.dimension ? index + controls : index;
        view_.mean[index] = options_.warm_start ? plan_.controls[shifted] : 0;
      }
    }
    search_.restart(calls_);
    view_.settings->first_step = calls_;
  }

  /// The mean of good plans is usually better and smoother than any of them, but the mean of two
  /// ways round an obstacle goes through it. So both are priced on the same fresh noise.
  bool mean_is_clearly_worse() {
    if (!std::isfinite(view_.standing->best_cost)) return false;
    double sum = 0;
    double sum_of_squares = 0;
    for (int rollout = 0; rollout < final_rollouts_; ++rollout) {
      const double of_mean = price(view_.mean, Purpose::choosing_plan, rollout);
      if (!std::isfinite(of_mean)) return true;
      const double excess = of_mean - price(view_.best, Purpose::choosing_plan, rollout);
      sum += excess;
      sum_of_squares += excess * excess;
    }
    const double excess = sum / final_rollouts_;
    const double variance = std::max(sum_of_squares / final_rollouts_ - excess * excess, 0.0);
    return std::isfinite(excess) &&
           excess > 2 * std::sqrt(variance / std::max(final_rollouts_ - 1, 1));
  }

  void report() {
    double cost = 0;
    for (int rollout = 0; type_.noise_size > 0 && rollout < final_rollouts_; ++rollout) {
      cost += price(plan_.controls.data(), Purpose::reporting_plan, rollout) / final_rollouts_;
    }
    predict(plan_.controls.data(), plan_.states);
    // Controls after an episode's end cost nothing, so the search leaves them random.
    const int idle = static_cast<int>(record_[RecordLayout::steps]) * type_.control_size();
    for (int index = idle; index < view_.dimension; ++index) {
      plan_.controls[index] = std::clamp(0.0F, view_.lower[index], view_.upper[index]);
    }
    plan_.cost = type_.noise_size > 0 ? static_cast<float>(cost) : record_[RecordLayout::cost];
    plan_.iterations = search_.iterations();
    plan_.invalid = view_.standing->invalid;
    plan_.status = search_.converged() ? Status::converged : Status::iteration_limit;
    if (!std::isfinite(view_.standing->best_cost) || !std::isfinite(plan_.cost))
      plan_.status = Status::failed;
  }

  void predict(const float* controls, std::vector<float>& states) {
    simulate(controls, {.noisy = false, .traced = true});
    // An episode that ends early stays in its final state.
    const auto steps = static_cast<int>(record_[RecordLayout::steps]);
    auto next = states.begin();
    for (int step = 0; step <= options_.horizon; ++step) {
      const int from = step < steps ? type_.record().step(step) : RecordLayout::final_state;
      next = std::copy_n(&record_[from], type_.state_size(), next);
    }
  }

  double price(const float* controls, Purpose purpose, int rollout) {
    simulate(controls, {.key = stream_key(options_.seed, purpose, calls_), .episode = rollout});
    return record_[RecordLayout::cost];
  }

  // On the host for both back ends: a lone rollout is a serial chain, which a CPU runs faster.
  void simulate(const float* controls, Simulation simulation) {
    simulation.start = view_.inputs;
    simulation.previous = previous_control();
    simulation.first_step = view_.settings->first_step;
    simulation.steps = options_.horizon;
    const std::ptrdiff_t size = type_.control_size();
    const auto follow = [&](int step, const float* /*state*/, float* control) {
      for (std::ptrdiff_t i = 0; i < size; ++i) control[i] = controls[step * size + i];
    };
    type_.simulate(view_.model, simulation, follow, record_.data());
  }

  [[nodiscard]] float* previous_control() const { return view_.inputs + type_.state_size(); }

  const ModelType& type_;
  MpcOptions options_;
  std::vector<Range> bounds_;
  std::unique_ptr<Engine> engine_;
  Search search_;
  const SearchView& view_;
  int final_rollouts_;
  std::vector<float> record_;
  AnyPlan plan_;
  std::int64_t calls_ = 0;
};

AnyMpc::AnyMpc(ModelRef model, const MpcOptions& options)
    : planner_(std::make_unique<Planner>(model, options)) {}
AnyMpc::AnyMpc(AnyMpc&& other) noexcept = default;
AnyMpc& AnyMpc::operator=(AnyMpc&& other) noexcept = default;
AnyMpc::~AnyMpc() = default;

const AnyPlan& AnyMpc::plan(ModelRef model, std::span<const float> state) {
  return planner_->plan(model, state);
}
std::vector<std::vector<float>> AnyMpc::elite_states(int most) {
  return planner_->elite_states(most);
}
void AnyMpc::reset() { planner_->reset(); }
Backend AnyMpc::backend() const { return planner_->backend(); }

}  // namespace cem
