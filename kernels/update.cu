#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"
#include "search/refit.hpp"

namespace cem::detail {

CEM_DEVICE void RefitKernel::operator()(Thread thread, int phase, Shared& shared) const {
  const int problem = thread.problem;
  const int index = thread.x / threads;
  const int elites = search.standing[problem].elites;
  float sum = 0;
  float sum_of_squares = 0;
  const auto gather = [&](int stride) {
    for (int i = 0; i < fan_in; ++i) {
      sum += shared.sums[thread.in_block + i * stride];
      sum_of_squares += shared.sums_of_squares[thread.in_block + i * stride];
    }
  };

  if (phase == 0) {
    const float mean = search.mean[search.coordinate(problem, index)];
    for (int rank = thread.in_block; rank < elites; rank += threads) {
      const float deviation =
          search.candidates.at(problem, ranking.candidate(problem, rank), index) - mean;
      sum += deviation;
      sum_of_squares += deviation * deviation;
    }
  } else if (phase == 1 && thread.in_block < fan_in) {
    gather(fan_in);
  } else if (phase == 2 && thread.in_block == 0 && elites > 0) {
    gather(1);
    refit_coordinate(search, problem, index, iteration, sum, sum_of_squares);
  } else {
    return;
  }
  shared.sums[thread.in_block] = sum;
  shared.sums_of_squares[thread.in_block] = sum_of_squares;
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
