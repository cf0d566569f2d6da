#pragma once

#include <span>
#include <vector>

#include "cem/plan.hpp"
#include "planning/history.hpp"
#include "planning/setup.hpp"
#include "planning/trial.hpp"

namespace cem::detail {

/// One problem of a planner's batch: what it remembers between calls, and its part in each.
/// It outlives the search, which a change of options may replace.
class Problem {
 public:
  Problem(const ModelType& type, int index);

  void reserve(const Layout& layout, const Timing& timing, AnyPlan& plan);
  void reset();

  // The caller's knowledge, already checked.
  void set_applied_control(std::span<const float> control);
  void set_initial_plan(std::span<const float> controls);
  void add_candidate(std::span<const float> controls);
  [[nodiscard]] int candidates() const { return proposed_; }

  /// Starts this problem's search. The bounds and the initial spread must be in place.
  void begin(Search& search, const Timing& timing, bool warm_start, const float* state);
  /// Chooses the plan. Problems may do this side by side.
  void finish(const SearchView& view, const Outset& rules, Contest& contest, AnyPlan& plan);

  // The parts of `finish`, for a caller that prices plans itself.
  [[nodiscard]] int finalists(const SearchView& view) const;
  void write_finalist(const SearchView& view, int index, std::vector<float>& controls) const;
  void adopt(const SearchView& view, AnyPlan& plan);

  /// `rules`, completed by where the last call's plan began.
  [[nodiscard]] Outset last_outset(Outset rules) const;
  [[nodiscard]] bool has_planned() const { return history_.calls() > 0; }
  /// The controls for a candidate of the search.
  void shape(const SearchView& view, const float* candidate, std::vector<float>& controls) const;

 private:
  int fall_back(const SearchView& view, const Outset& outset, Contest& contest,
                AnyPlan& plan) const;
  void restrain_in_place(const SearchView& view, std::vector<float>& controls) const;

  const ModelType* type_;
  int index_;
  History history_;
  std::vector<float> start_;  // a plan of any length
  bool start_is_given_ = false;
  std::vector<std::vector<float>> proposals_;  // the caller's, and room for the starting plan
  int proposed_ = 0;
  int competing_ = 0;

  std::vector<float> state_;
  std::vector<float> previous_;
  Moment moment_{};
};

}  // namespace cem::detail
