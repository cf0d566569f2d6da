#pragma once

// The GPU stages that do not depend on the model. A kernel is a struct: its arguments, its grid,
// and what one thread does. A kernel whose threads cooperate goes in phases, with a barrier after
// each. The host can therefore run every one of them, and the tests do.

#include <cstdint>

#include "cem/detail/search_view.hpp"
#include "kernels/thread.hpp"
#include "search/sampling.hpp"

#ifdef __CUDACC__
#define CEM_DEVICE __device__
#else
#define CEM_DEVICE
#endif

struct CUstream_st;

namespace cem::detail {

template <class Kernel>
void launch(const Kernel& kernel, CUstream_st* stream);

inline Grid cover_blocks(const Tiles& table, int problems) {
  return cover(table.members, divide_up(table.rows, rows_per_block), problems);
}

// sample.cu

/// Draws the candidates or, if their coordinates are correlated, their `normals`.
struct SampleKernel {
  SearchView search;
  Tiles normals;
  int iteration;

  [[nodiscard]] Grid grid() const { return cover_blocks(search.candidates, search.problems); }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// Turns `normals` into the candidates of a full Gaussian.
struct CorrelateKernel {
  SearchView search;
  Tiles normals;
  int iteration;

  [[nodiscard]] Grid grid() const { return cover_blocks(search.candidates, search.problems); }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// A thread goes along one control of one plan: it colours the `normals`, and shapes the controls.
struct PlanShapeKernel {
  SearchView search;
  Tiles normals;
  int iteration;

  [[nodiscard]] Grid grid() const {
    return cover(search.samples, search.plan.control_size, search.problems);
  }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// Copies a table into a row for each member.
struct RowsKernel {
  Tiles table;
  int problems;
  float* rows;

  [[nodiscard]] Grid grid() const { return cover_blocks(table, problems); }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// Draws each scenario's process noise.
struct NoiseKernel {
  SearchView search;
  int iteration;

  [[nodiscard]] Grid grid() const { return cover_blocks(search.noise, search.problems); }
  CEM_DEVICE void operator()(Thread thread) const;
};

// select.cu

/// The candidates of all problems, numbered `problem * samples + candidate`, and their sort keys.
struct Ranking {
  std::uint32_t* keys;
  int* order;
  int samples;

  /// Once sorted: the problem's candidate at this rank.
  [[nodiscard]] CEM_INLINE int candidate(int problem, int rank) const {
    return order[problem * samples + rank] - problem * samples;
  }
};

/// Reduces each candidate's rollouts, and keys it by its cost.
struct CostKeyKernel {
  SearchView search;
  Ranking ranking;
  int iteration;
  bool reduced;  // whether the prices are there already

  [[nodiscard]] Grid grid() const { return cover(search.samples, 1, search.problems); }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// Keys each candidate by its violation, so that a further stable sort puts the feasible first.
struct ViolationKeyKernel {
  SearchView search;
  Ranking ranking;

  [[nodiscard]] Grid grid() const { return cover(search.problems * search.samples, 1, 1); }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// Keys each candidate by its problem, so that a last stable sort separates the problems.
struct ProblemKeyKernel {
  Ranking ranking;
  int count;

  [[nodiscard]] Grid grid() const { return cover(count, 1, 1); }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// Reads each problem's standing off the sorted order.
struct StandingKernel {
  SearchView search;
  Ranking ranking;
  int iteration;

  [[nodiscard]] Grid grid() const { return cover(search.problems, 1, 1); }
  CEM_DEVICE void operator()(Thread thread) const;
};

// update.cu

/// A block sums one coordinate over the candidates that count, in a fixed order, and refits it.
/// It also copies that coordinate of the elites that are kept.
struct RefitKernel {
  static constexpr int fan_in = 16;
  static constexpr int threads = fan_in * fan_in;
  struct Shared {
    float weights[threads];
    float deviations[threads];
    float squares[threads];
  };

  SearchView search;
  Ranking ranking;
  int iteration;

  [[nodiscard]] Grid grid() const { return {search.dimension, 1, search.problems, threads}; }
  [[nodiscard]] CEM_INLINE static int phases() { return 3; }
  CEM_DEVICE void operator()(Thread thread, int phase, Shared& shared) const;
};

/// A thread refits one entry of the covariance.
struct CovarianceKernel {
  SearchView search;
  Ranking ranking;
  int iteration;

  [[nodiscard]] Grid grid() const {
    return cover(search.dimension, search.dimension, search.problems);
  }
  CEM_DEVICE void operator()(Thread thread) const;
};

/// A block factors one problem's covariance, a column in each phase.
struct CholeskyKernel {
  static constexpr int threads = 256;
  struct Shared {};

  SearchView search;
  double* factor;  // search.factor before rounding

  [[nodiscard]] Grid grid() const { return {1, 1, search.problems, threads}; }
  [[nodiscard]] CEM_INLINE int phases() const { return search.dimension; }
  CEM_DEVICE void operator()(Thread thread, int column, Shared& shared) const;
};

}  // namespace cem::detail
