#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"
#include "search/ranking.hpp"
#include "search/refit.hpp"

namespace cem::detail {

CEM_DEVICE void RefitKernel::operator()(Thread thread, int phase, Shared& shared) const {
  const int problem = thread.problem;
  const int index = thread.x / threads;
  const Standing& standing = search.standing[problem];
  float weights = 0;
  float deviations = 0;
  float squares = 0;
  const auto gather = [&](int stride) {
    for (int i = 0; i < fan_in; ++i) {
      weights += shared.weights[thread.in_block + i * stride];
      deviations += shared.deviations[thread.in_block + i * stride];
      squares += shared.squares[thread.in_block + i * stride];
    }
  };

  if (phase == 0) {
    const float mean = search.mean[search.coordinate(problem, index)];
    const bool all_count = search.settings->temperature > 0;
    const int count = all_count ? search.population(iteration) : standing.elites;
    for (int i = thread.in_block; i < count; i += threads) {
      const float value =
          search.candidates.at(problem, all_count ? i : ranking.candidate(problem, i), index);
      const float weight = all_count ? exponential_weight<Single>(search, problem, i).part[0] : 1;
      weights += weight;
      deviations += weight * (value - mean);
      squares += weight * cem::square(value - mean);
      if (i < standing.kept) search.kept_elite(problem, i)[index] = value;
    }
  } else if (phase == 1 && thread.in_block < fan_in) {
    gather(fan_in);
  } else if (phase == 2 && thread.in_block == 0 && standing.elites > 0) {
    gather(1);
    refit_coordinate(search, problem, index, iteration, {weights, deviations, squares});
  } else {
    return;
  }
  shared.weights[thread.in_block] = weights;
  shared.deviations[thread.in_block] = deviations;
  shared.squares[thread.in_block] = squares;
}

CEM_DEVICE void CovarianceKernel::operator()(Thread thread) const {
  const int problem = thread.problem;
  const int row = thread.x;
  const int column = thread.row;
  const int elites = search.standing[problem].elites;
  if (row >= search.dimension || row < column || elites == 0) return;

  // Measured from one of the elites, the sums are as small as the elites' own spread.
  const auto value = [&](int rank, int index) -> double {
    return search.candidates.at(problem, ranking.candidate(problem, rank), index);
  };
  const double row_origin = value(0, row);
  const double column_origin = value(0, column);
  double row_sum = 0;
  double column_sum = 0;
  double product_sum = 0;
  for (int rank = 1; rank < elites; ++rank) {
    const double in_row = value(rank, row) - row_origin;
    const double in_column = value(rank, column) - column_origin;
    row_sum += in_row;
    column_sum += in_column;
    product_sum += in_row * in_column;
  }
  refit_covariance_entry(search, problem, row, column, iteration,
                         (product_sum - row_sum * column_sum / elites) / elites);
}

CEM_DEVICE void CholeskyKernel::operator()(Thread thread, int column, Shared& /*shared*/) const {
  const int problem = thread.problem;
  if (search.standing[problem].elites == 0) return;
  const int pivot_row = column;
  for (int row = pivot_row + thread.in_block; row < search.dimension; row += threads) {
    // Each thread works out the pivot for itself, which saves a barrier.
    double squares = 0;
    double products = 0;
    for (int left = 0; left < column; ++left) {
      const double in_pivot_row = factor[search.entry(problem, pivot_row, left)];
      squares += in_pivot_row * in_pivot_row;
      products += in_pivot_row * factor[search.entry(problem, row, left)];
    }
    const double pivot = cholesky_pivot(search, problem, column, squares);
    const std::size_t at = search.entry(problem, row, column);
    factor[at] = row == column ? pivot : (search.covariance[at] - products) / pivot;
    search.factor[at] = static_cast<float>(factor[at]);
  }
}

template void launch(const RefitKernel&, CUstream_st*);
template void launch(const CovarianceKernel&, CUstream_st*);
template void launch(const CholeskyKernel&, CUstream_st*);

}  // namespace cem::detail
