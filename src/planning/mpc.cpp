// Checks what a caller gives a planner, before anything changes.

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/require.hpp"
#include "cem/any_mpc.hpp"
#include "cuda/gpu_engine.hpp"
#include "model/checks.hpp"
#include "planning/solver.hpp"

namespace cem {

using namespace detail;

class AnyMpc::Planner {
 public:
  Planner(ModelRef model, const MpcOptions& options)
      : type_(model.type()), bounds_(read_bounds(model)), trial_(type_) {
    options_.control_spread.reserve(bounds_.size());
    set_up(model, options);
  }

  void set_options(const MpcOptions& options) { set_up(solver_->model(), options); }

  std::span<const AnyPlan> plan(ModelRef model, std::span<const float> states) {
    const Clock::time_point began = Clock::now();
    check_model(model);
    check_states(states);
    const Timing timing = timing_for(model, options_, elapsed_);
    if (!type_.tables.empty() && layout_for(model, options_) != solver_->layout())
      set_up(model, options_);

    elapsed_.reset();
    has_elites_ = false;  // the search may throw half way
    solver_->solve({began, options_, timing, model, bounds_, states}, problems_, plans_);
    has_elites_ = true;
    return plans_;
  }

  void set_elapsed(double seconds) {
    require_between("the elapsed time", seconds, 0, limit::seconds);
    timing_for(solver_->model(), options_, seconds);
    elapsed_ = seconds;
  }

  void add_candidate(std::span<const float> controls, int index) {
    Problem& to = problem(index);
    require_room_for(to.candidates() + 1, solver_->layout());
    to.add_candidate(checked_plan("the candidate", controls));
  }

  const AnyPlan& roll_out(ModelRef model, std::span<const float> state,
                          std::span<const float> controls, int index) {
    require_model("roll_out");
    Outset outset = problem(index).last_outset(solver_->rules(options_));
    check_model(model);
    check_state(type_, state);
    check_controls(type_, "the plan", controls, limit::floats_per_episode / type_.record().step(1));
    outset.model = model.data();
    outset.state = state.data();
    outset.fresh_rollouts = layout_for(model, options_).fresh_rollouts;
    trial_.controls.assign(controls.begin(), controls.end());
    clip_controls(model, bounds_, trial_.controls);
    trial_.price(outset);
    trial_.report(outset, rolled_out_);
    return rolled_out_;
  }

  std::vector<std::vector<float>> elite_states(int most, int index) {
    require_model("elite_states");
    const Problem& owner = problem(index);
    std::vector<std::vector<float>> result;
    if (!has_elites_ || !owner.has_planned()) return result;
    Outset outset = owner.last_outset(solver_->rules(options_));
    outset.fresh_rollouts = 0;
    AnyPlan plan = rolled_out_;
    for (const std::vector<float>& elite : solver_->search().elites(index, most)) {
      owner.shape(solver_->search().view(), elite.data(), trial_.controls);
      trial_.price(outset);
      trial_.report(outset, plan);
      result.push_back(plan.states);
    }
    return result;
  }

  void reset() {
    for (Problem& each : problems_) each.reset();
    elapsed_.reset();
  }

  Problem& problem(int index) {
    require_between("problem", index, 0, options_.batch - 1);
    return problems_[index];
  }

  /// Only the controls within the horizon count.
  std::span<const float> checked_plan(std::string_view name,
                                      std::span<const float> controls) const {
    check_controls(type_, name, controls, limit::steps);
    return controls.first(std::min(controls.size(), options_.horizon * type_.control_names.size()));
  }

  [[nodiscard]] const ModelType& type() const { return type_; }
  [[nodiscard]] const MpcOptions& options() const { return options_; }
  [[nodiscard]] Backend backend() const { return solver_->backend(); }

 private:
  void set_up(ModelRef model, const MpcOptions& options) {
    check(model, options);
    const Layout layout = layout_for(model, options);
    for (const Problem& each : problems_) require_room_for(each.candidates(), layout);
    const Timing timing = timing_for(model, options, {});
    if (!solver_ || layout != solver_->layout()) {
      solver_ = std::make_unique<Solver>(model, options);
      has_elites_ = false;
    }
    options_ = options;
    while (std::ssize(problems_) > options.batch) problems_.pop_back();
    while (std::ssize(problems_) < options.batch) problems_.emplace_back(type_, problems_.size());
    plans_.resize(options.batch);
    for (int i = 0; i < options.batch; ++i) problems_[i].reserve(layout, timing, plans_[i]);
    trial_.reserve(options.horizon, solver_->rules(options));
    prepare_plan(type_, options.horizon, rolled_out_);
  }

