#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/options.hpp"
#include "cem/plan.hpp"
#include "cem/simulator.hpp"

namespace cem {

/// `Mpc` for a model whose type is known only at run time. States and controls are rows of floats,
/// in field-list order. mpc.hpp says what each call does.
class AnyMpc {
 public:
  AnyMpc(ModelRef model, const MpcOptions& options);
  AnyMpc(AnyMpc&& other) noexcept;
  AnyMpc& operator=(AnyMpc&& other) noexcept;
  ~AnyMpc();

  const AnyPlan& plan(ModelRef model, std::span<const float> state);
  std::span<const AnyPlan> plan_batch(ModelRef model, std::span<const float> states);

  void set_elapsed(double seconds);
  void set_applied_control(std::span<const float> control, int problem = 0);
  void set_initial_plan(std::span<const float> controls, int problem = 0);
  void add_candidate(std::span<const float> controls, int problem = 0);

  const AnyPlan& roll_out(ModelRef model, std::span<const float> state,
                          std::span<const float> controls, int problem = 0);
  std::vector<std::vector<float>> elite_states(int most, int problem = 0);

  void reset();
  void reset(int problem);
  void set_options(const MpcOptions& options);
  [[nodiscard]] const MpcOptions& options() const;
  [[nodiscard]] Backend backend() const;

 private:
  class Planner;
  std::unique_ptr<Planner> planner_;
};

/// Compiles the model's planning rollouts for a GPU architecture, such as 87, into a folder for
/// `kernel_cache`. It needs no GPU. One result serves all planning options and field values.
void compile_ahead(ModelRef model, int architecture, const std::filesystem::path& folder);

}  // namespace cem
