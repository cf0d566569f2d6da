#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cem/options.hpp"

namespace cem {

/// Minimises any function of a vector. The caller prices the candidates:
///
///     while (!optimizer.done()) optimizer.tell(costs_of(optimizer.ask()));
///
/// A span that it returns is valid until the next `ask` or `tell`.
class Optimizer {
 public:
  /// All that has changed since construction.
  struct Snapshot {
    std::vector<float> mean, stddev;
    /// Empty for a diagonal covariance.
    std::vector<double> covariance;
    std::vector<float> factor;
    std::vector<float> best;
    double best_cost = 0;
    std::int64_t invalid = 0;
    int iterations = 0;
    bool converged = false;
    bool asked = false;
  };

  /// Starts from a Gaussian with this mean and standard deviation in each coordinate.
  Optimizer(const std::vector<float>& mean, const std::vector<float>& stddev,
            const OptimizerOptions& options = {});
  Optimizer(Optimizer&& other) noexcept;
  Optimizer& operator=(Optimizer&& other) noexcept;
  ~Optimizer();

  /// The candidates, as [samples][dimension], all within bounds. Asking again before `tell` gives
  /// the same ones.
  std::span<const float> ask();

  /// Takes a cost for each candidate and refits. NaN and infinite costs rank last and are never
  /// elites. If no cost is finite it returns false and leaves the Gaussian as it was.
  bool tell(std::span<const double> costs);

  /// Whether the iteration limit is reached or the search has converged. It may go on regardless.
  [[nodiscard]] bool done() const;
  [[nodiscard]] bool converged() const;
  [[nodiscard]] int iterations() const;

  [[nodiscard]] std::span<const float> mean() const;
  [[nodiscard]] std::span<const float> stddev() const;
  /// As [dimension][dimension].
  [[nodiscard]] std::vector<double> covariance() const;

  /// The candidate with the lowest cost so far. Before any finite cost: the mean, and infinity.
  [[nodiscard]] std::span<const float> best() const;
  [[nodiscard]] double best_cost() const;
  /// How many costs so far were NaN or infinite.
  [[nodiscard]] std::int64_t invalid() const;

  [[nodiscard]] Backend backend() const;

  [[nodiscard]] Snapshot snapshot() const;
  /// Goes on exactly as the optimiser that gave the snapshot would, if both were made with the same
  /// arguments. Throws InputError, and changes nothing, if it does not fit.
  void restore(const Snapshot& snapshot);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cem
