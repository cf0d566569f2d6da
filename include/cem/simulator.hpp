#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/random.hpp"

namespace cem {

/// Plans to be priced. If `backend` is set to `cuda`, the arrays are in device memory, and work on
/// them must be enqueued on `stream`, or be finished on return.
struct PlanBatch {
  const float* controls;  // [samples][horizon][control_size]
  float* costs;           // [samples], to be written
  int samples;            // it varies from call to call
  int horizon;
  int control_size;
  Backend backend;
  void* stream;
};

/// Takes the place of a model in an `AnyMpc`, for a simulator that cemkit cannot compile:
///
///     cem::Simulator simulator({{-2, 2}}, [&](const cem::PlanBatch& batch) { ... });
///     cem::AnyMpc mpc(simulator, options);
///     const cem::AnyPlan& plan = mpc.plan(simulator, {});
///
/// The function knows the state, so plans have none. It runs on the calling thread, once for each
/// iteration and once to choose the plan. If it throws, the planner stays usable. What needs a
/// model is refused: `delay`, `discount`, `risk`, `batch`, `roll_out` and `elite_states`.
class Simulator {
 public:
  using Price = std::function<void(const PlanBatch&)>;

  /// It must outlive its planners.
  Simulator(std::vector<Range> bounds, Price price, double dt = 1);
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator() = default;

  operator ModelRef() const { return {type_, &self_}; }

  /// Throws InputError if their number is not the same.
  void set_bounds(const std::vector<Range>& bounds);
  void price(const PlanBatch& batch) const { price_(batch); }

  /// Null for an ordinary model.
  static const Simulator* behind(ModelRef model);

 private:
  std::vector<Range> bounds_;
  Price price_;
  double dt_;
  detail::ModelType type_;
  const Simulator* self_ = this;
};

}  // namespace cem
