#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/detail/search_view.hpp"
#include "cem/plan.hpp"
#include "search/keys.hpp"

namespace cem::detail {

/// Where a plan begins, and how it is judged.
struct Outset {
  const void* model = nullptr;
  const float* state = nullptr;
  const float* previous = nullptr;
  Moment moment{};
  float discount = 1;
  float tail = 1;
  int fresh_rollouts = 0;              // none if the model has no chance in it
  const CpuRollouts* lanes = nullptr;  // to run them side by side
  std::uint64_t seed = 0;
  std::int64_t call = 0;
};

/// Prices one sequence of controls. That is done on the host for both back ends: a few rollouts are
/// serial chains, which a CPU runs faster.
class Trial {
 public:
  explicit Trial(const ModelType& type) : type_(&type) {}

  void reserve(int horizon, const Outset& rules);

  /// Every trial of a call meets the same chance here.
  void price(const Outset& outset);
  [[nodiscard]] bool is_feasible() const { return price_.violation == 0; }
  /// By more than chance explains. Both must have been priced.
  [[nodiscard]] bool is_clearly_worse_than(const Trial& other) const;

  /// Describes the controls in `plan`, under chance that played no part in `price`, which must
  /// come first. Returns the most steps that any of its rollouts took.
  int report(const Outset& outset, AnyPlan& plan);

  std::vector<float> controls;

 private:
  [[nodiscard]] int horizon() const {
    return static_cast<int>(controls.size()) / type_->control_size();
  }
  [[nodiscard]] int term_count() const { return std::max(type_->record().term_count, 1); }
  [[nodiscard]] std::size_t record_size(int traced_steps) const {
    return type_->record().step(traced_steps) + term_count();
  }
  /// One rollout's numbers, which may lie among others'.
  struct Record {
    const float* first;
    std::ptrdiff_t stride;

    float operator[](int row) const { return first[row * stride]; }
  };

  [[nodiscard]] Simulation from(const Outset& outset, Simulation simulation) const;
  void simulate(const Outset& outset, const Simulation& simulation);
  void sample(const Outset& outset, Purpose purpose, std::vector<CostTerm>* terms);
  void add_terms(Record record, int traced_steps, float share, std::vector<CostTerm>& terms) const;

  const ModelType* type_;
  std::vector<float> record_;
  std::vector<float> tile_of_records_;
  std::vector<float> costs_;
  Price<float> price_{};
  int longest_ = 0;
};

/// Names the terms of a plan, and makes room for `Trial::report`.
void prepare_plan(const ModelType& type, int horizon, AnyPlan& plan);

/// What one thread needs to choose among a problem's finalists.
struct alignas(64) Contest {
  Contest(const ModelType& type, int horizon, const Outset& rules)
      : chosen(type), challenger(type) {
    chosen.reserve(horizon, rules);
    challenger.reserve(horizon, rules);
  }

  Trial chosen;
  Trial challenger;
};

}  // namespace cem::detail
