#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cem/simulator.hpp"
#include "planning/problem.hpp"
#include "planning/setup.hpp"

namespace cem::detail {

/// A back end and a search for one Layout. It runs a planning call whose input has been checked.
class Solver {
 public:
  Solver(ModelRef model, const MpcOptions& options);

  struct Call {
    Clock::time_point began;
    const MpcOptions& options;
    Timing timing;
    ModelRef model;
    std::span<const Range> bounds;
    std::span<const float> states;
  };
  void solve(const Call& call, std::span<Problem> problems, std::span<AnyPlan> plans);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// Its own copy of the latest.
  [[nodiscard]] ModelRef model() {
    return simulator_ != nullptr ? *simulator_ : search_.model().host();
  }
  [[nodiscard]] Search& search() { return search_; }
  [[nodiscard]] Backend backend() const { return engine_->backend(); }
  /// How plans are judged, for the solver's own copy of the model.
  [[nodiscard]] Outset rules(const MpcOptions& options);

 private:
  void set_limits(const Call& call);
  void finish_outside(Problem& problem, AnyPlan& plan);
  void rehearse(ModelRef model, MpcOptions options);

  const Simulator* simulator_;
  Layout layout_;
  std::unique_ptr<Engine> engine_;
  Search search_;
  const CpuRollouts* lanes_ = nullptr;
  std::vector<Contest> contests_;  // for each thread
  Recent<double> finishing_;
};

}  // namespace cem::detail