  static void require_room_for(int candidates, const Layout& layout) {
    if (candidates < layout.spec.proposals) return;
    refuse("the number of candidates added", candidates, "at most ", layout.spec.proposals - 1,
           ": within extra_candidates, and below half the samples");
  }

  void require_model(const char* call) const {
    if (Simulator::behind(solver_->model()) != nullptr)
      throw InputError(concat(call, " needs a model, not a Simulator"));
  }

  void check_model(ModelRef model) {
    if (&model.type() != &type_)
      refuse("the model's type", model.type().name, type_.name, ", as at set-up");
    read_bounds(model, bounds_);
    check_tables(model);
  }

  void check_states(std::span<const float> states) const {
    if (options_.batch == 1) return check_state(type_, states);
    const std::size_t size = type_.state_size();
    if (states.size() != options_.batch * size) {
      refuse("the number of states", static_cast<double>(states.size()) / static_cast<double>(size),
             options_.batch, ", the batch");
    }
    for (int i = 0; i < options_.batch; ++i) {
      try {
        check_state(type_, states.subspan(i * size, size));
      } catch (const InputError& error) {
        throw InputError(concat("problem ", i, ": ", error.what()));
      }
    }
  }

  const ModelType& type_;
  MpcOptions options_;
  std::vector<Range> bounds_;
  std::unique_ptr<Solver> solver_;
  std::vector<Problem> problems_;
  std::vector<AnyPlan> plans_;
  std::optional<double> elapsed_;
  bool has_elites_ = false;
  Trial trial_;
  AnyPlan rolled_out_;
};

AnyMpc::AnyMpc(ModelRef model, const MpcOptions& options)
    : planner_(std::make_unique<Planner>(model, options)) {}
AnyMpc::AnyMpc(AnyMpc&& other) noexcept = default;
AnyMpc& AnyMpc::operator=(AnyMpc&& other) noexcept = default;
AnyMpc::~AnyMpc() = default;

const AnyPlan& AnyMpc::plan(ModelRef model, std::span<const float> state) {
  if (options().batch != 1) refuse("batch", options().batch, "1 for `plan`; call `plan_batch`");
  return planner_->plan(model, state).front();
}
std::span<const AnyPlan> AnyMpc::plan_batch(ModelRef model, std::span<const float> states) {
  return planner_->plan(model, states);
}

void AnyMpc::set_elapsed(double seconds) { planner_->set_elapsed(seconds); }
void AnyMpc::set_applied_control(std::span<const float> control, int problem) {
  check_controls(planner_->type(), "the applied control", control, 1);
  planner_->problem(problem).set_applied_control(control);
}
void AnyMpc::set_initial_plan(std::span<const float> controls, int problem) {
  planner_->problem(problem).set_initial_plan(planner_->checked_plan("the initial plan", controls));
}
void AnyMpc::add_candidate(std::span<const float> controls, int problem) {
  planner_->add_candidate(controls, problem);
}

const AnyPlan& AnyMpc::roll_out(ModelRef model, std::span<const float> state,
                                std::span<const float> controls, int problem) {
  return planner_->roll_out(model, state, controls, problem);
}
std::vector<std::vector<float>> AnyMpc::elite_states(int most, int problem) {
  return planner_->elite_states(most, problem);
}

void AnyMpc::reset() { planner_->reset(); }
void AnyMpc::reset(int problem) { planner_->problem(problem).reset(); }
void AnyMpc::set_options(const MpcOptions& options) { planner_->set_options(options); }
const MpcOptions& AnyMpc::options() const { return planner_->options(); }
Backend AnyMpc::backend() const { return planner_->backend(); }

void compile_ahead(ModelRef model, int architecture, const std::filesystem::path& folder) {
  compile_into_cache(model.type(), architecture, folder);
}

}  // namespace cem
